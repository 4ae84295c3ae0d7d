"""Train a tracker on unified-format data. The same command resumes a killed run."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import TrackerError
from .options import add_data, add_schema, add_settings, add_today, changed_settings

if TYPE_CHECKING:
    from ..data.corpus import Corpus
    from ..tracking.tracker import Tracker


def add_arguments(parser: ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("--output", required=True, metavar="DIR", type=Path, help="the checkpoint's folder")
    add_schema(parser)
    add_today(parser)
    parser.add_argument(
        "--preset",
        help="train topk, star, ddsa, no-ddsa or ddsa-topk, each also as NAME-paper, in place of the general network",
    )
    add_settings(parser)
    parser.add_argument("--teacher", metavar="MODEL", help="replace the labels that this checkpoint all but rules out")
    parser.add_argument("--distil", metavar="MODEL", help="learn this checkpoint's probabilities beside the labels")
    parser.add_argument("--overwrite", action="store_true", help="replace a checkpoint or an unfinished run in DIR")


def run(options: Namespace) -> None:
    from ..data.corpus import load_corpus
    from ..data.schemas import read_schema
    from ..training.general.run import train_general
    from ..training.presets import get_preset
    from ..training.run import train
    from ..training.workspace import check_output
    from .tables import headline

    changes = changed_settings(options)
    preset = get_preset(options.preset or "topk").updated(changes)
    check_output(options.output, options.overwrite)
    schema = read_schema(options.schema) if options.schema else None
    corpus = load_corpus(options.data, {"state": schema.nest([""] * len(schema.slots))} if schema else None)
    general = _general_tracker(options, corpus)
    if general:
        summary = train_general(
            general, corpus, options.output, schema=schema, changes=changes, overwrite=options.overwrite
        )
    else:
        sources = {name: getattr(options, name) for name in ("init_from", "teacher", "distil")}
        summary = train(preset, corpus, options.output, overwrite=options.overwrite, **sources)
    if summary and not summary["turns"]:
        print(f"saved {options.output}; the data has no validation split to score it on")
    elif summary:
        print(f"saved {options.output}; on validation:\n{headline(summary)}")
        _require_learning(summary, corpus, is_general=bool(general))


def _general_tracker(options: Namespace, corpus: Corpus) -> Tracker | None:
    """The tracker to start from, unless the flags or MultiWOZ's slots call for a preset."""
    from ..recipes import find_recipe
    from ..storage.bundled import GENERAL
    from ..storage.checkpoint import read_config
    from ..storage.downloads import locate_checkpoint
    from ..tracking.tracker import Tracker
    from ..training.general.fitting import SETTINGS

    of_presets = [f"--{flag}" for flag in ("preset", "teacher", "distil") if getattr(options, flag)]
    of_presets += [f"the setting {name}" for name in changed_settings(options) if name not in SETTINGS]
    start = options.init_from
    from_general = start and read_config(locate_checkpoint(start), start).get("assembly") == GENERAL
    if start and not from_general:
        of_presets.append(f"--init-from {start}")
    needs_general = options.schema or options.today or from_general
    if needs_general and of_presets:
        raise TrackerError(f"--schema, --today and general checkpoints cannot go with {of_presets[0]}")
    if not needs_general and (of_presets or find_recipe("auto", corpus.empty_state)):
        return None
    return Tracker.from_pretrained(start or GENERAL, today=options.today)


def _require_learning(summary: dict[str, Any], corpus: Corpus, is_general: bool) -> None:
    if summary["joint_goal_accuracy"] and (summary["slot_f1"] or summary["joint_goal_accuracy"] == 1):
        return
    dialogues = len(corpus.split("train"))
    if is_general or dialogues >= 200:
        cause = "Check that the labels are what the dialogues say, and train for more epochs"
    else:
        cause = (
            f"A preset needs hundreds of dialogues and several epochs, and the data has {dialogues}. "
            "Leave out --preset and --init-from: the general checkpoint learns from twenty"
        )
    raise TrackerError(f"the model has not learnt: it gets no filled state of validation right. {cause}")
