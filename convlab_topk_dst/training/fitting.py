"""Teach the general network one schema. ``Tracker.fit`` and ``train`` both do it here."""

from __future__ import annotations

import math
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, Mapping, Sequence

import torch

from ..data.arrow import plain_dialogues
from ..data.dialogues import Dialogue, day_of, parse_dialogue
from ..data.language import require_english
from ..data.states import complete_states, require_states
from ..decoding.settings import Decoding
from ..errors import TrackerError
from ..evaluation.scoring import Evaluation
from ..modeling.general import GeneralModel
from ..modeling.schema import FEW_SLOTS
from ..ontology.slots import Ontology
from ..storage.checkpoint import Checkpoint
from ..support.versions import require_training_libraries
from ..tracking.tracker import Tracker
from .calibration import choose_weights, fit_confidence, fit_value_confidence
from .labelled import fitted_ontology
from .loop import Trainer, start_accelerator
from .plan import Plan, make_plan
from .record import training_record
from .samples import Passage, Row, Sample, in_rows, passages
from .steps import Objective, Steps

DECODING = Decoding(keep_weight=0.5, rules=("vacant", "keep"))
"""For a general network that starts from no other. It lacks ``floor``, which would round probabilities to 1."""
_FEWEST_EPOCHS = 3
_SHORT_SCHEDULE, _LONG_SCHEDULE = (150, 12), (8000, 60)
"""By default, data is read until it makes this many rows, but for at most this many epochs."""
_ROWS_PER_BATCH_ROW, _LARGEST_BATCH = 400, 4
"""By default a batch has one row for every so many of the run's, so that a short run still takes many steps."""
_HELD_OUT_SHARE, _MOST_HELD_OUT, _LAST_SHARE = 0.2, 200, 0.3
"""Without a validation split, some dialogues calibrate the tracker, and join only the last share of its training."""
_CALIBRATION_WEIGHT = 0.02
"""The general checkpoint's confidence was fitted on thousands of values, so a few dozen should move it little."""
_TURNS_FOR_WEIGHTS = 1000
"""A smaller validation split is too small to choose the weights of no value and of ``dontcare``."""


def fit_tracker(tracker: Tracker, raw: Any, changes: Mapping[str, Any]) -> Checkpoint:
    """What ``Tracker.fit`` does. Dialogues that are marked as a test split are never learnt from."""
    if not tracker.ontology.typed:
        raise TrackerError("fit needs a tracker from Tracker.from_schema; tune this one with `train --init-from`")
    require_training_libraries()
    plan = make_plan(None, tracker.checkpoint, changes)
    dialogues = []
    for number, item in enumerate(plain_dialogues(raw), 1):
        dialogues.append(parse_dialogue(item, f"dialogue {number}"))
        dialogues[-1].id = dialogues[-1].id or str(number)
    train = [dialogue for dialogue in dialogues if dialogue.split not in ("validation", "test")]
    validation = [dialogue for dialogue in dialogues if dialogue.split == "validation"]
    if not train:
        raise TrackerError("there are no dialogues to learn from; those of the splits validation and test do not count")
    require_states([*train, *validation], tracker.empty_state())
    complete_states([*train, *validation], tracker.empty_state())
    train = at_most(train, plan.preset.training.train_dialogues)
    validation = at_most(validation, plan.preset.training.validation_dialogues)
    require_learnable(train, "the training data")
    ontology = fitted_ontology(tracker.checkpoint.ontology, train, closed_lists=True)
    fitting = Fitting(plan, ontology, train, validation, tracker.today)
    return fitting.run(tracker.device, "the dialogues given to fit")


def at_most(dialogues: list[Dialogue], count: int) -> list[Dialogue]:
    """All if ``count`` is 0. The sample is the same for every seed, so that runs can be compared."""
    return Random(0).sample(dialogues, count) if 0 < count < len(dialogues) else dialogues


def require_learnable(train: Sequence[Dialogue], name: str) -> None:
    require_english(train, name)
    states = (state for dialogue in train for state in dialogue.states if state)
    if not any(any(slots.values()) for state in states for slots in state.values()):
        raise TrackerError("the training dialogues fill no slot, so there is nothing to learn")


def is_large(ontology: Ontology) -> bool:
    """Whether it is trained and scored on each dialogue's own domains."""
    return len(ontology.slots) > FEW_SLOTS


