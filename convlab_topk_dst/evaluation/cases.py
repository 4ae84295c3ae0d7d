"""A tracker's scores on cases, kind by kind."""

from __future__ import annotations

import re
import unicodedata
from typing import Any, NamedTuple, Sequence

import numpy as np

from ..data.cases import Case
from ..decoding.belief import calibrated, likely_acts
from ..errors import TrackerError
from ..ontology.slots import Ontology
from ..tracking.tracker import Prediction, Tracker

CONFIDENT = 0.9
"""A policy would act on a value whose confidence is above this, without asking."""


class _Outcome(NamedTuple):
    """What the tracker made of a case's last turn."""

    case: Case
    state: dict[str, str]
    """The filled slots."""
    chances: dict[str, float]
    """Their values' probabilities before calibration."""
    requests: frozenset[str]
    wrong_slots: list[str]

    @property
    def right(self) -> bool:
        return not self.wrong_slots and self.case.requests in (None, self.requests)


class CaseScores:
    """A case is right if every slot of its last state is, and so are its requests, where it lists them."""

    def __init__(self, tracker: Tracker, cases: Sequence[Case]) -> None:
        if not cases:
            raise TrackerError("there are no cases to score")
        for case in cases:
            _require_slots(case, tracker.ontology)
        self._tracker = tracker
        found = tracker.predict([case.exchanges for case in cases])
        self._outcomes = [_judge(case, turns[-1], tracker) for case, turns in zip(cases, found)]

    def summary(self) -> dict[str, Any]:
        """Shares run from 0 to 1. ``confident_wrong`` is 0 where no value is confident."""
        kinds: dict[str, list[_Outcome]] = {}
        for outcome in self._outcomes:
            kinds.setdefault(outcome.case.kind, []).append(outcome)
        line = self._tracker.checkpoint.decoding.confidence
        wrong = [not right for chance, right in zip(*self.values()) if calibrated(chance, line) > CONFIDENT]
        return {
            **_tally(self._outcomes),
            "confident_values": len(wrong),
            "confident_wrong": sum(wrong) / max(len(wrong), 1),
            "by_kind": {kind: _tally(outcomes) for kind, outcomes in kinds.items()},
        }

    def failures(self) -> list[dict[str, Any]]:
        """The wrong cases. ``expected`` and ``got`` hold the slots that differ, and ``requests`` if those do."""
        return [_describe(outcome) for outcome in self._outcomes if not outcome.right]

    def values(self) -> tuple[np.ndarray, np.ndarray]:
        """For each filled slot of each last state: its probability before calibration, and whether it is right."""
        chances = [chance for outcome in self._outcomes for chance in outcome.chances.values()]
        right = [label not in outcome.wrong_slots for outcome in self._outcomes for label in outcome.chances]
        return np.array(chances, dtype=float), np.array(right, dtype=bool)


def _require_slots(case: Case, ontology: Ontology) -> None:
    requestable = [f"{domain}/{slot}" for intent, domain, slot in ontology.acts if intent == "request"]
    for noun, wanted, known in (("slot", case.state, ontology.index), ("request", case.requests or (), requestable)):
        lacking = sorted(set(wanted).difference(known))
        if lacking:
            raise TrackerError(
                f"{case.where} has the {noun} {lacking[0]!r}, which the tracker lacks; "
                f"its {noun}s are {', '.join(known) or 'none'}"
            )


def _judge(case: Case, last: Prediction, tracker: Tracker) -> _Outcome:
    ontology = tracker.ontology
    nested = ontology.state(last.keys)
    state = {f"{domain}/{slot}": value for domain in nested for slot, value in nested[domain].items() if value}
    chances = {label: last.chances[ontology.index[label]] for label in state}
    acts = likely_acts(last.reading, ontology, tracker.checkpoint.decoding)
    requests = frozenset(f"{domain}/{slot}" for intent, domain, slot in acts if intent == "request")
    wrong = [label for label in ontology.index if not _matches(state.get(label, ""), case.state.get(label, ""))]
    return _Outcome(case, state, chances, requests, wrong)


def _matches(value: str, expected: str) -> bool:
    return _bare(value) in map(_bare, expected.split("|"))


def _bare(value: str) -> str:
    """Without case, spaces, punctuation or a leading "the"."""
    return re.sub(r"^\W*the\s+|[\W_]", "", unicodedata.normalize("NFKC", value).casefold())


def _tally(outcomes: Sequence[_Outcome]) -> dict[str, Any]:
    return {"cases": len(outcomes), "right": sum(outcome.right for outcome in outcomes) / len(outcomes)}


def _describe(outcome: _Outcome) -> dict[str, Any]:
    case = outcome.case
    expected: dict[str, Any] = {label: case.state.get(label, "") for label in outcome.wrong_slots}
    got: dict[str, Any] = {label: outcome.state.get(label, "") for label in outcome.wrong_slots}
    if case.requests is not None and case.requests != outcome.requests:
        expected["requests"], got["requests"] = sorted(case.requests), sorted(outcome.requests)
    return {"where": case.where, "kind": case.kind, "turns": case.turns, "expected": expected, "got": got}
