"""Intervals and tests over dialogues. A dialogue's turns share their errors, so they are never drawn apart."""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

_RESAMPLES = 2000


class Estimate(NamedTuple):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    def show(self, scale: float = 1, digits: int = 2) -> str:
        value, low, high = (f"{scale * figure:.{digits}f}" for figure in self)
        return f"{value} [{low}, {high}]"


def by_dialogue(by_turn: ArrayLike, turns: Sequence[int]) -> np.ndarray:
    """Sum the rows of each dialogue, given how many turns each has."""
    return np.add.reduceat(np.asarray(by_turn, float), np.cumsum([0, *turns[:-1]]))


def ratio(counts: ArrayLike, totals: ArrayLike | None = None) -> Estimate:
    """The sum of the dialogues' counts over the sum of their totals, or their mean, with a bootstrap interval."""
    above = np.asarray(counts, float)
    below = np.ones_like(above) if totals is None else np.asarray(totals, float)

    def statistic(above: np.ndarray, below: np.ndarray, axis: int = -1) -> np.ndarray:
        return above.sum(axis) / np.maximum(below.sum(axis), 1)

    value = float(statistic(above, below))
    if len(above) < 2:
        return Estimate(value, value, value)
    interval = stats.bootstrap(
        (above, below), statistic, paired=True, n_resamples=_RESAMPLES, batch=200, method="percentile", random_state=0
    ).confidence_interval
    return Estimate(value, float(interval.low), float(interval.high))


def wilcoxon(differences: ArrayLike) -> float:
    """The two-sided p-value of the signed-rank test. Without any difference it is 1."""
    return float(stats.wilcoxon(differences).pvalue) if np.any(differences) else 1.0
