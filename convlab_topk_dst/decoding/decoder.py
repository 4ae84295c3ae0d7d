"""Readings in, states out."""

from __future__ import annotations

from typing import Any, Dict, Iterable, NamedTuple

from ..modeling.network import KEEP, Event
from ..ontology.relative import is_relative, resolve
from ..ontology.slots import EMPTY, Ontology
from ..runtime.reading import Reading
from .belief import Belief, advance, certain, choose
from .lists import with_lists
from .rules import silence
from .settings import Decoding
from .shifts import with_shifts
from .venues import Venues

Traces = Dict[str, Dict[str, Any]]
"""By slot, what another version's conventions carry from turn to turn, as plain JSON. Never changed in place."""


class Prediction(NamedTuple):
    """The outcome of one exchange."""

    keys: list[str]
    chances: list[float]
    """Before calibration."""
    belief: Belief
    reading: Reading
    traces: Traces = {}
    """Under conventions, ``keys`` and ``chances`` come from these, while ``belief`` stays the tracker's own."""


class Decoder:
    def __init__(self, ontology: Ontology, decoding: Decoding) -> None:
        self._ontology, self._decoding, self._venues = ontology, decoding, Venues(ontology)

    def start(self) -> Prediction:
        return self.standing(certain([EMPTY] * len(self._ontology.slots)))

    def follow(self, readings: Iterable[Reading]) -> list[Prediction]:
        """The outcomes of one dialogue's exchanges."""
        results = [self.start()]
        for reading in readings:
            results.append(self.conclude(results[-1], reading))
        return results[1:]

    def conclude(self, before: Prediction, reading: Reading) -> Prediction:
        if "silence" in self._decoding.rules:
            reading = silence(reading)
        if not reading.events:
            return before._replace(reading=reading)
        if self._ontology.typed:
            reading = with_lists(with_shifts(reading, before.keys, self._ontology), before.keys, self._ontology)
        else:
            reading = self._resolved(reading, before.keys)
        after = self.standing(advance(before.belief, reading, self._ontology, self._decoding), reading)
        if "lapse" not in self._decoding.rules:
            return after
        belief = self._venues.lapse(after.belief, before.keys, after.keys, reading.said)
        return after if belief is after.belief else self.standing(belief, reading)

    def _resolved(self, reading: Reading, before: list[str]) -> Reading:
        """With a number for each relative key. One that means none, or that an earlier exchange had, keeps the slot."""
        events, numbers = {}, set()
        for position, odds in reading.events.items():
            resolved: dict[Event, float] = {}
            for event, share in odds.items():
                if isinstance(event, str) and is_relative(event):
                    number = resolve(event, position, before, self._ontology) if event in reading.said else None
                    numbers.update([number] if number else [])
                    event = number or KEEP
                resolved[event] = resolved.get(event, 0.0) + share
            events[position] = resolved
        return reading._replace(events=events, said=reading.said | numbers, heard=reading.heard | numbers)

    def standing(self, belief: Belief, reading: Reading | None = None) -> Prediction:
        """The state that a belief stands for."""
        keys, chances = choose(belief, self._ontology, self._decoding)
        if "relax" in self._decoding.rules:
            self._venues.relax(keys, chances)
        return Prediction(keys, chances, belief, reading or Reading({}, [0.0] * len(self._ontology.acts)))
