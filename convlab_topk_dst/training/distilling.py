"""A stronger tracker whose probabilities a run learns beside the labels. It reads each batch as the student does."""

from __future__ import annotations

from fnmatch import fnmatchcase
from typing import Sequence

import torch
from tokenizers import Tokenizer
from torch import Tensor

from ..errors import TrackerError
from ..legacy.streaming import StreamingModel
from ..modeling.batch import Batch
from ..modeling.schema import Scope
from ..storage.checkpoint import Checkpoint
from .loss import Taught, beliefs
from .presets import TrainingConfig
from .start import from_checkpoint
from .targets import Targets


class Distiller:
    def __init__(self, teacher: Checkpoint, student: Checkpoint, config: TrainingConfig, name: object) -> None:
        """``name`` is what the user called the teacher."""
        if not all(isinstance(checkpoint.model, StreamingModel) for checkpoint in (teacher, student)):
            raise TrackerError(f"cannot distil {name}: both models must be small presets of format 2; try --teacher")
        theirs = Tokenizer.from_str(teacher.tokenizer_json).get_vocab()
        ours = Tokenizer.from_str(student.tokenizer_json).get_vocab()
        if theirs != ours or teacher.model.shape.positions < student.model.shape.positions:
            raise TrackerError(f"cannot distil {name}: its encoder reads other tokens than this run's; try --teacher")
        if teacher.model.config.hints != student.model.config.hints:
            raise TrackerError(f"cannot distil {name}: it needs the setting hints={teacher.model.config.hints}")
        if teacher.ontology.holds != student.ontology.holds:
            raise TrackerError(f"cannot distil {name}: only one of the two models has the rule vacant; try --teacher")
        self._model = from_checkpoint(teacher, teacher.model.config, student.ontology).model
        self._shares = teacher_shares(self._model.schema.slots, config)

    def prepare_for_inference(self, device: torch.device, precision: str) -> None:
        self._model.prepare_for_inference(device, precision)
        self._shares = self._shares.to(device)

    @torch.no_grad()
    def __call__(self, batch: Batch, targets: Targets, scope: Scope | None) -> Taught:
        chances = beliefs(self._model(batch, None, scope), targets, vacant=self._model.schema.holds).chances
        return Taught(chances, self._shares[scope.slots] if scope else self._shares)


def teacher_shares(slots: Sequence[str], config: TrainingConfig) -> Tensor:
    shares = torch.full([len(slots)], config.distilling, dtype=torch.float)
    for pattern in filter(None, map(str.strip, config.trusted_slots.split(","))):
        trusted = [fnmatchcase(slot, pattern) for slot in slots]
        if not any(trusted):
            raise TrackerError(f"trusted_slots has {pattern!r}, which fits no slot; they are named like {slots[0]!r}")
        shares[trusted] = config.distilling_trusted
    return shares
