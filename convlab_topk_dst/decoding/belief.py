"""A dialogue's belief: each slot's probabilities over values, carried from turn to turn."""

from __future__ import annotations

import math
from typing import Any, Dict, List, Sequence

from ..modeling.network import KEEP
from ..ontology.slots import DONTCARE, EMPTY, Act, Ontology, Slot
from ..runtime.reading import Reading
from . import rules
from .rules import Chances, Odds, Situation
from .settings import ACT_THRESHOLD, Decoding

Belief = List[Dict[str, float]]
"""For each slot, the probability of each value's key. Its dictionaries are never changed in place.

A probability of 0 marks a value that was ruled out. It comes back only if an exchange mentions it again.
"""


def certain(keys: Sequence[str]) -> Belief:
    return [{key: 1.0} for key in keys]


def ruled_out(key: str) -> dict[str, float]:
    """The mark for a value that must not creep back from earlier exchanges. Some values are never mentioned."""
    return {} if key in (EMPTY, DONTCARE, "yes", "no") else {key: 0.0}


def advance(belief: Belief, reading: Reading, ontology: Ontology, decoding: Decoding) -> Belief:
    """The belief after an exchange."""
    result = list(belief)
    for position, odds in reading.events.items():
        now = Situation(belief, position, reading, decoding)
        odds = _apply(rules.ON_EVENTS, decoding, odds, now)
        arrived = _apply(rules.ON_ARRIVALS, decoding, _arrivals(belief, odds, ontology.slots[position], ontology), now)
        if any(arrived.values()):
            values = _normalised(_apply(rules.ON_BELIEF, decoding, _blended(now.old, arrived), now))
            marks = {key: 0.0 for key, share in now.old.items() if not share}
            result[position] = {**marks, **{key: chance for key, chance in values.items() if chance}}
    return result


def _arrivals(belief: Belief, odds: Odds, slot: Slot, ontology: Ontology) -> Chances:
    """How likely the exchange is to give the slot each value, outright or by a copy.

    To copy no value, or one that the slot cannot hold, changes nothing.
    """
    whole = sum(odds.values())
    arrived = {event: weight / whole for event, weight in odds.items() if isinstance(event, str)}
    for source, weight in odds.items():
        if isinstance(source, str) or source == KEEP:
            continue
        for key, chance in belief[source].items():
            if key and ontology.typed:
                # A value that one slot lists may be free text to another, so it is copied by its spelling.
                key = ontology.key(ontology.slots[source].spell(key), slot)
            if slot.takes(key):
                arrived[key] = arrived.get(key, 0.0) + chance * weight / whole
    return arrived


def _blended(old: Chances, arrived: Chances) -> Chances:
    """With the probability that nothing arrived, a slot stays as it was."""
    staying = max(1 - sum(arrived.values()), 0.0)
    return {key: arrived.get(key, 0.0) + staying * old.get(key, 0.0) for key in {**arrived, **old}}


def _apply(stage: Sequence[Any], decoding: Decoding, subject: Any, *context: Any) -> Any:
    for rule in stage:
        if rule.__name__ in decoding.rules:
            subject = rule(subject, *context)
    return subject


def _normalised(values: Chances) -> Chances:
    total = sum(values.values())
    return {key: chance / total for key, chance in values.items()}


def weigh(values: Chances, label: str, decoding: Decoding) -> Chances:
    """One slot's probabilities, corrected for the training labels' bias."""
    return _normalised(_apply(rules.ON_CHOICE, decoding, values, label, decoding))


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
