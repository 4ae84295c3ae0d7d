"""Which trained slots an untrained one resembles.

A network learns the vectors of its trained slots far better than the space between them, so an untrained slot is
tracked best with the vector of a trained one that means the same.
"""

from __future__ import annotations

import math
import re
from dataclasses import replace
from itertools import permutations
from typing import Callable, Collection, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from ..ontology.slots import Ontology, Slot

Embed = Callable[[Sequence[str]], np.ndarray]
"""Gives a vector for the meaning of each text."""

# These were chosen on SGD's validation split.
_SHARED_PART = 0.7
"""How much of its domain's mean is taken off a slot, so that "movie" does not make a director like a title."""
_DOMAIN_FIT_WEIGHT, _DOMAIN_NAME_WEIGHT = 2.0, 0.8
_TEMPERATURE = 0.15
_LEAST_SHARE = 0.01
"""Of the largest share."""


def with_likeness(ontology: Ontology, untrained: Collection[str], embed: Embed) -> Ontology:
    """With ``like`` set for the slots whose labels are ``untrained``.

    Their domain's slots are paired one to one with each other domain's trained ones, so that two do not take the same
    value. A pair counts for more where the whole domains pair well: a table's seats are a party's size, not a taxi's.
    """
    slots = ontology.slots
    similar, domain_names = _similarities(slots, embed), _unit(embed([words_of(name) for name in ontology.domains]))
    places = [[at for at, s in enumerate(slots) if s.domain == domain and s.values] for domain in ontology.domains]
    trained = [[at for at in own if slots[at].label not in untrained] for own in places]
    scores: list[dict[str, float]] = [{} for _ in slots]
    for ours, theirs in permutations(range(len(places)), 2):
        if places[ours] != trained[ours]:
            pairs = _pairs(similar, places[ours], trained[theirs])
            fit = _DOMAIN_FIT_WEIGHT * sum(similar[pair] for pair in pairs) / len(places[ours])
            fit += _DOMAIN_NAME_WEIGHT * domain_names[ours] @ domain_names[theirs]
            for own, other in pairs:
                if slots[own].label in untrained:
                    scores[own][slots[other].label] = similar[own, other] + fit
    return replace(ontology, slots=[replace(slot, like=_shares(own)) for slot, own in zip(slots, scores)])


def _similarities(slots: Sequence[Slot], embed: Embed) -> np.ndarray:
    """[S, S], by name and description. Slots that hold different sorts of value get 0."""
    domains, sorts = np.array([slot.domain for slot in slots]), np.array([_sort(slot) for slot in slots])
    siblings = domains[:, None] == domains
    names = [words_of(slot.name) for slot in slots]
    cosines = []
    for texts in (names, [slot.description or name for slot, name in zip(slots, names)]):
        vectors = _unit(embed(texts))
        vectors = _unit(vectors - _SHARED_PART * siblings @ vectors / siblings.sum(1, keepdims=True))
        cosines.append(vectors @ vectors.T)
    return np.mean(cosines, 0).clip(0) * (sorts[:, None] == sorts)


def _pairs(similar: np.ndarray, ours: list[int], theirs: list[int]) -> list[tuple[int, int]]:
    rows, columns = linear_sum_assignment(similar[ours][:, theirs], maximize=True)
    return [(ours[row], theirs[column]) for row, column in zip(rows, columns) if similar[ours[row], theirs[column]]]


def _shares(scores: dict[str, float]) -> dict[str, float]:
    least = max(scores.values(), default=0) + _TEMPERATURE * math.log(_LEAST_SHARE)
    kept = {label: float(score / _TEMPERATURE) for label, score in scores.items() if score >= least}
    shares = softmax(list(kept.values())) if kept else []
    return {label: round(float(share), 3) for label, share in zip(kept, shares)}


def _sort(slot: Slot) -> str:
    yes_or_no = {"true", "false"} <= slot.values.keys() or {"yes", "no"} <= slot.values.keys()
    return "open" if slot.open else "yes or no" if yes_or_no else slot.kind


def words_of(name: str) -> str:
    """``RentalCars_1`` is "Rental Cars"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_\d*", " ", name).strip()


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
