"""Train a tracker on unified-format data. The same command resumes a killed run."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .options import add_data, add_settings, changed_settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--preset", default="topk", help="topk (the default), star, ddsa, no-ddsa or ddsa-topk; each also as NAME-paper"
    )
    add_data(parser)
    parser.add_argument("--output", required=True, metavar="DIR", type=Path, help="the checkpoint's folder")
    add_settings(parser)
    parser.add_argument("--teacher", metavar="MODEL", help="replace the labels that this checkpoint all but rules out")
    parser.add_argument("--distil", metavar="MODEL", help="learn this checkpoint's probabilities beside the labels")
    parser.add_argument("--overwrite", action="store_true", help="replace a checkpoint or an unfinished run in DIR")


def run(options: Namespace) -> None:
    from ..data.corpus import load_corpus
    from ..training.presets import get_preset
    from ..training.run import train
    from ..training.workspace import check_output
    from .tables import headline

    preset = get_preset(options.preset).updated(changed_settings(options))
    check_output(options.output, options.overwrite)
    corpus = load_corpus(options.data)
    summary = train(
        preset,
        corpus,
        options.output,
        init_from=options.init_from,
        teacher=options.teacher,
        distil=options.distil,
        overwrite=options.overwrite,
    )
    if summary:
        print(f"saved {options.output}; on validation:\n{headline(summary)}")
