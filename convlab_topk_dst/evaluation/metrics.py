"""Joint goal accuracy, slot accuracy, slot F1 and calibration error."""

from __future__ import annotations

from typing import Any, Sequence

import numpy as np

from ..data.dialogues import State

CONFIDENT = 0.9
"""A policy would act on a value whose confidence is above this, without asking."""


def squash(value: str) -> str:
    """Case and spaces never decide a match: the splits disagree on them ("guesthouse", "guest house")."""
    return "".join(value.lower().split())


class Comparison:
    """Gold states against predicted ones. Each array has a row for each turn and a column for each slot.

    As in ConvLab's scorer, only the slots in a turn's gold state are scored. A corpus has filled in those that its
    data leaves out for being empty.
    """

    def __init__(self, gold: Sequence[State], predicted: Sequence[State]) -> None:
        self.slots = list(dict.fromkeys((d, s) for state in gold for d in state for s in state[d]))
        column = {slot: place for place, slot in enumerate(self.slots)}
        shape = len(gold), len(self.slots)
        self.scored, self.wanted, self.given = np.zeros((3, *shape), bool)
        self.right = np.ones(shape, bool)
        """By ConvLab's rule, under which any of the gold ``a|b`` will do."""
        self.exact, self.literal = np.ones((2, *shape), bool)
        """By the papers' rule, under which it will not; and character for character."""
        for row, (truth, guess) in enumerate(zip(gold, predicted)):
            self.scored[row, [column[domain, slot] for domain in truth for slot in truth[domain]]] = True
            for domain, slots in truth.items():
                for slot, value in slots.items():
                    other = guess.get(domain, {}).get(slot, "")
                    if value or other:
                        at, ours, theirs = (row, column[domain, slot]), squash(other), squash(value)
                        self.wanted[at], self.given[at] = bool(value), bool(ours)
                        overlap = bool(value and ours and set(theirs.split("|")) & set(ours.split("|")))
                        self.right[at] = overlap or not (value or ours)
                        self.exact[at], self.literal[at] = theirs == ours, value == other

    def scores(self, columns: Sequence[int] | slice = slice(None)) -> dict[str, float]:
        """Over the turns whose gold state has any of these slots."""
        cells: tuple[np.ndarray, ...] = np.ix_(self.scored[:, columns].any(1), np.arange(len(self.slots))[columns])
        right, wanted, given = self.right[cells], self.wanted[cells], self.given[cells]
        precision, recall, f1 = precision_recall_f1(int((right & wanted).sum()), int(given.sum()), int(wanted.sum()))
        return {
            "joint_goal_accuracy": float(right.all(1).mean()),
            "joint_goal_accuracy_exact": float(self.exact[cells].all(1).mean()),
            "joint_goal_accuracy_literal": float(self.literal[cells].all(1).mean()),
            "slot_accuracy": float(right[self.scored[cells]].mean()),
            "slot_precision": precision,
            "slot_recall": recall,
            "slot_f1": f1,
        }

    def summary(self) -> dict[str, Any]:
        domains: dict[str, list[int]] = {}
        for column, (domain, _) in enumerate(self.slots):
            domains.setdefault(domain, []).append(column)
        return {
            **self.scores(),
            "by_domain": {domain: self.scores(columns) for domain, columns in domains.items()},
            "by_slot": {"/".join(slot): self.scores([column]) for column, slot in enumerate(self.slots)},
        }

    def errors(self) -> dict[str, np.ndarray]:
        """Where each kind of error is, by ConvLab's rule."""
        return {
            "missed": self.wanted & ~self.given,
            "extra": self.given & ~self.wanted,
            "wrong": self.given & self.wanted & ~self.right,
        }


def precision_recall_f1(hits: int, given: int, wanted: int) -> tuple[float, float, float]:
    return hits / max(given, 1), hits / max(wanted, 1), 2 * hits / max(given + wanted, 1)


def calibration_error(confidence: np.ndarray, right: np.ndarray, bins: int = 10) -> float:
    """The expected calibration error, over bins of equal width."""
    places = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(places, confidence - right, bins)).sum() / max(len(confidence), 1))


def confident_errors(confidence: np.ndarray, right: np.ndarray) -> dict[str, float]:
    """Of filled slots. ``confident_wrong`` is 0 where no value is confident."""
    wrong = ~right[confidence > CONFIDENT]
    return {"confident_values": len(wrong), "confident_wrong": int(wrong.sum()) / max(len(wrong), 1)}
