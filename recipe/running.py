"""What the two stages' commands share: their flags, and the run over a mixture's rows."""

from __future__ import annotations

import gc
from argparse import ArgumentParser
from pathlib import Path
from typing import Mapping, Sequence

from accelerate import Accelerator

from convlab_topk_dst.storage.checkpoint import Checkpoint
from convlab_topk_dst.training.loop import Trainer
from convlab_topk_dst.training.samples import Row
from convlab_topk_dst.training.settings import TrainingConfig
from convlab_topk_dst.training.steps import Objective, Steps
from convlab_topk_dst.training.workspace import STATE


def stage_parser(description: str | None, rows: int) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder that recipe/convert/README.md describes")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--rows", type=int, default=rows, help="of about 220 tokens each")
    parser.add_argument("--shares", nargs="+", default=[], metavar="SET=PERCENT", help="in place of the usual ones")
    parser.add_argument("--set", nargs="+", default=[], metavar="NAME=VALUE")
    return parser


def assignments(pairs: Sequence[str]) -> dict[str, str]:
    return dict(pair.split("=", 1) for pair in pairs)


def changed_shares(usual: Mapping[str, float], pairs: Sequence[str]) -> dict[str, float]:
    """A set whose share is 0 is left out."""
    changed = {name: float(share) for name, share in assignments(pairs).items()}
    return {name: share for name, share in {**usual, **changed}.items() if share}


def train_on(
    rows: Sequence[Row], checkpoints: Sequence[Checkpoint], config: TrainingConfig, accelerator: Accelerator, work: Path
) -> Trainer:
    """The checkpoints share the first one's encoder. They end on the CPU, with their weights rounded as when stored."""
    steps = Steps(checkpoints[0], rows, config, (accelerator.process_index, accelerator.num_processes))
    accelerator.wait_for_everyone()
    objective = Objective([checkpoint.model for checkpoint in checkpoints], config)
    trainer = Trainer(objective, steps, config, accelerator, work / STATE)
    gc.freeze()  # Each full collection would go through all the dialogues, which takes seconds.
    trainer.run(None)
    gc.unfreeze()
    accelerator.end_training()
    for checkpoint in checkpoints:
        checkpoint.model.cpu()
        checkpoint.storage = config.storage
        checkpoint.round_weights()
    return trainer
