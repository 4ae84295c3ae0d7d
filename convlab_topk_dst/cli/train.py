"""Train a tracker on unified-format data. The same command resumes a killed run."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import TrackerError
from .options import add_data, add_schema, add_settings, add_today, changed_settings

if TYPE_CHECKING:
    from ..data.corpus import Corpus
    from ..storage.checkpoint import Checkpoint

_DIALOGUES_FOR_NEW_LAYERS = 200


def add_arguments(parser: ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("--output", required=True, metavar="DIR", type=Path, help="the checkpoint's folder")
    add_schema(parser)
    add_today(parser)
    parser.add_argument(
        "--preset",
        help="topk, star, ddsa, no-ddsa or ddsa-topk, each also as NAME-paper (default: as the starting checkpoint)",
    )
    add_settings(parser)
    parser.add_argument("--overwrite", action="store_true", help="replace a checkpoint or an unfinished run in DIR")


def run(options: Namespace) -> None:
    from ..data.corpus import load_corpus
    from ..data.dialogues import parse_day
    from ..data.schemas import read_schema
    from ..training.plan import make_plan
    from ..training.run import train
    from ..training.workspace import check_output
    from .tables import headline

    check_output(options.output, options.overwrite)
    today = options.today and parse_day(date.today() if options.today == "now" else options.today)
    schema = read_schema(options.schema) if options.schema else None
    corpus = load_corpus(options.data, {"state": schema.nest([""] * len(schema.slots))} if schema else None)
    plan = make_plan(options.preset, _source(options, corpus), changed_settings(options))
    summary = train(plan, corpus, options.output, schema=schema, today=today, overwrite=options.overwrite)
    if summary and not summary["turns"]:
        print(f"saved {options.output}; the data has no validation split to score it on")
    elif summary:
        print(f"saved {options.output}; on validation:\n{headline(summary)}")
        _require_learning(summary, len(corpus.split("train")), has_new_layers=plan.long_schedule)


def _source(options: Namespace, corpus: Corpus) -> Checkpoint | None:
    from ..training.plan import read_source
    from ..training.run import multiwoz_source

    if options.init_from:
        return read_source(options.init_from)
    if options.preset or options.schema or "encoder" in changed_settings(options):
        return None
    return multiwoz_source(corpus)


def _require_learning(summary: dict[str, Any], dialogues: int, *, has_new_layers: bool) -> None:
    if summary["joint_goal_accuracy"] and (summary["slot_f1"] or summary["joint_goal_accuracy"] == 1):
        return
    if has_new_layers and dialogues < _DIALOGUES_FOR_NEW_LAYERS:
        cause = (
            f"New layers need hundreds of dialogues and many epochs, and the data has {dialogues}. "
            "Leave out --preset, --init-from and the network's settings: the general checkpoint learns from twenty"
        )
    else:
        cause = "Check that the labels are what the dialogues say, and train for more epochs"
    raise TrackerError(f"the model has not learnt: it gets no filled state of validation right. {cause}")
