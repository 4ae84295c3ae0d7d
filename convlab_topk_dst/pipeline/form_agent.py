"""A small agent that fills in a schema. It needs neither ConvLab nor a database."""

from __future__ import annotations

import re
from typing import Any

from ..decoding.belief import calibrated
from ..decoding.decoder import Prediction
from ..modeling.descriptions import as_words
from ..ontology.slots import EMPTY, Slot
from ..tracking.tracker import Tracker
from .state import new_state, update_state

_SURE = 0.6
"""A value with less confidence is read back."""
_MOST_TRIES, _MOST_OPTIONS = 2, 8
_YES = re.compile(r"\W*(y|yes|yeah|yep|yup|ok|okay|sure|right|correct|that'?s (right|correct|it))\b", re.IGNORECASE)
_NO = re.compile(r"\W*(n|no|nope|nah|wrong|that'?s (wrong|not))\b", re.IGNORECASE)


class FormAgent:
    """Reads back a doubtful value, or else asks for a missing one. A schema that requires none is asked for whole."""

    def __init__(self, tracker: Tracker) -> None:
        self.tracker = tracker
        self.init_session()

    def init_session(self) -> None:
        self.state: dict[str, Any] = new_state(self.tracker)
        self._read_back: tuple[Slot, str] | None = None
        self._checked: set[tuple[str, str]] = set()
        self._asked: list[str] = []

    def response(self, utterance: str) -> str:
        history = self.state["history"]
        history.append(["user", utterance])
        prediction = update_state(self.tracker, self.state, utterance)
        guessed = None
        if self._read_back:
            guessed = self._settle(*self._read_back, prediction, utterance)
            prediction = update_state(self.tracker, self.state, None)
        self._read_back = self._doubtful(prediction, guessed)
        answer = _check(*self._read_back) if self._read_back else self._question(prediction)
        history.append(["sys", answer])
        return answer

    def _settle(self, slot: Slot, value: str, prediction: Prediction, utterance: str) -> Slot | None:
        """A plain yes keeps the value that was read back, and a no rules it out. Gives the slot if it had to guess."""
        values = self.state["belief_state"][slot.domain]
        self._checked.add((slot.label, value))
        if _YES.match(utterance) and (values[slot.name] == EMPTY or _YES.fullmatch(utterance.rstrip(".! "))):
            values[slot.name] = value
        elif _NO.match(utterance) and values[slot.name] == value:
            shares = prediction.shares[self.tracker.ontology.slots.index(slot)]
            others = {slot.spell(key, database=True): share for key, share in shares.items()}
            others = {other: share for other, share in others.items() if (slot.label, other) not in self._checked}
            values[slot.name] = max(others, key=others.__getitem__, default=EMPTY)
            return slot
        return None

    def _doubtful(self, prediction: Prediction, guessed: Slot | None) -> tuple[Slot, str] | None:
        line = self.tracker.checkpoint.decoding.confidence
        for slot, key, chance in zip(self.tracker.ontology.slots, prediction.keys, prediction.chances):
            value, is_sure = slot.spell(key, database=True), slot is not guessed and calibrated(chance, line) >= _SURE
            if key != EMPTY and not is_sure and (slot.label, value) not in self._checked:
                return slot, value
        return None

    def _question(self, prediction: Prediction) -> str:
        slots = self.tracker.ontology.slots
        in_play = {slot.domain for slot, key in zip(slots, prediction.keys) if key != EMPTY}
        domains = self.tracker.ontology.domains
        if not in_play and len(domains) > 1:
            return f"I can help with {', '.join(map(as_words, domains))}. What do you need?"
        open_slots = [(slot, key) for slot, key in zip(slots, prediction.keys) if slot.domain in (in_play or domains)]
        strict = {slot.domain for slot, _ in open_slots if slot.required}
        missing = [
            slot
            for slot, key in open_slots
            if key == EMPTY and slot.values and (slot.required or slot.domain not in strict)
        ]
        for slot in missing:
            if self._asked.count(slot.label) < _MOST_TRIES:
                self._asked.append(slot.label)
                return _ask(slot)
        if any(slot.required for slot in missing):
            return f"I still need the {', '.join(_name(slot) for slot in missing if slot.required)}."
        return "That is all I need. Is there anything that you would like to change?"


def _name(slot: Slot) -> str:
    return as_words(slot.name).lower()


def _check(slot: Slot, value: str) -> str:
    return f"Just to check, is the {_name(slot)} {value}?"


def _ask(slot: Slot) -> str:
    description = slot.description.strip().rstrip(".")
    if description.endswith("?"):
        question = description
    else:
        asking = f"{_name(slot).capitalize()}, yes or no" if slot.kind == "boolean" else f"What is the {_name(slot)}"
        adds_nothing = description.lower() in ("", _name(slot))
        question = f"{asking}?" if adds_nothing else f"{asking} ({description[0].lower()}{description[1:]})?"
    options = [] if slot.open or slot.kind == "boolean" else [slot.spell(key) for key in slot.listed]
    return f"{question} The choices are {', '.join(options)}." if 0 < len(options) <= _MOST_OPTIONS else question
