"""Train both bundled trackers on MultiWOZ. The same command resumes a killed run."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import TrackerError
from .options import add_data, positive

if TYPE_CHECKING:
    from ..training.conventions.run import Labels


def add_arguments(parser: ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("--start", required=True, metavar="DIR", type=Path, help="holds the first `topk` and `ddsa`")
    parser.add_argument("--output", required=True, metavar="DIR", type=Path, help="gets a folder for each stage")
    group = parser.add_argument_group("conventions, which the last stage's checkpoints then get")
    group.add_argument("--data-21", metavar="DATA", help="MultiWOZ 2.1, from whose train split its head learns")
    group.add_argument("--data-20", metavar="DATA", help="MultiWOZ 2.0, from whose validation split its head learns")
    group.add_argument(
        "--head-dialogues", metavar="N", type=positive, default=4000, help="the most that a head learns from (4000)"
    )


def run(options: Namespace) -> None:
    from ..data.corpus import load_corpus
    from ..recipes.multiwoz.bundled import PRESETS, STAGES
    from ..storage.checkpoint import CONFIG
    from ..training.conventions.run import add_conventions
    from ..training.loop import start_accelerator
    from ..training.presets import get_preset
    from ..training.run import Job, train_together
    from .tables import headline

    corpus, start = load_corpus(options.data), options.start.expanduser().resolve()
    versions = _versions(options)
    teacher = str(start / PRESETS[0])
    for number, stage in enumerate(STAGES, 1):
        folder = options.output.expanduser().resolve() / f"stage-{number}"
        jobs = [Job(get_preset(name).updated(stage.settings), folder / name, str(start / name)) for name in PRESETS]
        saved = [(job.output / CONFIG).exists() for job in jobs]
        if not all(saved):
            summaries = train_together(jobs, corpus, teacher=teacher if stage.teacher else None, overwrite=any(saved))
            for job, summary in zip(jobs, filter(None, summaries)):
                print(f"saved {job.output}; on validation:\n{headline(summary)}")
        start = folder
    if versions and start_accelerator().is_main_process:
        for name in PRESETS:
            for version in add_conventions(start / name, versions):
                print(f"saved the conventions of {version} in {start / name}", flush=True)


def _versions(options: Namespace) -> list[Labels]:
    from ..training.conventions.run import Labels

    if options.data_20 and not options.data_21:
        raise TrackerError("--data-20 needs --data-21: the head for 2.0 starts from the one for 2.1")
    sources = ("2.1", options.data_21, "train"), ("2.0", options.data_20, "validation")
    return [Labels.load(version, data, split, options.head_dialogues) for version, data, split in sources if data]
