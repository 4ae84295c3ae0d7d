"""Choose a checkpoint's decoding on validation."""

from __future__ import annotations

from dataclasses import replace
from itertools import product
from typing import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ..decoding.belief import log_odds
from ..decoding.settings import ACT_THRESHOLD, Decoding
from ..evaluation.cases import CaseScores
from ..evaluation.metrics import squash
from ..evaluation.scoring import Evaluation, is_labelled
from ..ontology.slots import DONTCARE, EMPTY

_THRESHOLDS = (ACT_THRESHOLD, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001)
_STEPS = np.array(sorted(product(range(-5, 4), range(-2, 5)), key=lambda pair: abs(pair[0]) + abs(pair[1])))
"""Powers of two for the weights of no value and of ``dontcare``, the mildest first."""
_TURNS_PER_STEP = 5
"""What each step must gain, so that the weights do not follow chance. One mistake lasts several turns."""


def choose_weights(plain: Evaluation) -> Evaluation:
    """The scores under the weights that do best, shared and then by slot. ``plain`` was made with none."""
    labels = list(plain.tracker.ontology.index)
    chances, matches = _three_choices(plain)
    right = np.stack(
        [np.take_along_axis(matches, (chances * [*2.0**step, 1]).argmax(-1)[..., None], -1) for step in _STEPS]
    )[..., 0]
    shared = _STEPS[(right.all(2).sum(1) - _TURNS_PER_STEP * np.abs(_STEPS).sum(1)).argmax()]
    chosen = (right.sum(1) - _TURNS_PER_STEP * np.abs(_STEPS - shared).sum(1)[:, None]).argmax(0)
    empty, dontcare = (dict(zip(labels, weights)) for weights in (2.0 ** _STEPS[chosen]).T.tolist())
    weighed = plain.decoded(replace(plain.tracker.checkpoint.decoding, empty_weights=empty, dontcare_weights=dontcare))
    gained = weighed.comparison.right.all(1).sum() >= plain.comparison.right.all(1).sum()
    return weighed if gained else plain


def _three_choices(evaluation: Evaluation) -> tuple[np.ndarray, np.ndarray]:
    """[turns, slots, 3]: how likely no value, ``dontcare`` and the best other value are, and which is right."""
    slots = evaluation.tracker.ontology.slots
    chances, matches = [], []
    for turn, truth in zip(evaluation.predictions, evaluation.gold):
        for slot, values in zip(slots, turn.belief):
            other = max((k for k in values if k not in (EMPTY, DONTCARE)), key=values.__getitem__, default="?")
            wanted = squash(truth.get(slot.domain, {}).get(slot.name, "")).split("|")
            chances.append([values.get(key, 0.0) for key in (EMPTY, DONTCARE, other)])
            matches.append([squash(slot.spell(key)) in wanted for key in (EMPTY, DONTCARE, other)])
    return np.reshape(chances, (-1, len(slots), 3)), np.reshape(matches, (-1, len(slots), 3))


def fit_confidence(
    evaluation: Evaluation, others: Sequence[Evaluation] = (), cases: CaseScores | None = None
) -> Decoding:
    """The tracker's decoding, with calibrated confidence and a threshold for each slot's requests.

    Confidence is also fitted where the tracker errs more: on ``others``, and on the values of ``cases``, which together
    count as much as the values of ``evaluation`` do.
    """
    parts = [(scored.chances().ravel(), scored.comparison.right.ravel(), 1.0) for scored in (evaluation, *others)]
    if cases:
        chances, right = cases.values()
        parts.append((chances, right, evaluation.comparison.given.sum() / max(len(right), 1)))
    columns = zip(*((chances, right, np.full(len(right), weight)) for chances, right, weight in parts))
    decoding = replace(evaluation.tracker.checkpoint.decoding, confidence=_fit_line(*map(np.concatenate, columns)))
    requests: dict[str, list[tuple[float, bool]]] = {}
    for turn, labels in zip(evaluation.predictions, evaluation.gold_acts):
        for act, chance in zip(evaluation.tracker.ontology.acts, turn.reading.acts):
            if labels is not None and act[0] == "request" and is_labelled(act, labels):
                requests.setdefault(f"request/{act[2]}", []).append((chance, act in labels))
    pooled = [pair for pairs in requests.values() for pair in pairs]
    if not any(wanted for _, wanted in pooled):
        return decoding
    thresholds = {name: _choose_threshold(*map(np.array, zip(*pairs))) for name, pairs in requests.items()}
    return replace(decoding, act_thresholds=thresholds, act_confidence=_fit_line(*map(np.array, zip(*pooled))))


def fit_value_confidence(
    evaluations: Sequence[Evaluation], start: tuple[float, float], weight: float = 1.0
) -> tuple[float, float]:
    """The line for filled slots alone, which the many empty ones would flatter. ``weight`` is that of each value
    against the pull towards ``start``."""
    chances = np.concatenate([scores.chances()[scores.comparison.given] for scores in evaluations])
    right = np.concatenate([scores.comparison.right[scores.comparison.given] for scores in evaluations])
    return _fit_line(chances, right, weight, start=start) if len(right) else start


def _choose_threshold(chances: np.ndarray, wanted: np.ndarray) -> float:
    """Train labels some requests far less often than others. Each step down must mend more than it breaks."""
    worth = np.where(wanted, 1.3, -1)
    gains = [worth[chances > threshold].sum() - steps for steps, threshold in enumerate(_THRESHOLDS)]
    return _THRESHOLDS[np.argmax(gains)]


def _fit_line(
    chances: np.ndarray,
    right: np.ndarray,
    weights: np.ndarray | float = 1.0,
    *,
    start: tuple[float, float] = (1.0, 0.0),
) -> tuple[float, float]:
    """Platt scaling, drawn slightly towards ``start`` so that a faultless split gives a finite line."""
    odds, signs = np.vectorize(log_odds)(chances.ravel()), np.where(right.ravel(), 1.0, -1.0)

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        margins, change = signs * (line[0] * odds + line[1]), line - start
        slopes = -weights * signs * expit(-margins)
        total = (weights * np.logaddexp(0, -margins)).sum()
        return total + change @ change, np.array([slopes @ odds, slopes.sum()]) + 2 * change

    slope, intercept = minimize(loss, np.array(start), jac=True).x
    return round(float(slope), 4), round(float(intercept), 4)
