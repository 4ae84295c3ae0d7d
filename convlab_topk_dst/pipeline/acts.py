"""ConvLab's ``[intent, domain, slot, value]`` acts: the user's from a prediction, and the system's as words."""

from __future__ import annotations

from typing import Any, List, Sequence

from ..decoding.belief import Reading, likely_acts
from ..ontology.slots import EMPTY
from ..tracking.tracker import Prediction, Tracker

Acts = List[List[str]]
_SAID_AGAIN = 0.25


def user_acts(tracker: Tracker, before: Sequence[str], prediction: Prediction) -> Acts:
    """Informs for the values that differ from ``before`` or are said again, then the acts that the head finds."""
    ontology = tracker.ontology
    acts = [
        ["inform", slot.domain, slot.name, slot.spell(key, database=True)]
        for position, (slot, old, key) in enumerate(zip(ontology.slots, before, prediction.keys))
        if key != EMPTY and (key != old or _said_again(prediction.reading, position, key))
    ]
    informed = {domain for _, domain, _, _ in acts}
    for intent, domain, slot in likely_acts(prediction.reading, ontology, tracker.checkpoint.decoding):
        if not (intent == "inform" and domain in informed):
            acts.append([intent, domain, slot, ""])
    return acts


def _said_again(reading: Reading, position: int, key: str) -> bool:
    """The user mentions the value, and the model would have given it to this slot."""
    odds = reading.events.get(position, {})
    return key in reading.said and odds.get(key, 0.0) > _SAID_AGAIN * sum(odds.values())


def well_formed(acts: Any) -> Acts:
    """The acts that have four parts, as text, with all but the value in lower case."""
    rows = [act for act in acts if isinstance(act, (list, tuple))] if isinstance(acts, (list, tuple)) else []
    return [[*(str(part).lower() for part in act[:3]), str(act[3])] for act in rows if len(act) == 4]


def describe_acts(acts: Any) -> str:
    """Plain sentences for the acts of a system that has no NLG, so that "that one" has something to refer to."""
    sentences = []
    for intent, domain, slot, value in well_formed(acts):
        slot = "" if slot == "none" else slot.replace("book ", "")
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
