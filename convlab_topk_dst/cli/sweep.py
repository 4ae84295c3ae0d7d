"""Train and score a grid of settings and seeds. The same command resumes a killed sweep."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .options import add_data, add_settings, changed_settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--grid", required=True, help="k, heads, ablation, combined, or a JSON file")
    add_data(parser, split="validation")
    parser.add_argument("--output", required=True, metavar="DIR", type=Path, help="for the cells, table and plot")
    parser.add_argument("--seeds", nargs="+", type=int, metavar="N", help="run every cell with each of these")
    add_settings(parser)


def run(options: Namespace) -> None:
    from ..data.corpus import load_corpus
    from ..training.sweep import read_grid, sweep
    from .tables import table

    cells, name = read_grid(options.grid, changed_settings(options), options.seeds), Path(options.grid).stem
    output = options.output.expanduser()
    results = sweep(cells, load_corpus(options.data), options.split, output, name, options.init_from)
    rows = [(label, estimate.show(100)) for label, estimate in results.items()]
    print(table(rows, ["cell", f"joint goal accuracy on {options.split}, exact match [95% interval]"]))
    print(f"\nwrote {output / name}.csv and {output / name}.png")
