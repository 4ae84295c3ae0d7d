"""Repair labels that come late, that disagree on what the user declined, or that pass over an act."""

from __future__ import annotations

import re
from typing import Sequence

from ..data.dialogues import Act, Dialogue, Exchange
from ..data.ontology import Ontology
from ..data.text import words
from ..inputs import Turn

_MOST_TURNS_LATE = 3
_DECLINED = (
    r"\b(?:(?:dont|doesnt|wont|not|no) (?:really |necessarily |actually )?(?:need|needs|require|have to)|without)"
    r"(?: (?:to|for|it|have|has|include|offer|provide|any|free|the|access)\b)* (?:\w+ (?:or|nor) (?:free )?)?"
)
_QUESTIONS = {"how long": ("duration",), "how much": ("price", "entrance fee")}
_ALSO_CALLED = {"internet": "internet|wifi|wi fi"}


def add_acts(dialogue: Dialogue, labels: list[list[str]], ontology: Ontology) -> list[frozenset[Act] | None]:
    """MultiWOZ labels a request that names its slot, but hardly ever "how long" or "how much", nor a "goodbye".

    Such a question is taken to be about the domain whose state changed last.
    """
    repaired, domain = [], ""
    for exchange, acts, before, after in zip(dialogue.exchanges, dialogue.acts, [labels[0], *labels], labels):
        changed = [
            slot.domain for slot, old, new in zip(ontology.slots, before, after) if new and (new != old or not domain)
        ]
        domain = domain if domain in changed or not changed else changed[0]
        text = " ".join(words(exchange.user))
        asked = {
            ("request", domain, slot) for question, slots in _QUESTIONS.items() if question in text for slot in slots
        }
        asked.update(act for act in ontology.acts if act[0] == "bye" and re.search(r"\b(?:good)?bye\b", text))
        repaired.append(acts if acts is None else acts | (asked & set(ontology.acts)))
    return repaired


def negate_declined(exchanges: Sequence[Exchange], labels: list[list[str]], ontology: Ontology) -> list[list[str]]:
    """After "I don't need parking", a yes-or-no slot is ``no`` until it is spoken of again.

    That is MultiWOZ's commonest label for it. The rest are ``dontcare``, empty or ``yes``.
    """
    repaired = [list(keys) for keys in labels]
    texts = [" ".join(words(exchange.user)) for exchange in exchanges]
    for position, slot in enumerate(ontology.slots):
        if not {"yes", "no"} <= slot.values.keys():
            continue
        name = rf"\b(?:{_ALSO_CALLED.get(slot.name, re.escape(slot.name))})\b"
        declined = False
        for text, keys in zip(texts, repaired):
            if re.search(name, text):
                declined = bool(re.search(_DECLINED + name, text))
            if declined:
                keys[position] = "no"
    return repaired


def move_late_labels(turns: Sequence[Turn], labels: list[list[str]]) -> list[list[str]]:
    """Start each value at the turn in which it is said, unless another slot took that mention.

    The system's offer counts only for a label whose own exchange does not mention it at all.
    """
    said = [turn.said() for turn in turns]
    heard = [turn.heard() for turn in turns]
    before = [[""] * len(labels[0]), *labels]
    repaired = [list(keys) for keys in labels]
    for at, keys in enumerate(labels):
        for slot, key in enumerate(keys):
            if not key or key == before[at][slot] or key in said[at]:
                continue
            for back in range(at - 1, max(at - _MOST_TURNS_LATE, 0) - 1, -1):
                if key in labels[back]:
                    break
                if key in said[back] or (key in heard[back] and key not in heard[at] and back == at - 1):
                    for between in range(back, at):
                        repaired[between][slot] = key
                    break
                if labels[back][slot] != before[back][slot]:
                    break
    return repaired
