"""A dialogue's belief: each slot's probabilities over values, carried from turn to turn."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Dict, List, Sequence, Union

from .data.ontology import DONTCARE, EMPTY, Ontology

Belief = List[Dict[str, float]]
"""For each slot, the probability of each value's key. Its dictionaries are never changed in place."""

KEEP = -1
Events = Dict[int, Dict[Union[int, str], float]]
"""By slot, the odds of what one exchange does to it: ``KEEP``, copy the slot at a position, or
take the value with a key. A slot that is left out keeps its value."""

_NEGLIGIBLE = 0.005


@dataclass(frozen=True)
class Decoding:
    """How probabilities become a state. All of it is chosen on validation."""

    keep_weight: float = 1.0
    """Multiplies the probability that a slot keeps its value."""
    floor: float = 0.03
    """Less likely events are ignored, so that they cannot add up in a long dialogue."""
    empty_weights: dict[str, float] = field(default_factory=dict)
    """By slot, multiplies the probability of no value. Training labels that are often missing make it less than 1."""
    dontcare_weights: dict[str, float] = field(default_factory=dict)
    act_threshold: float = 0.5
    confidence: tuple[float, float] = (1.0, 0.0)
    """The slope and intercept that calibrate the chosen value's log-odds."""
    act_confidence: tuple[float, float] = (1.0, 0.0)


def certain(keys: Sequence[str]) -> Belief:
    return [{key: 1.0} for key in keys]


def advance(belief: Belief, events: Events, ontology: Ontology, decoding: Decoding) -> Belief:
    """The belief after an exchange. Copying an empty slot, or a value that does not fit, changes nothing."""
    result = list(belief)
    for position, chances in events.items():
        slot = ontology.slots[position]
        keep = chances.get(KEEP, 0.0) * decoding.keep_weight
        likely = {event: chance for event, chance in chances.items() if event != KEEP}
        floor = decoding.floor * max(keep, *likely.values(), 0.0)
        values: dict[str, float] = {}
        for event, chance in likely.items():
            if chance < floor:
                continue
            for key, share in ({event: 1.0} if isinstance(event, str) else belief[event]).items():
                if isinstance(event, str) or slot.accepts(key):
                    values[key] = values.get(key, 0.0) + chance * share
                else:
                    keep += chance * share
        if values:
            for key, share in belief[position].items():
                values[key] = values.get(key, 0.0) + keep * share
            least = _NEGLIGIBLE * max(values.values())
            total = sum(chance for chance in values.values() if chance >= least)
            result[position] = {key: chance / total for key, chance in values.items() if chance >= least}
    return result


def weigh(values: dict[str, float], label: str, decoding: Decoding) -> dict[str, float]:
    """One slot's probabilities, corrected for the training labels' bias."""
    weights = {EMPTY: decoding.empty_weights.get(label, 1.0), DONTCARE: decoding.dontcare_weights.get(label, 1.0)}
    weighted = {key: chance * weights.get(key, 1.0) for key, chance in values.items()}
    total = sum(weighted.values())
    return {key: chance / total for key, chance in weighted.items()}


def choose(belief: Belief, ontology: Ontology, decoding: Decoding) -> tuple[list[str], list[float]]:
    """Each slot's value, and its probability before calibration."""
    keys, chances = [], []
    for label, values in zip(ontology.index, belief):
        if len(values) > 1:
            values = weigh(values, label, decoding)
        key = max(values, key=values.__getitem__)
        keys.append(key)
        chances.append(values[key])
    return keys, chances


def log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-3), 1 - 1e-3)
    return math.log(chance / (1 - chance))


def calibrated(chance: float, line: tuple[float, float]) -> float:
    return 0.5 + 0.5 * math.tanh((line[0] * log_odds(chance) + line[1]) / 2)
