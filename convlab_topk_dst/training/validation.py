"""What a run is judged and calibrated on: the validation split, the same renamed, and the recipe's cases."""

from __future__ import annotations

from dataclasses import replace
from statistics import mean
from typing import Sequence

import torch

from ..data.cases import Case
from ..data.dialogues import Dialogue
from ..evaluation.cases import CaseScores, scorable
from ..evaluation.renamed import renamed
from ..evaluation.scoring import Evaluation
from ..ontology.slots import Ontology
from ..storage.checkpoint import Checkpoint
from ..storage.weights import unpack
from ..tracking.tracker import Tracker
from .calibration import choose_weights, fit_confidence
from .presets import TrainingConfig


class Validation:
    def __init__(
        self,
        dialogues: Sequence[Dialogue],
        cases: Sequence[Case],
        ontology: Ontology,
        config: TrainingConfig,
        device: torch.device,
    ) -> None:
        opened = {slot.label for slot in ontology.slots if slot.open}
        self._splits = [dialogues, renamed(dialogues, ontology, opened)] if opened and config.renaming else [dialogues]
        self._cases, self._config, self._device = scorable(cases, ontology), config, device

    def score(self, checkpoint: Checkpoint) -> float:
        """The mean joint goal accuracy of the plain and the renamed split. Either of a label's ``a|b`` is right."""
        return mean(split.comparison.scores()["joint_goal_accuracy"] for split in self._evaluate(checkpoint))

    def calibrate(self, checkpoint: Checkpoint) -> Evaluation:
        """The scores of the weights as they will be stored, under the decoding that is fitted for them."""
        checkpoint.model.cpu()
        checkpoint.set_weights(unpack(checkpoint.packed()))
        plain, *others = self._evaluate(checkpoint)
        cases = CaseScores(plain.tracker, self._cases) if self._cases else None
        return plain.decoded(fit_confidence(plain, others, cases))

    def _evaluate(self, checkpoint: Checkpoint) -> list[Evaluation]:
        tracker = Tracker(replace(checkpoint, decoding=self._config.decoding()), self._device, self._config.precision)
        # A large ontology is trained a few domains at a time, and is meant to be tracked so.
        own_domains = checkpoint.model.narrow(checkpoint.ontology.domains) is not None
        plain = Evaluation(tracker, self._splits[0], own_domains=own_domains)
        plain = choose_weights(plain) if self._config.calibrate else plain
        return [plain, *(Evaluation(plain.tracker, split, own_domains=own_domains) for split in self._splits[1:])]
