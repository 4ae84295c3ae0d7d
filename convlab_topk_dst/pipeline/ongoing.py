"""A dialogue that is going on: its memory, moved on by turns and by the values that a caller writes."""

from __future__ import annotations

from dataclasses import replace
from typing import Mapping, Sequence

from ..data.history import Exchange, HistoryTurn
from ..decoding.belief import ruled_out
from ..decoding.conventions.following import Traces
from ..decoding.decoder import Prediction
from ..ontology.slots import EMPTY
from ..tracking.pieces import joined, split
from ..tracking.tracker import Tracker
from .acts import user_acts, with_requests
from .changes import ExchangeMark
from .memory import Memory
from .values import informed_values

_NO_VALUE = {EMPTY: 1.0}


class OngoingDialogue:
    def __init__(self, tracker: Tracker, domains: Sequence[str] | None, memory: Memory) -> None:
        self._tracker, self._ontology, self._domains = tracker, tracker.ontology, tracker.ontology.scope(domains)
        self.memory = memory
        self._tracked = tracker.decoder.standing([memory.belief.get(label) or _NO_VALUE for label in self._labels])
        """Before the conventions."""

    @property
    def prediction(self) -> Prediction:
        return self._tracker.convention.applied(self._tracked, self.memory.traces)

    @property
    def _labels(self) -> Mapping[str, int]:
        return self._ontology.index

    def write(self, edits: Mapping[str, str]) -> None:
        if edits:
            self._overwrite(edits)
            self._settle({**self.memory.written, **edits})

    def hear(self, turn: HistoryTurn) -> None:
        self.memory = self.memory.recorded(ExchangeMark.of(turn))
        self._overwrite({} if turn.exchange.user else informed_values(self._ontology, turn.acts))
        before = self.prediction.keys
        after = joined([self._step(piece) for piece in split(turn.exchange, self._tracker.engine.featurizer)])
        self._tracked = self._tracked._replace(reading=after.reading)
        acts = user_acts(self._tracker, before, after)
        requests = with_requests(self.memory.requests, acts if turn.acts is None else turn.acts, self._ontology)
        self.memory = replace(self.memory, acts=acts, requests=requests)
        self._settle(self.memory.written)

    def _step(self, exchange: Exchange) -> Prediction:
        tracker, memory, before = self._tracker, self.memory, self._tracked
        exchanges = [*memory.exchanges, list(exchange)]
        context = list(map(Exchange._make, exchanges[-tracker.checkpoint.model.horizon - 1 :]))
        self._tracked = after = tracker.follower.step(context, before, self._domains)
        # Conventions have no say in a caller's value for as long as the tracker holds it.
        standing = [label for label, key in memory.written.items() if self._holds(after, label, key)]
        traces = _without(tracker.convention.advance(memory.traces, exchange, before, after), standing)
        self.memory = replace(memory, exchanges=exchanges, heard=memory.heard + 1, traces=traces)
        return self.prediction

    def _overwrite(self, edits: Mapping[str, str]) -> None:
        if edits:
            belief, keys = list(self._tracked.belief), self.prediction.keys
            for label, key in edits.items():
                belief[self._labels[label]] = {**ruled_out(keys[self._labels[label]]), key: 1.0}
            self._tracked = self._tracker.decoder.standing(belief)
            self.memory = replace(self.memory, traces=_without(self.memory.traces, list(edits)))

    def _settle(self, written: Mapping[str, str]) -> None:
        """Store the belief, and those of the caller's values that still stand."""
        belief = {label: chances for label, chances in zip(self._labels, self._tracked.belief) if chances != _NO_VALUE}
        standing = {label: key for label, key in written.items() if self._holds(self.prediction, label, key)}
        self.memory = replace(self.memory, belief=belief, written=standing)

    def _holds(self, prediction: Prediction, label: str, key: str) -> bool:
        return label in self._labels and prediction.keys[self._labels[label]] == key


def _without(traces: Traces, labels: Sequence[str]) -> Traces:
    return {label: trace for label, trace in traces.items() if label not in labels}
