"""ConvLab's ``[intent, domain, slot, value]`` acts: the user's from a prediction, and the system's as words."""

from __future__ import annotations

import re
from typing import Any, List, Sequence

from ..decoding.belief import Reading, likely_acts
from ..ontology.slots import EMPTY, Ontology
from ..tracking.tracker import Prediction, Tracker

Acts = List[List[str]]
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
    return odds.get(before[position], 0.0) > _SAID_AGAIN * sum(own for event, own in odds.items() if event not in void)


def well_formed(acts: Any, ontology: Ontology | None = None) -> Acts:
    """The acts that have four parts, as text. Names are spelled as the ontology spells them, or else in lower case."""
    listed = [act for act in acts if isinstance(act, (list, tuple))] if isinstance(acts, (list, tuple)) else []
    rows = [[*(str(part).lower() for part in act[:3]), str(act[3])] for act in listed if len(act) == 4]
    if not rows or ontology is None:
        return rows
    pairs = [*(act[1:] for act in ontology.acts), *((slot.domain, slot.name) for slot in ontology.slots)]
    domains = {domain.lower(): domain for domain, _ in pairs}
    slots = {(domain.lower(), slot.lower()): slot for domain, slot in pairs}
    return [[intent, domains.get(own, own), slots.get((own, slot), slot), value] for intent, own, slot, value in rows]


def describe_acts(acts: Any) -> str:
    """Plain sentences for the acts of a system that has no NLG, so that "that one" has something to refer to."""
    sentences = []
    for intent, domain, slot, value in well_formed(acts):
        domain = re.sub(r"_\d+$", "", domain).replace("_", " ")  # SGD numbers its services, as in Restaurants_1.
        slot = "" if slot == "none" else slot.replace("book ", "").replace("_", " ")
        if intent == "request" and slot:
            sentences.append(f"What {slot} would you like for the {domain}?")
        elif intent in ("nooffer", "nobook"):
            sentences.append(f"Sorry, there is no such {domain} available.")
        elif intent in ("book", "offerbooked"):
            sentences.append(f"I have booked the {domain}.")
        elif intent == "reqmore":
            sentences.append("Can I help with anything else?")
        elif slot == "name" and value:
            sentences.append(f"I recommend {value}.")
        elif slot and value not in ("", "none"):
            sentences.append(f"The {slot} of the {domain} is {value}.")
    return " ".join(dict.fromkeys(sentences))
