"""Repair labels that crowd workers entered late, or that disagree on what the user declined."""

from __future__ import annotations

import re
from typing import Sequence

from ..data.dialogues import Exchange
from ..data.mentions import Form
from ..data.ontology import Ontology
from ..data.text import words
from ..inputs import Turn

_MOST_TURNS_LATE = 3
_DECLINED = (
    r"\b(?:(?:dont|doesnt|wont|not|no) (?:really |necessarily |actually )?(?:need|needs|require|have to)|without)"
    r"(?: (?:to|for|it|have|has|include|offer|provide|any|free|the|access)\b)* (?:\w+ (?:or|nor) (?:free )?)?"
)
_ALSO_CALLED = {"internet": "internet|wifi|wi fi"}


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
    heard = [{m.key for m in turn.mentions if m.form != Form.NESTED} for turn in turns]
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
