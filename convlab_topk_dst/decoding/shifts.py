"""Do the sum for a shift: the network chooses the amount, its direction and the slot that it starts from."""

from __future__ import annotations

import math
from typing import Sequence

from ..modeling.network import KEEP, Event
from ..ontology.shifts import shifted_key
from ..ontology.slots import Ontology
from ..runtime.reading import Reading
from ..text.types import is_relative


def with_shifts(reading: Reading, before: Sequence[str], ontology: Ontology) -> Reading:
    """With values in place of shifts. One that has nothing to move, or that an earlier exchange had, keeps the slot."""
    events, heard = dict(reading.events), set(reading.heard)
    for position, logits in reading.sources.items():
        odds: dict[Event, float] = {}
        for event, share in reading.events.get(position, {}).items():
            outcomes: dict[Event, float] = {event: 1.0}
            if isinstance(event, str) and is_relative(event):
                values = _values(event, position, logits, before, ontology) if event in reading.heard else {}
                outcomes = dict(values.items()) if values else {KEEP: 1.0}
                heard.update(values)
            for outcome, chance in outcomes.items():
                odds[outcome] = odds.get(outcome, 0.0) + share * chance
        events[position] = odds
    return reading._replace(events=events, heard=frozenset(heard), sources={})


def _values(
    shift: str, position: int, logits: dict[int, float], before: Sequence[str], ontology: Ontology
) -> dict[str, float]:
    """The probability of each value, by a softmax over the sources that give one."""
    sources = (source for source in logits if source < len(ontology.slots))
    keys = {source: shifted_key(shift, position, source, before, ontology) for source in sources}
    usable = {source: key for source, key in keys.items() if key}
    largest = max((logits[source] for source in usable), default=0.0)
    weights = {source: math.exp(logits[source] - largest) for source in usable}
    values: dict[str, float] = {}
    for source, key in usable.items():
        values[key] = values.get(key, 0.0) + weights[source] / sum(weights.values())
    return values
