"""A step after tracking: a version's own belief, carried beside the tracker's from turn to turn."""

from __future__ import annotations

from typing import Any, Dict, Sequence

from ...data.dialogues import Exchange
from ...ontology.slots import EMPTY, Ontology
from ..decoder import Decoder, Prediction
from ..venues import Venues
from .head import Head
from .questions import Arrival, TrackedExchange

Traces = Dict[str, Dict[str, Any]]
"""By slot, what conventions carry from turn to turn, as plain JSON. Never changed in place."""

_NEGLIGIBLE = 0.02


class Convention:
    """The head gives P(label now | label before, exchange), and the label before is summed out.

    Without a head, the tracker's predictions stand.
    """

    def __init__(self, ontology: Ontology, decoder: Decoder, head: Head | None) -> None:
        self._ontology, self._decoder, self._head, self._venues = ontology, decoder, head, Venues(ontology)

    def follow(self, exchanges: Sequence[Exchange], turns: Sequence[Prediction]) -> list[Prediction]:
        """The tracker's predictions for one dialogue, under the conventions."""
        results: list[Prediction] = []
        traces: Traces = {}
        for exchange, before, after in zip(exchanges, [self._decoder.start(), *turns], turns):
            traces = self.advance(traces, exchange, before, after)
            results.append(self.applied(after, traces))
        return results

    def advance(self, traces: Traces, exchange: Exchange, before: Prediction, after: Prediction) -> Traces:
        """The traces after an exchange, given the tracker's predictions on either side of it."""
        if not self._head:
            return {}
        labels = self._ontology.index
        arrivals = {at: Arrival(*traces[label]["arrival"]) for label, at in labels.items() if label in traces}
        scene = TrackedExchange(self._ontology, self._venues, exchange, before, after, arrivals)
        words, result = self._head.embed(scene.words()), {}
        for label, at in labels.items():
            if label not in traces and at not in after.reading.events and before.keys[at] == after.keys[at] == EMPTY:
                continue
            chances: dict[str, float] = {}
            for held, share in (traces[label]["chances"] if label in traces else {before.keys[at]: 1.0}).items():
                question, answers = scene.ask(at, held), {held: 1.0}
                if question:
                    context, options = words + self._head.embed(question.context), question.options
                    answers = dict(zip(options, self._head.chances(context, list(options.values()))))
                for key, chance in answers.items():
                    chances[key] = chances.get(key, 0.0) + share * chance
            chances = _pruned(chances)
            if at in scene.arrivals or chances.keys() != {EMPTY}:
                result[label] = {"chances": chances, "arrival": list(scene.arrivals.get(at, Arrival()))}
        return result

    def applied(self, tracked: Prediction, traces: Traces) -> Prediction:
        """A slot that has no trace holds the tracker's value."""
        if not (self._head and traces):
            return tracked
        keys, chances, shares = list(tracked.keys), list(tracked.chances), list(tracked.shares)
        for label, at in self._ontology.index.items():
            if label in traces:
                shares[at] = traces[label]["chances"]
                keys[at], chances[at] = max(shares[at].items(), key=lambda pair: pair[1])
        return tracked._replace(keys=keys, chances=chances, shares=shares)


def _pruned(chances: dict[str, float]) -> dict[str, float]:
    least = _NEGLIGIBLE * max(chances.values())
    kept = {key: chance for key, chance in chances.items() if chance >= least}
    return {key: chance / sum(kept.values()) for key, chance in kept.items()}