class Fitting:
    """One run. ``plan`` has the settings that were chosen from the data, and ``checkpoint`` the weights that learn."""

    def __init__(
        self,
        plan: Plan,
        ontology: Ontology,
        train: Sequence[Dialogue],
        validation: Sequence[Dialogue],
        today: date | None,
    ) -> None:
        self._train, self._validation, self._today = train, validation, today
        self.checkpoint = plan.first_checkpoint(ontology)
        self.checkpoint.decoding = DECODING
        if plan.source and isinstance(plan.source.model, GeneralModel):
            self.checkpoint.decoding = plan.source.decoding
        config = plan.preset.training
        self._random = Random(config.seed)

        rows = len(self._rows(train, epochs=1))
        wanted_rows, most_epochs = _LONG_SCHEDULE if plan.long_schedule else _SHORT_SCHEDULE
        epochs = config.epochs or float(min(max(wanted_rows / rows, _FEWEST_EPOCHS), most_epochs))
        batch_size = config.batch_size or min(math.ceil(epochs * rows / _ROWS_PER_BATCH_ROW), _LARGEST_BATCH)
        self._config = replace(config, epochs=epochs, batch_size=batch_size)
        self.plan = plan._replace(preset=replace(plan.preset, training=self._config))

    def run(self, device: torch.device, data_name: str, state: Path | None = None) -> Checkpoint:
        """``state`` is a folder from which a killed run resumes."""
        count = 0 if self._validation else min(int(_HELD_OUT_SHARE * len(self._train)), _MOST_HELD_OUT)
        shuffled = self._random.sample(self._train, len(self._train))
        held_out, others = shuffled[:count], shuffled[count:]
        epochs = self._config.epochs
        first_epochs = epochs * (1 - _LAST_SHARE) if held_out else epochs
        with torch.random.fork_rng(devices=[]):
            trainers = [self._learn(self._rows(others, first_epochs), device, state)]
            if self._validation or held_out:
                self._calibrate(self._validation or held_out, device)
            if held_out:
                rows = self._rows(others, epochs - first_epochs) + self._rows(held_out, epochs * 2 * _LAST_SHARE)
                trainers.append(self._learn(self._random.sample(rows, len(rows)), device, None))
        self.checkpoint.training = training_record(
            self.checkpoint, self.plan, trainers, data=data_name, dialogues=len(self._train), epochs=epochs
        )
        return self.checkpoint

    def _rows(self, dialogues: Sequence[Dialogue], epochs: float) -> list[Row]:
        groups: dict[tuple[frozenset[str], date | None], list[Passage]] = {}
        for dialogue in dialogues:
            key = self._domains(dialogue), day_of(dialogue.exchanges) or self._today
            groups.setdefault(key, []).extend(passages(dialogue))
        ontologies = {domains: _of_domains(self.checkpoint.ontology, domains) for domains, _ in groups}
        rows: list[Row] = []
        for epoch in range(math.ceil(epochs)):
            fresh = [
                partial(_unvaried, Sample(ontologies[domains], row, day))
                for (domains, day), group in groups.items()
                for row in in_rows(group, self._random)
            ]
            rows += self._random.sample(fresh, math.ceil(min(epochs - epoch, 1) * len(fresh)))
        return rows

    def _domains(self, dialogue: Dialogue) -> frozenset[str]:
        """Those of which a dialogue teaches something. In a large ontology they are its own and those that it fills."""
        labelled = frozenset(domain for state in dialogue.states for domain in state or {})
        if not is_large(self.checkpoint.ontology):
            return labelled
        filled = {domain for state in dialogue.states for domain, slots in (state or {}).items() if any(slots.values())}
        return labelled & {*filled, *dialogue.domains} or labelled

    def _learn(self, rows: Sequence[Row], device: torch.device, state: Path | None) -> Trainer:
        """Leaves the weights as they will be stored."""
        checkpoint, config = self.checkpoint, replace(self._config, epochs=1)
        accelerator = start_accelerator(cpu=device.type == "cpu")
        steps = Steps(checkpoint, rows, config, (accelerator.process_index, accelerator.num_processes))
        trainer = Trainer(Objective([checkpoint.model], config), steps, config, accelerator, state)
        trainer.run(None)
        checkpoint.model.cpu().zero_grad()
        checkpoint.round_weights()
        return trainer

    def _calibrate(self, dialogues: Sequence[Dialogue], device: torch.device) -> None:
        checkpoint = self.checkpoint
        chooses_weights = sum(len(dialogue.states) for dialogue in self._validation) >= _TURNS_FOR_WEIGHTS
        if chooses_weights:
            rules = [*checkpoint.decoding.rules, "empty_weights", "dontcare_weights"]
            checkpoint.decoding = replace(checkpoint.decoding, rules=rules, empty_weights={}, dontcare_weights={})
        tracker = Tracker(checkpoint, device, today=self._today)
        scores = Evaluation(tracker, dialogues, own_domains=is_large(checkpoint.ontology))
        if chooses_weights:
            scores = choose_weights(scores)
        confidence = fit_value_confidence([scores], checkpoint.decoding.confidence, _CALIBRATION_WEIGHT)
        checkpoint.decoding = replace(fit_confidence(scores), confidence=confidence)


def _of_domains(ontology: Ontology, domains: frozenset[str]) -> Ontology:
    return replace(ontology, slots=[slot for slot in ontology.slots if slot.domain in domains])


def _unvaried(sample: Sample, random: Random) -> Sample:
    return sample
