"""Words in the shape that the grammars search, and the vocabulary that they share."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate
from typing import Iterable, NamedTuple

from ..types import Form, Word


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


def either(words: Iterable[str]) -> str:
    """A pattern for any one of the words."""
    return f"(?:{'|'.join(sorted(words))})"


_UNITS = vocabulary(
    "people peoples person persons ppl pax adult adults child children kid kids guest guests friend friends others "
    "colleagues passenger passengers diners couples ticket tickets seat seats rooms beds bedrooms tables nights nite "
    "nites days week weeks months years star stars minute minutes min mins hour hours hrs seconds mile miles km kg "
    "pound pounds gbp quid pence euro euros dollar dollars bucks percent % dozen hotels guesthouses restaurants "
    "trains places options results attractions colleges museums sons daughters brothers sisters students seniors"
)
COUNTED = rf"(?:(?:(?:more|other|extra) )?{either(_UNITS)}|night|day|of (?:us|them|my|our|those|these))(?= )"
"""A pattern for what makes the number before it a count or an amount."""


class TiedMention(NamedTuple):
    """A mention that is tied to its words, whose positions change as phrases are rewritten."""

    first: Word
    last: Word
    key: str
    form: Form


class Line:
    """Words with a space on both sides of each, so that a pattern can match a run of them."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.texts = [word[0] for word in words]
        self.text = f" {' '.join(self.texts)} "
        self._spaces: list[int] = []

    def at(self, position: int) -> str:
        """A word's text; nothing beyond the ends."""
        return self.texts[position] if 0 <= position < len(self.texts) else ""

    def space_before(self, position: int) -> int:
        return self._all_spaces()[position]

    def run(self, start: int, end: int) -> tuple[int, int]:
        """The first and last word between the space at ``start`` and the one at ``end``."""
        spaces = self._all_spaces()
        return bisect_left(spaces, start), bisect_left(spaces, end) - 1

    def _all_spaces(self) -> list[int]:
        if not self._spaces:
            self._spaces = list(accumulate([len(text) + 1 for text in self.texts], initial=0))
        return self._spaces
