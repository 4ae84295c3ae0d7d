"""ConvLab's ``[intent, domain, slot, value]`` acts, where they stand in place of words."""

from __future__ import annotations

import re
from typing import Any, List

from ..ontology.slots import Ontology

Acts = List[List[str]]


def are_acts(content: Any) -> bool:
    return isinstance(content, (list, tuple)) and all(isinstance(act, (list, tuple)) for act in content)


def well_formed(acts: Any, ontology: Ontology | None = None) -> Acts:
    """The acts that have four parts, as text. Names are spelled as the ontology spells them, or else in lower case."""
    listed = [act for act in acts if isinstance(act, (list, tuple))] if isinstance(acts, (list, tuple)) else []
    rows = [[*(str(part).lower() for part in act[:3]), str(act[3])] for act in listed if len(act) == 4]
    if not rows or ontology is None:
        return rows
    domains, slots = ontology.names_by_lower_case
    return [
        [intent, domains.get(domain, domain), slots.get((domain, slot), slot), value]
        for intent, domain, slot, value in rows
    ]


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
