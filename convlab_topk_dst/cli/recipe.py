"""Train both bundled trackers on MultiWOZ. The same command resumes a killed run."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .options import add_data


def add_arguments(parser: ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("--start", required=True, metavar="DIR", type=Path, help="holds the first `topk` and `ddsa`")
    parser.add_argument("--output", required=True, metavar="DIR", type=Path, help="gets a folder for each stage")


def run(options: Namespace) -> None:
    from ..data.corpus import load_corpus
    from ..recipes.multiwoz.bundled import PRESETS, STAGES
    from ..storage.checkpoint import CONFIG
    from ..training.presets import get_preset
    from ..training.run import Job, train_together
    from .tables import headline

    corpus, start = load_corpus(options.data), options.start.expanduser().resolve()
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
