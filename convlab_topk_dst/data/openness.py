"""Whether a slot takes any span of the dialogue, or its listed values alone."""

from __future__ import annotations

from collections import Counter

from ..ontology.slots import DONTCARE, Slot
from .corpus import Corpus

_FEW = 8


def is_open(slot: Slot, corpus: Corpus, counts: Counter[str]) -> bool:
    """By the ontology's ``is_categorical`` and ``possible_values``, else by ``counts``: how many training dialogues
    have each value. Times and small numbers need no spans, as the normaliser reads them."""
    values = Counter({text.lower(): count for text, count in counts.items() if text != DONTCARE})
    total = sum(values.values())

    def share(chosen: list[str]) -> float:
        return sum(values[text] for text in set(chosen)) / total if total else 0.0

    categorical = corpus.categorical.get((slot.domain, slot.name))
    listed = [value.lower() for value in corpus.listed_values[slot.domain, slot.name]]
    small = [text for text in values if text.isdecimal() and len(text) < 3]
    if categorical or slot.kind == "time" or share(small) > 0.98 or share(["yes", "no", "true", "false"]) > 0.9:
        return False
    if categorical is False:
        return not (0 < len(listed) <= _FEW and share(listed) > 0.9)
    once = [text for text, count in values.items() if count == 1]
    return not listed and (slot.name == "name" or len(values) > _FEW or share(once) > 0.1)
