"""Teach the general network one schema. ``Tracker.fit`` and ``train`` both do it here."""

from __future__ import annotations

import math
from dataclasses import asdict, replace
from datetime import date
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, Mapping, Sequence

import torch

from ...data.arrow import plain_dialogues
from ...data.dialogues import Dialogue, day_of, parse_dialogue
from ...data.language import require_english
from ...data.states import complete_states, require_states
from ...errors import TrackerError
from ...evaluation.scoring import Evaluation
from ...modeling.schema import FEW_SLOTS
from ...ontology.slots import Ontology
from ...runtime.hardware import describe
from ...storage.checkpoint import Checkpoint
from ...storage.weights import digest, unpack
from ...support.versions import require_training_libraries
from ...tracking.tracker import Tracker
from ..calibration import fit_confidence, fit_value_confidence
from ..loop import Trainer, start_accelerator
from ..presets import Preset, TrainingConfig
from ..start import from_checkpoint
from .labelled import fitted_ontology
from .samples import Passage, Row, Sample, in_rows, passages
from .steps import Objective, Steps

SETTINGS = (
    *("epochs", "batch_size", "encoder_learning_rate", "learning_rate", "warmup", "weight_decay", "averaging"),
    *("word_dropout", "punctuation_dropout", "mention_dropout", "act_weight", "precision", "seed", "save_steps"),
)
"""Those that bear on the general network."""
DEFAULTS = TrainingConfig(
    encoder_learning_rate=1e-4,
    learning_rate=4e-4,
    warmup=0.1,
    averaging=0.3,
    word_dropout=0.03,
    punctuation_dropout=0.15,
)
_FEWEST_ROWS, _FEWEST_EPOCHS, _MOST_EPOCHS = 150, 3, 12
"""Little data is read until it makes this many rows, which take about half a minute on two cores."""
_HELD_OUT_SHARE, _MOST_HELD_OUT, _LAST_SHARE = 0.2, 200, 0.3
"""Without a validation split, some dialogues calibrate the tracker, and join only the last share of its training."""
_CALIBRATION_WEIGHT = 0.02
"""The general checkpoint's confidence was fitted on thousands of values, so a few dozen should move it little."""


def fit_tracker(tracker: Tracker, raw: Any, changes: Mapping[str, Any]) -> Checkpoint:
    """What ``Tracker.fit`` does. Dialogues that are marked as a test split are never learnt from."""
    if not tracker.ontology.typed:
        raise TrackerError("fit needs a tracker from Tracker.from_schema; tune this one with `train --init-from`")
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
    ontology = fitted_ontology(tracker.checkpoint.ontology, train, closed_lists=True)
    fitting = Fitting(tracker.checkpoint, ontology, train, validation, changes, tracker.today)
    return fitting.run(tracker.device, "the dialogues given to fit")


