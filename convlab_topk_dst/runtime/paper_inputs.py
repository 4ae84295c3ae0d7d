"""The papers' input: the history, the last state and the turn, as one text."""

from __future__ import annotations

from typing import Sequence

from ..modeling.paper import MOST_TOKENS
from .inputs import Featurizer
from .turns import Turn


class PaperFeaturizer(Featurizer):
    def tokens(self, text: str) -> list[int]:
        """A name or a value is normalised as the dialogue's words are."""
        return self._read(text, 0, find=False).tokens or [self._shape.unknown]

    def with_history(self, turns: Sequence[Turn], previous: Sequence[str]) -> Turn:
        """The papers' input for the last of ``turns``: ``[CLS] history state [SEP] turn [SEP]``, oldest cut first."""
        shape = self._shape
        limit = min(shape.positions, MOST_TOKENS)
        earlier = [token for turn in turns[-limit:-1] for token in turn.tokens[1:] if token != shape.sep]
        for slot, key in zip(self._ontology.slots, previous):
            if key:
                earlier += self.tokens(f"{slot.domain} {slot.name} {slot.spell(key)}")
        current = [token for token in turns[-1].tokens[1:] if token != shape.sep][3 - limit :]
        earlier = earlier[max(0, len(earlier) + len(current) + 3 - limit) :]
        return Turn([shape.cls, *earlier, shape.sep, *current, shape.sep], len(earlier) + 2, [], turns[-1].silent)
