"""The rules between the network and the state that a checkpoint may switch on, other than those on venues."""

from __future__ import annotations

from typing import Dict, NamedTuple, Sequence

from ..modeling.network import KEEP, Event
from ..ontology.slots import DONTCARE, EMPTY
from ..runtime.reading import Reading
from .settings import Decoding

Odds = Dict[Event, float]
Chances = Dict[str, float]


class Situation(NamedTuple):
    belief: Sequence[Chances]
    """Every slot's, before the exchange."""
    position: int
    reading: Reading
    decoding: Decoding

    @property
    def old(self) -> Chances:
        return self.belief[self.position]


def vacant(odds: Odds, now: Situation) -> Odds:
    """A copy from an empty slot is out of the running, and a filled slot's copy of itself keeps its value.

    The network does not see the state. This lets it say "the city, whichever slot has it" and "only if still empty".
    """
    left = {
        event: weight
        for event, weight in odds.items()
        if isinstance(event, str) or event == KEEP or now.belief[event].get(EMPTY, 0.0) < 0.5
    }
    held = left.pop(now.position, 0.0)
    return {**left, KEEP: left.get(KEEP, 0.0) + held}


def keep(odds: Odds, now: Situation) -> Odds:
    """Weigh the odds that the slot keeps its value."""
    return {**odds, KEEP: odds.get(KEEP, 0.0) * now.decoding.keep_weight}


def change(odds: Odds, now: Situation) -> Odds:
    """Favour a value that the user says in place of another. Labels are slow to follow such changes."""
    odds = dict(odds)
    for said in now.reading.said & odds.keys():
        odds[said] *= now.decoding.change_weight ** (1 - now.old.get(EMPTY, 0.0) - now.old.get(said, 0.0))
    return odds


def floor(odds: Odds, now: Situation) -> Odds:
    """Ignore events that are unlikely beside the likeliest."""
    least = now.decoding.floor * max(odds.values())
    return {event: weight for event, weight in odds.items() if weight >= least}


def empty_weights(values: Chances, label: str, decoding: Decoding) -> Chances:
    """Weigh no value, by slot. Training labels that are often missing make the weight less than 1."""
    return _weighed(values, EMPTY, decoding.empty_weights.get(label, 1.0))


def dontcare_weights(values: Chances, label: str, decoding: Decoding) -> Chances:
    """Weigh ``dontcare`` likewise."""
    return _weighed(values, DONTCARE, decoding.dontcare_weights.get(label, 1.0))


def _weighed(values: Chances, key: str, weight: float) -> Chances:
    return {**values, key: values[key] * weight} if key in values else values


ON_EVENTS = (vacant, keep, change, floor)
ON_CHOICE = (empty_weights, dontcare_weights)
