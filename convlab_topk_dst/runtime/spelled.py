"""Find where an exchange spells given values: the spans that training teaches, and that bound a model's score."""

from __future__ import annotations

import re
from typing import Iterable

from ..modeling.layers.spans import MAX_SPAN_TOKENS
from ..ontology.mentions import Phrases
from ..ontology.slots import DONTCARE, Ontology, Slot
from ..text.types import Form, Mention
from .turns import Turn


class SpanSearch:
    def __init__(self, ontology: Ontology, values: Iterable[tuple[Slot, str]]) -> None:
        """``values`` are labels, without alternatives. Those of closed slots are passed over."""
        self._stem = ontology.text.stem
        self._keys: dict[str, str] = {}
        self._articled = set()
        """The keys whose "the" is part of the value. A database has its own spelling, so there it is not."""
        for slot, value in values:
            key = ontology.key(value, slot)
            if slot.open and key not in ("", DONTCARE):
                bare = re.sub(r"^the\s+", "", value.strip().lower())
                self._keys.update(dict.fromkeys(filter(None, [key, _letters(bare)]), key))
                if bare != value.strip().lower() and key not in slot.database:
                    self._articled.add(key)
        self._phrases = Phrases(list(self._keys))

    def __call__(self, turn: Turn) -> list[Mention]:
        found = set()
        for user in (False, True) if self._keys else ():
            edges = [edge for edge in zip(turn.firsts, turn.lasts) if (edge[0] >= turn.user_start) == user]
            stems = [self._stem(turn.firsts[first].text) for first, _ in edges]
            for words in (stems, [_letters(turn.typed(*edge)) or "?" for edge in edges]):
                for first, last, phrase in self._phrases.find(words):
                    key = self._keys[phrase]
                    first -= key in self._articled and stems[first - 1 : first] == ["the"]
                    found.add(Mention(edges[first][0], edges[last][1], key, Form.SPAN))
        return sorted(span for span in found if span.last - span.first < MAX_SPAN_TOKENS)


def _letters(text: str) -> str:
    return re.sub(r"[^\w+#]", "", text.lower())
