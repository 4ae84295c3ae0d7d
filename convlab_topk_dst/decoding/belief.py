"""A dialogue's belief: each slot's probabilities over values, carried from turn to turn."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Dict, List, Sequence

from ..data.dialogues import Act
from ..ontology.slots import DONTCARE, EMPTY, Ontology
from ..runtime.reading import KEEP, Reading

Belief = List[Dict[str, float]]
"""For each slot, the probability of each value's key. Its dictionaries are never changed in place.

A probability of 0 marks a value that was ruled out. It comes back only if an exchange mentions it again.
"""

ACT_THRESHOLD = 0.5
_NEGLIGIBLE = 0.005


@dataclass(frozen=True)
class Decoding:
    """How probabilities become a state. All of it is chosen on validation."""

    keep_weight: float = 1.0
    """Multiplies the probability that a slot keeps its value."""
    change_weight: float = 4.0
    """Multiplies that of a value that the user says in place of another. Labels are slow to follow such changes."""
    floor: float = 0.03
    """Events that are less likely than this, beside the likeliest, are ignored."""
    faint: float = 0.3
    """A value that the exchange does not mention, and gives less than this, rises no higher than it gives.
    Otherwise the same faint doubt would add up over a long dialogue."""
    empty_weights: dict[str, float] = field(default_factory=dict)
    """By slot, multiplies the probability of no value. Training labels that are often missing make it less than 1."""
    dontcare_weights: dict[str, float] = field(default_factory=dict)
    act_thresholds: dict[str, float] = field(default_factory=dict)
    """By ``intent/slot``, how likely an act must be, where that is not ``ACT_THRESHOLD``."""
    confidence: tuple[float, float] = (1.0, 0.0)
    """The slope and intercept that calibrate the chosen value's log-odds."""
    act_confidence: tuple[float, float] = (1.0, 0.0)

    def __post_init__(self) -> None:
        weights = [self.keep_weight, self.change_weight, *self.empty_weights.values(), *self.dontcare_weights.values()]
        shares = [self.floor, self.faint, *self.act_thresholds.values()]
        if not all(0 < weight < math.inf for weight in weights) or not all(0 <= share <= 1 for share in shares):
            raise ValueError("the decoding's weights must be above 0, and its thresholds from 0 to 1")


def certain(keys: Sequence[str]) -> Belief:
    return [{key: 1.0} for key in keys]


def ruled_out(key: str) -> dict[str, float]:
    """The mark for a value that must not creep back from earlier exchanges. Some values are never mentioned."""
    return {} if key in (EMPTY, DONTCARE, "yes", "no") else {key: 0.0}


def advance(belief: Belief, reading: Reading, ontology: Ontology, decoding: Decoding) -> Belief:
    """The belief after an exchange. Copying an empty slot, or a value that does not fit, changes nothing."""
    result = list(belief)
    for position, odds in reading.events.items():
        slot, old = ontology.slots[position], belief[position]
        odds = {**odds, KEEP: odds.get(KEEP, 0.0) * decoding.keep_weight}
        for said in reading.said & odds.keys():
            odds[said] *= decoding.change_weight ** (1 - old.get(EMPTY, 0.0) - old.get(said, 0.0))
        floor = decoding.floor * max(odds.values())
        likely = {event: own for event, own in odds.items() if own >= floor}
        whole = sum(likely.values())
        values: dict[str, float] = {}
        likely.pop(KEEP, None)
        for event, own in likely.items():
            for key, share in ({event: 1.0} if isinstance(event, str) else belief[event]).items():
                stale = key == event and old.get(key) == 0 and key not in reading.heard
                if not stale and (key == event or slot.accepts(key)):
                    values[key] = values.get(key, 0.0) + own / whole * share
        for key, chance in values.items():
            if chance < decoding.faint and key not in reading.heard:
                values[key] = max(chance - old.get(key, 0.0), 0.0)
        if any(values.values()):
            keep = max(1 - sum(values.values()), 0.0)
            for key, share in old.items():
                values[key] = values.get(key, 0.0) + keep * share
            least = _NEGLIGIBLE * max(values.values())
            total = sum(chance for chance in values.values() if chance >= least)
            result[position] = {key: 0.0 for key, share in old.items() if not share}
            result[position].update((key, chance / total) for key, chance in values.items() if chance >= least)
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


def likely_acts(reading: Reading, ontology: Ontology, decoding: Decoding) -> list[Act]:
    return [
        act
        for act, chance in zip(ontology.acts, reading.acts)
        if chance > decoding.act_thresholds.get(f"{act[0]}/{act[2]}", ACT_THRESHOLD)
    ]


def log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-3), 1 - 1e-3)
    return math.log(chance / (1 - chance))


def calibrated(chance: float, line: tuple[float, float]) -> float:
    return 0.5 + 0.5 * math.tanh((line[0] * log_odds(chance) + line[1]) / 2)
