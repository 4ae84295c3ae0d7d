"""Compare two prediction files, ours or any ConvLab tracker's."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from .options import add_data, check_outputs


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("first", help="a prediction file")
    parser.add_argument("second", help="another, of the same turns")
    add_data(parser, split="test")
    parser.add_argument("--plot", metavar="FILE", help="write the difference by slot, as .png, .svg or .pdf")


def run(options: Namespace) -> None:
    from ..data.corpus import load_corpus
    from ..evaluation.comparing import compare_files
    from ..evaluation.plots import plot_estimates
    from .tables import table

    check_outputs(options.plot, inputs=(options.first, options.second, options.data))
    dialogues = load_corpus(options.data).split(options.split)
    found = compare_files(Path(options.first).expanduser(), Path(options.second).expanduser(), dialogues)
    for doubt in found.doubts:
        print(f"warning: {doubt}", file=sys.stderr)
    if options.plot:
        plot_estimates(options.plot, found.by_slot, "slot accuracy of the second less the first, in points", zero=True)
    rows = [(options.first, found.first), (options.second, found.second), ("second less first", found.difference)]
    print(f"{len(dialogues)} dialogues, by ConvLab's rule, with 95% bootstrap intervals over dialogues\n")
    print(table([(name, estimate.show(100)) for name, estimate in rows], ["", "joint goal accuracy"]))
    print(f"\nWilcoxon signed-rank test over dialogues: p = {found.p_value:.3g}\n")
    print(table([(slot, estimate.show(100)) for slot, estimate in found.by_slot.items()], ["slot", "difference"]))
