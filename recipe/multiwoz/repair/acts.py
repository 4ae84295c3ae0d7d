"""Add the acts that the labels pass over."""

from __future__ import annotations

import re

from convlab_topk_dst.data.dialogues import Act, Dialogue
from convlab_topk_dst.ontology.slots import Ontology
from convlab_topk_dst.text.v1 import words

from .topics import topics

_QUESTIONS = {"how long": ("duration",), "how much": ("price", "entrance fee")}


def add_acts(dialogue: Dialogue, labels: list[list[str]], ontology: Ontology) -> list[frozenset[Act] | None]:
    """MultiWOZ labels a request that names its slot, but hardly ever "how long" or "how much", nor a "goodbye"."""
    repaired = []
    for exchange, acts, domain in zip(dialogue.exchanges, dialogue.acts, topics(labels, ontology)):
        text = " ".join(words(exchange.user))
        asked = {
            ("request", domain, slot) for question, slots in _QUESTIONS.items() if question in text for slot in slots
        }
        asked.update(act for act in ontology.acts if act[0] == "bye" and re.search(r"\b(?:good)?bye\b", text))
        repaired.append(acts if acts is None else acts | (asked & set(ontology.acts)))
    return repaired
