"""The user's acts, from a prediction."""

from __future__ import annotations

from typing import Any, Sequence

from ..data.acts import Acts, well_formed
from ..decoding.belief import Reading, likely_acts
from ..decoding.decoder import Prediction
from ..ontology.slots import EMPTY, Ontology
from ..tracking.tracker import Tracker
from .memory import Requests

_SAID_AGAIN = 0.25


def user_acts(tracker: Tracker, before: Sequence[str], prediction: Prediction) -> Acts:
    """Informs for the values that differ from ``before`` or are said again, then the acts that the head finds.

    Taking a wish back is a bare inform, on which a policy searches again. Giving up a whole domain is no act.
    """
    ontology = tracker.ontology
    acts = [
        ["inform", slot.domain, slot.name, slot.spell(key, database=True)]
        for position, (slot, old, key) in enumerate(zip(ontology.slots, before, prediction.keys))
        if key != EMPTY and (key != old or _said_again(prediction.reading, position, before, ontology.holds))
    ]
    informed = {domain for _, domain, _, _ in acts}
    filled = {slot.domain for slot, key in zip(ontology.slots, prediction.keys) if key != EMPTY}
    cleared = [slot.domain for slot, old, key in zip(ontology.slots, before, prediction.keys) if old != key == EMPTY]
    found = likely_acts(prediction.reading, ontology, tracker.checkpoint.decoding)
    for intent, domain, slot in dict.fromkeys([*found, *(("inform", domain, "") for domain in cleared)]):
        if intent != "inform" or not (domain in informed or (domain in cleared and domain not in filled)):
            acts.append([intent, domain, slot, ""])
    return acts


def _said_again(reading: Reading, position: int, before: Sequence[str], holds: bool) -> bool:
    """The user mentions the slot's value, and the model would have given it to this slot if it had been empty."""
    if before[position] not in reading.said:
        return False
    odds = reading.events.get(position, {})
    void = {position, *(at for at, key in enumerate(before) if key == EMPTY)} if holds else set()
    return odds.get(before[position], 0.0) > _SAID_AGAIN * sum(odds[event] for event in odds.keys() - void)


def with_requests(requests: Requests, acts: Any, ontology: Ontology) -> Requests:
    result = {domain: dict(slots) for domain, slots in requests.items()}
    for intent, domain, slot, _ in well_formed(acts, ontology):
        if intent == "request":
            result.setdefault(domain, {})[slot] = 0
    return result
