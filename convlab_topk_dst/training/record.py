"""What a checkpoint's record says of the run that made it."""

from __future__ import annotations

from typing import Any, Sequence

from ..runtime.hardware import describe
from ..storage.checkpoint import Checkpoint
from ..storage.weights import digest
from .loop import Trainer
from .plan import Plan


def training_record(
    checkpoint: Checkpoint, plan: Plan, trainers: Sequence[Trainer], *, data: str, dialogues: int, epochs: float
) -> dict[str, Any]:
    """``trainers`` are those of the run's phases."""
    return {
        "preset": plan.preset.name,
        "settings": plan.preset.settings(),
        "started_from": plan.source and plan.source.origin(),
        "data": data,
        "dialogues": dialogues,
        "epochs": round(epochs, 2),
        **computation_record(checkpoint, trainers),
    }


def computation_record(checkpoint: Checkpoint, trainers: Sequence[Trainer]) -> dict[str, Any]:
    """Where and for how long the run computed, and the weights that came of it."""
    accelerator = trainers[0].accelerator
    return {
        "processes": accelerator.num_processes,
        "hardware": describe(accelerator.device),
        "precision": trainers[0].precision,
        "minutes": round(sum(trainer.progress.seconds for trainer in trainers) / 60, 1),
        "weights": digest(checkpoint.packed()),
    }
