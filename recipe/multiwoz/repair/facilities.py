"""Give yes-or-no slots one label for each way of speaking of them."""

from __future__ import annotations

import re
from typing import Sequence

from convlab_topk_dst.data.dialogues import Exchange
from convlab_topk_dst.ontology.slots import DONTCARE, Ontology
from convlab_topk_dst.text.v1 import words

_ALSO_CALLED = {"internet": "internet|wifi|wi fi"}
_FILLER = r"(?: (?:to|for|it|have|has|include|offer|provide|any|free|the|access)\b)* (?:\w+ (?:or|nor|and) (?:free )?)?"
_WAYS = {
    DONTCARE: r"\b(?:doesnt|does not|dont) (?:really |necessarily |actually )?(?:need|have) to",
    "no": r"\b(?:(?:dont|doesnt|wont|not|no) (?:really |necessarily |actually )?(?:needs?|require)|without)",
    "yes": r"\b(?:(?:does|do) (?:it|that|this|they)(?: \w+)?|(?:if|whether) (?:it|they))",
}


def settle_facilities(exchanges: Sequence[Exchange], labels: list[list[str]], ontology: Ontology) -> list[list[str]]:
    """Each holds until the slot is spoken of again. MultiWOZ's own labels for these are split about evenly.

    "It doesn't need to have parking" is ``dontcare``, "I don't need parking" ``no``, "Do they have parking" ``yes``.
    """
    repaired = [list(keys) for keys in labels]
    texts = [" ".join(words(exchange.user)) for exchange in exchanges]
    for position, slot in enumerate(ontology.slots):
        if not {"yes", "no"} <= slot.values.keys():
            continue
        name = rf"\b(?:{_ALSO_CALLED.get(slot.name, re.escape(slot.name))})\b"
        settled = None
        for text, keys in zip(texts, repaired):
            if re.search(name, text):
                settled = next((key for key, way in _WAYS.items() if re.search(way + _FILLER + name, text)), None)
            keys[position] = settled or keys[position]
    return repaired
