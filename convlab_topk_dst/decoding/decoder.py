"""Readings in, states out."""

from __future__ import annotations

from typing import Iterable, NamedTuple

from ..ontology.slots import EMPTY, Ontology
from ..runtime.reading import Reading
from .belief import Belief, advance, certain, choose
from .lists import with_lists
from .settings import Decoding
from .shifts import with_shifts
from .venues import Venues


class Prediction(NamedTuple):
    """The outcome of one exchange."""

    keys: list[str]
    chances: list[float]
    """Before calibration."""
    shares: Belief
    """Each slot's probabilities, from which its key was chosen."""
    belief: Belief
    """What the next exchange starts from."""
    reading: Reading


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
        if reading.silent:
            reading = reading._replace(events={}, acts=[0.0] * len(reading.acts))
        if not reading.events:
            return before._replace(reading=reading)
        reading = self._resolved(reading, before.keys)
        after = self.standing(advance(before.belief, reading, self._ontology, self._decoding), reading)
        if "lapse" not in self._decoding.rules:
            return after
        belief = self._venues.lapse(after.belief, before.keys, after.keys, reading.said)
        return after if belief is after.belief else self.standing(belief, reading)

    def _resolved(self, reading: Reading, before: list[str]) -> Reading:
        """With values in place of shifts and of a list's items."""
        return with_lists(with_shifts(reading, before, self._ontology), before, self._ontology)

    def standing(self, belief: Belief, reading: Reading | None = None) -> Prediction:
        """The state that a belief stands for."""
        keys, chances, shares = choose(belief, self._ontology, self._decoding)
        if "relax" in self._decoding.rules:
            self._venues.relax(keys, chances)
        return Prediction(keys, chances, shares, belief, reading or Reading({}, [0.0] * len(self._ontology.acts)))