class Fitting:
    def __init__(
        self,
        source: Checkpoint,
        ontology: Ontology,
        train: Sequence[Dialogue],
        validation: Sequence[Dialogue],
        changes: Mapping[str, Any],
        today: date | None,
    ) -> None:
        """Refuses whatever would make the run fail. ``source`` stays as it is."""
        require_training_libraries()
        for name in changes.keys() - set(SETTINGS):
            raise TrackerError(f"the general network has no setting {name!r}; its settings are {', '.join(SETTINGS)}")
        require_english(train, "the training data")
        if not any(any(slots.values()) for one in train for state in one.states for slots in (state or {}).values()):
            raise TrackerError("the training dialogues fill no slot, so there is nothing to learn")
        self._source, self._train, self._validation, self._today = source, train, validation, today
        config = Preset("general", source.model.config, DEFAULTS).updated(changes).training
        self._ontology = replace(ontology, acts=ontology.acts if config.act_weight else [])
        self._random = Random(config.seed)
        rows = len(self._rows(train, epochs=1))
        epochs = config.epochs or min(max(_FEWEST_ROWS / rows, _FEWEST_EPOCHS), _MOST_EPOCHS)
        batch_size = config.batch_size if "batch_size" in changes else min(math.ceil(epochs * rows / 400), 4)
        self.config = replace(config, epochs=epochs, batch_size=batch_size)
        self._seconds, self._precision, self._processes = 0.0, "", 1

    def run(self, device: torch.device, data_name: str, state: Path | None = None) -> Checkpoint:
        """``state`` is a folder from which a killed run resumes."""
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.config.seed)
            checkpoint = from_checkpoint(self._source, self._source.model.config, self._ontology)
            checkpoint.decoding, checkpoint.storage = self._source.decoding, self._source.storage
            count = 0 if self._validation else min(int(_HELD_OUT_SHARE * len(self._train)), _MOST_HELD_OUT)
            shuffled = self._random.sample(self._train, len(self._train))
            held_out, others, epochs = shuffled[:count], shuffled[count:], self.config.epochs
            first_epochs = epochs * (1 - _LAST_SHARE) if held_out else epochs
            self._learn(checkpoint, self._rows(others, first_epochs), device, state)
            self._calibrate(checkpoint, self._validation or held_out, device)
            if held_out:
                rows = self._rows(others, epochs - first_epochs) + self._rows(held_out, epochs * 2 * _LAST_SHARE)
                self._learn(checkpoint, self._random.sample(rows, len(rows)), device, None)
        checkpoint.training = {**self._record(device, data_name), "weights": digest(checkpoint.packed())}
        return checkpoint

    def _rows(self, dialogues: Sequence[Dialogue], epochs: float) -> list[Row]:
        groups: dict[tuple[frozenset[str], date | None], list[Passage]] = {}
        for dialogue in dialogues:
            key = self._domains(dialogue), day_of(dialogue.exchanges) or self._today
            groups.setdefault(key, []).extend(passages(dialogue))
        rows: list[Row] = []
        for epoch in range(math.ceil(epochs)):
            fresh = [
                partial(_sample, self._ontology, domains, row, day)
                for (domains, day), group in groups.items()
                for row in in_rows(group, self._random)
            ]
            rows += self._random.sample(fresh, math.ceil(min(epochs - epoch, 1) * len(fresh)))
        return rows

    def _domains(self, dialogue: Dialogue) -> frozenset[str]:
        """Those of which a dialogue teaches something. In a large ontology they are its own and those that it fills."""
        labelled = {domain for state in dialogue.states for domain in state or {}}
        filled = {domain for state in dialogue.states for domain, slots in (state or {}).items() if any(slots.values())}
        is_large = len(self._ontology.slots) > FEW_SLOTS
        return frozenset((is_large and labelled & {*filled, *dialogue.domains}) or labelled)

    def _learn(self, checkpoint: Checkpoint, rows: Sequence[Row], device: torch.device, state: Path | None) -> None:
        """Leaves the weights as they will be stored."""
        accelerator, config = start_accelerator(cpu=device.type == "cpu"), replace(self.config, epochs=1)
        steps = Steps(checkpoint, rows, config, (accelerator.process_index, accelerator.num_processes))
        trainer = Trainer(Objective([checkpoint.model], config), steps, config, accelerator, state)
        trainer.run(None)
        checkpoint.model.cpu().zero_grad()
        checkpoint.set_weights(unpack(checkpoint.packed()))
        self._seconds += trainer.progress.seconds
        self._precision, self._processes = trainer.precision, accelerator.num_processes

    def _calibrate(self, checkpoint: Checkpoint, dialogues: Sequence[Dialogue], device: torch.device) -> None:
        if dialogues:
            tracker = Tracker(checkpoint, device, today=self._today)
            own_domains = len(self._ontology.slots) > FEW_SLOTS
            scores = Evaluation(tracker, dialogues, own_domains=own_domains)
            confidence = fit_value_confidence([scores], checkpoint.decoding.confidence, _CALIBRATION_WEIGHT)
            checkpoint.decoding = replace(fit_confidence(scores), confidence=confidence)

    def _record(self, device: torch.device, data_name: str) -> dict[str, Any]:
        return {
            "preset": "general",
            "settings": {name: value for name, value in asdict(self.config).items() if name in SETTINGS},
            "started_from": self._source.origin(),
            "data": data_name,
            "dialogues": len(self._train),
            "recipe": False,
            "processes": self._processes,
            "hardware": describe(device),
            "precision": self._precision,
            "epochs": round(self.config.epochs, 2),
            "minutes": round(self._seconds / 60, 1),
        }


def _sample(
    ontology: Ontology, domains: frozenset[str], passages: list[Passage], today: date | None, random: Random
) -> Sample:
    slots = [slot for slot in ontology.slots if slot.domain in domains]
    return Sample(replace(ontology, slots=slots), passages, today)
