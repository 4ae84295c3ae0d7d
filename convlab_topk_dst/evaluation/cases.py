"""A tracker's scores on cases, kind by kind."""

from __future__ import annotations

import re
import unicodedata
from itertools import chain
from pathlib import Path
from typing import Any, Iterator, NamedTuple, Sequence

import numpy as np

from ..data.cases import Case
from ..decoding.belief import calibrated, likely_acts
from ..decoding.decoder import Prediction
from ..errors import TrackerError
from ..ontology.slots import Ontology
from ..tracking.tracker import Tracker
from .metrics import confident_errors, precision_recall_f1

EVERYDAY = Path(__file__).with_name("everyday")
"""The folder of the package's own cases."""


class _Outcome(NamedTuple):
    """What the tracker made of one of a case's turns."""

    expected: dict[str, str]
    state: dict[str, str]
    """The filled slots."""
    chances: dict[str, float]
    """Their values' probabilities before calibration."""
    wrong_slots: list[str]
    wrong_requests: frozenset[str] | None
    """What the tracker took the user to ask for, if that is scored and wrong."""

    @property
    def right(self) -> bool:
        return not self.wrong_slots and self.wrong_requests is None


class CaseScores:
    """Scores each turn that has a state. A turn is right if every slot is, and so are its requests, where listed."""

    def __init__(self, tracker: Tracker, cases: Sequence[Case]) -> None:
        if not cases:
            raise TrackerError("there are no cases to score")
        for case in cases:
            _require_slots(case, tracker.ontology)
        self._tracker, self._cases = tracker, cases
        found = tracker.predict([case.exchanges for case in cases])
        self._by_case = [_judge_case(case, predictions, tracker) for case, predictions in zip(cases, found)]
        self._outcomes = list(chain.from_iterable(self._by_case))

    def summary(self) -> dict[str, Any]:
        """Shares run from 0 to 1. ``right`` is that of scored turns, and ``whole`` of cases without an error."""
        kinds: dict[str, list[list[_Outcome]]] = {}
        for case, outcomes in zip(self._cases, self._by_case):
            kinds.setdefault(case.kind, []).append(outcomes)
        (chances, right), line = self.values(), self._tracker.checkpoint.decoding.confidence
        return {
            **_tally(self._by_case),
            "slot_f1": precision_recall_f1(int(right.sum()), len(right), sum(map(_wanted, self._outcomes)))[2],
            **confident_errors(np.array([calibrated(chance, line) for chance in chances]), right),
            "by_kind": {kind: _tally(cases) for kind, cases in kinds.items()},
        }

    def right_turns(self) -> np.ndarray:
        """How many each case has."""
        return np.array([sum(outcome.right for outcome in outcomes) for outcomes in self._by_case], float)

    def failures(self) -> list[dict[str, Any]]:
        """The turns at which an error begins. ``expected`` and ``got`` hold what is newly wrong."""
        return [failure for pair in zip(self._cases, self._by_case) for failure in _failures(*pair)]

    def values(self) -> tuple[np.ndarray, np.ndarray]:
        """For each filled slot of each scored turn: its probability before calibration, and whether it is right."""
        chances = [chance for outcome in self._outcomes for chance in outcome.chances.values()]
        right = [label not in outcome.wrong_slots for outcome in self._outcomes for label in outcome.chances]
        return np.array(chances, dtype=float), np.array(right, dtype=bool)


def _require_slots(case: Case, ontology: Ontology) -> None:
    requestable = [f"{domain}/{slot}" for intent, domain, slot in ontology.acts if intent == "request"]
    labels = chain.from_iterable(case.states)
    for noun, wanted, known in (("slot", labels, ontology.index), ("request", case.requests or (), requestable)):
        lacking = sorted(set(wanted).difference(known))
        if lacking:
            raise TrackerError(
                f"{case.where} has the {noun} {lacking[0]!r}, which the tracker lacks; "
                f"its {noun}s are {', '.join(known) or 'none'}"
            )


def _judge_case(case: Case, predictions: Sequence[Prediction], tracker: Tracker) -> list[_Outcome]:
    earlier = [_judge(state, None, prediction, tracker) for state, prediction in zip(case.earlier_states, predictions)]
    return [*earlier, _judge(case.state, case.requests, predictions[-1], tracker)]


def _judge(expected: dict[str, str], asked: frozenset[str] | None, found: Prediction, tracker: Tracker) -> _Outcome:
    ontology = tracker.ontology
    nested = ontology.state(found.keys)
    state = {f"{domain}/{slot}": value for domain in nested for slot, value in nested[domain].items() if value}
    chances = {label: found.chances[ontology.index[label]] for label in state}
    acts = likely_acts(found.reading, ontology, tracker.checkpoint.decoding)
    requests = frozenset(f"{domain}/{slot}" for intent, domain, slot in acts if intent == "request")
    wrong = [label for label in ontology.index if not matches(state.get(label, ""), expected.get(label, ""))]
    return _Outcome(expected, state, chances, wrong, None if asked in (None, requests) else requests)


def matches(value: str, expected: str) -> bool:
    return _bare(value) in map(_bare, expected.split("|"))


def _bare(value: str) -> str:
    """Without case, spaces, punctuation or a leading "the"."""
    return re.sub(r"^\W*the\s+|[\W_]", "", unicodedata.normalize("NFKC", value).casefold())


def _wanted(outcome: _Outcome) -> int:
    """How many values the turn should have. One that may also be absent counts only where it was given."""
    counted = {*outcome.state, *outcome.wrong_slots}
    return sum(bool(value) and label in counted for label, value in outcome.expected.items())


def _tally(cases: Sequence[Sequence[_Outcome]]) -> dict[str, Any]:
    turns = [outcome.right for outcomes in cases for outcome in outcomes]
    whole = sum(all(outcome.right for outcome in outcomes) for outcomes in cases)
    return {"cases": len(cases), "turns": len(turns), "right": sum(turns) / len(turns), "whole": whole / len(cases)}


def _failures(case: Case, outcomes: Sequence[_Outcome]) -> Iterator[dict[str, Any]]:
    exchanges = case.exchanges
    before: dict[str, tuple[Any, Any]] = {}
    for count, outcome in enumerate(outcomes, len(exchanges) - len(outcomes) + 1):
        errors: dict[str, tuple[Any, Any]] = {
            label: (outcome.expected.get(label, ""), outcome.state.get(label, "")) for label in outcome.wrong_slots
        }
        if outcome.wrong_requests is not None:
            errors["requests"] = sorted(case.requests or ()), sorted(outcome.wrong_requests)
        new = {label: error for label, error in errors.items() if before.get(label) != error}
        if new:
            opening, *texts = chain.from_iterable(exchanges[:count])
            yield {
                "where": case.where,
                "kind": case.kind,
                **({"opening": opening} if opening else {}),
                "turns": texts,
                "expected": {label: expected for label, (expected, _) in new.items()},
                "got": {label: got for label, (_, got) in new.items()},
            }
        before = errors
