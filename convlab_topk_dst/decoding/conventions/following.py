"""A version's own belief, carried beside the tracker's from turn to turn."""

from __future__ import annotations

from typing import Sequence

from ...data.dialogues import Exchange
from ...ontology.slots import EMPTY, Ontology
from ..decoder import Decoder, Prediction, Traces
from ..venues import Venues
from .head import Head
from .questions import Arrival, TrackedExchange

_NEGLIGIBLE = 0.02


class Convention:
    """The head gives P(label now | label before, exchange), and the label before is summed out."""

    def __init__(self, ontology: Ontology, decoder: Decoder, head: Head) -> None:
        self._ontology, self._decoder, self._head, self._venues = ontology, decoder, head, Venues(ontology)

    def follow(self, exchanges: Sequence[Exchange], turns: Sequence[Prediction]) -> list[Prediction]:
        """The tracker's own predictions for one dialogue, under the conventions."""
        results: list[Prediction] = []
        for exchange, before, after in zip(exchanges, [self._decoder.start(), *turns], turns):
            results.append(self.conclude(exchange, before, after, results[-1].traces if results else {}))
        return results

    def conclude(self, exchange: Exchange, before: Prediction, after: Prediction, traces: Traces) -> Prediction:
        """``before`` and ``after`` are the tracker's own, and ``traces`` what the last exchange left."""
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
        return self.standing(after, result)

    def standing(self, tracked: Prediction, traces: Traces) -> Prediction:
        """A slot that has no trace holds the tracker's own value."""
        keys, chances = list(tracked.keys), list(tracked.chances)
        for label, at in self._ontology.index.items():
            if label in traces:
                keys[at], chances[at] = max(traces[label]["chances"].items(), key=lambda pair: pair[1])
        return tracked._replace(keys=keys, chances=chances, traces=traces)


def _pruned(chances: dict[str, float]) -> dict[str, float]:
    least = _NEGLIGIBLE * max(chances.values())
    kept = {key: chance for key, chance in chances.items() if chance >= least}
    return {key: chance / sum(kept.values()) for key, chance in kept.items()}
