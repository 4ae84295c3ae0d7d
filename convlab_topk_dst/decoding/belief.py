"""A dialogue's belief: each slot's probabilities over values, carried from turn to turn."""

from __future__ import annotations

import math
from collections import defaultdict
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

_NEGLIGIBLE = 0.005
"""A value that is less likely than this, beside the likeliest, is forgotten. So a cached state stays small."""


def certain(keys: Sequence[str]) -> Belief:
    return [{key: 1.0} for key in keys]


def ruled_out(key: str) -> dict[str, float]:
    """The mark for a value that must not creep back from earlier exchanges. Some values are never mentioned."""
    return {} if key in (EMPTY, DONTCARE, "yes", "no") else {key: 0.0}


def advance(belief: Belief, reading: Reading, ontology: Ontology, decoding: Decoding) -> Belief:
    """The belief after an exchange."""
    result = list(belief)
    for position, odds in reading.events.items():
        old = belief[position]
        odds = _apply(rules.ON_EVENTS, decoding, odds, Situation(belief, position, reading, decoding))
        odds = _without_ruled_out(odds, old, reading)
        arrived = _arrivals(belief, odds, ontology.slots[position], ontology)
        for key in arrived.keys() - reading.heard:
            # Else the same doubt about a value that nobody mentions would add up over a long dialogue.
            if arrived[key] < decoding.faint:
                arrived[key] = max(arrived[key] - old.get(key, 0.0), 0.0)
        if any(arrived.values()):
            result[position] = _blended(old, arrived)
    return result


def _without_ruled_out(odds: Odds, old: Chances, reading: Reading) -> Odds:
    stale = [key for key, share in old.items() if not share and key in odds and key not in reading.heard]
    kept = {event: weight for event, weight in odds.items() if event not in stale}
    return {**kept, KEEP: odds.get(KEEP, 0.0) + sum(odds[key] for key in stale)}


def _arrivals(belief: Belief, odds: Odds, slot: Slot, ontology: Ontology) -> Chances:
    """How likely the exchange is to give the slot each value, outright or by a copy.

    To copy no value, or one that the slot cannot hold, changes nothing.
    """
    whole = sum(odds.values())
    arrived = {event: weight / whole for event, weight in odds.items() if isinstance(event, str)}
    for copied, weight in _copies(belief, odds, ontology).items():
        key = ontology.key(copied, slot) if copied and ontology.typed else copied
        if slot.takes(key):
            arrived[key] = arrived.get(key, 0.0) + weight / whole
    return arrived


def _copies(belief: Belief, odds: Odds, ontology: Ontology) -> dict[str, float]:
    """The odds of copying each value, from whichever slots hold it.

    In a typed ontology a value that one slot lists may be free text to another, so it goes by its spelling.
    """
    copies: dict[str, float] = defaultdict(float)
    for source, weight in odds.items():
        if not isinstance(source, str) and source != KEEP:
            for key, chance in belief[source].items():
                copies[ontology.slots[source].spell(key) if key and ontology.typed else key] += chance * weight
    return copies


def _blended(old: Chances, arrived: Chances) -> Chances:
    """With the probability that nothing arrived, a slot stays as it was."""
    staying = max(1 - sum(arrived.values()), 0.0)
    values = {key: arrived.get(key, 0.0) + staying * old.get(key, 0.0) for key in {**arrived, **old}}
    least = _NEGLIGIBLE * max(values.values())
    marks = {key: 0.0 for key, share in old.items() if not share}
    return {**marks, **_normalised({key: chance for key, chance in values.items() if chance >= least})}


def _apply(stage: Sequence[Any], decoding: Decoding, subject: Any, *context: Any) -> Any:
    for rule in stage:
        if rule.__name__ in decoding.rules:
            subject = rule(subject, *context)
    return subject


def _normalised(values: Chances) -> Chances:
    total = sum(values.values())
    return {key: chance / total for key, chance in values.items()}


def choose(belief: Belief, ontology: Ontology, decoding: Decoding) -> tuple[list[str], list[float], Belief]:
    """Each slot's value, its probability before calibration, and all of the slot's, corrected for the labels' bias."""
    shares = [
        _normalised(_apply(rules.ON_CHOICE, decoding, values, label, decoding)) if len(values) > 1 else values
        for label, values in zip(ontology.index, belief)
    ]
    keys = [max(values, key=values.__getitem__) if len(values) > 1 else next(iter(values)) for values in shares]
    return keys, [values[key] for values, key in zip(shares, keys)], shares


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
