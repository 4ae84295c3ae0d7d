"""Train both bundled trackers on MultiWOZ. The same command resumes a killed run."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import TrackerError
from .options import add_data, positive

if TYPE_CHECKING:
    from ..data.corpus import Corpus
    from ..recipes.multiwoz.bundled import TrainingStage
    from ..training.conventions.run import VersionLabels


def add_arguments(parser: ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("--start", required=True, metavar="DIR", type=Path, help="holds the first `topk` and `ddsa`")
    parser.add_argument("--output", required=True, metavar="DIR", type=Path, help="gets a folder for each stage")
    parser.add_argument("--distil", action="store_true", help="go on to train a deeper teacher, and both from it")
    group = parser.add_argument_group("conventions, which the last stage's checkpoints then get")
    group.add_argument("--data-21", metavar="DATA", help="MultiWOZ 2.1, from whose train split its head learns")
    group.add_argument("--data-20", metavar="DATA", help="MultiWOZ 2.0, from whose validation split its head learns")
    group.add_argument(
        "--head-dialogues", metavar="N", type=positive, default=4000, help="the most that a head learns from (4000)"
    )


def run(options: Namespace) -> None:
    from ..data.corpus import load_corpus
    from ..recipes.multiwoz.bundled import DEEP_TEACHER, DISTILLING, PRESETS, STAGES
    from ..storage.checkpoint import Checkpoint
    from ..storage.downloads import locate_checkpoint
    from ..training.conventions.run import add_conventions
    from ..training.loop import start_accelerator
    from ..training.workspace import claim_stages, data_digest

    corpus, versions = load_corpus(options.data), _versions(options)
    start, output = (folder.expanduser().resolve() for folder in (options.start, options.output))
    starts = [Checkpoint.read(locate_checkpoint(start / name), start / name).stored().fingerprint for name in PRESETS]
    claim_stages(output, {"--data": data_digest(corpus), "--start": " ".join(starts)})
    train = partial(_train, corpus, str(start / PRESETS[0]))
    for number, stage in enumerate(STAGES, 1):
        start = train(stage, start, output / f"stage-{number}")
    if options.distil:
        deep = train(DEEP_TEACHER, start, output / "teacher")
        start = train(DISTILLING, start, output / "distilled", str(deep / DEEP_TEACHER.presets[0]))
    if versions and start_accelerator().is_main_process:
        for name in PRESETS:
            for version in add_conventions(start / name, versions):
                print(f"saved the conventions of {version} in {start / name}", flush=True)


def _train(
    corpus: Corpus, teacher: str, stage: TrainingStage, start: Path, folder: Path, distil: str | None = None
) -> Path:
    """Returns ``folder``, which then holds the stage's checkpoints."""
    from ..storage.checkpoint import CONFIG
    from ..training.presets import get_preset
    from ..training.run import Job, train_together
    from .tables import headline

    jobs = [Job(get_preset(name).updated(stage.settings), folder / name, str(start / name)) for name in stage.presets]
    saved = [(job.output / CONFIG).exists() for job in jobs]
    if not all(saved):
        judge = teacher if stage.teacher else None
        summaries = train_together(jobs, corpus, teacher=judge, distil=distil, overwrite=any(saved))
        for job, summary in zip(jobs, filter(None, summaries)):
            print(f"saved {job.output}; on validation:\n{headline(summary)}")
    return folder


def _versions(options: Namespace) -> list[VersionLabels]:
    from ..training.conventions.run import VersionLabels

    if options.data_20 and not options.data_21:
        raise TrackerError("--data-20 needs --data-21: the head for 2.0 starts from the one for 2.1")
    sources = ("2.1", options.data_21, "train"), ("2.0", options.data_20, "validation")
    return [
        VersionLabels.load(version, data, split, options.head_dialogues) for version, data, split in sources if data
    ]
