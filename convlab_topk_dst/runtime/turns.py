"""An exchange in tokens, with the values that it mentions."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

from ..data.dialogues import Exchange
from ..ontology.hints import Said
from ..text.possessives import without_possessive
from ..text.types import Form, Mention, Word


class Turn(NamedTuple):
    """An exchange as ``[CLS] system [SEP] user``."""

    tokens: list[int]
    user_start: int
    """Where the second segment starts."""
    mentions: list[Mention]
    """With their spans in tokens."""
    silent: bool = False
    """The user said no word."""
    text: Exchange = Exchange("", "")
    firsts: Mapping[int, Word] = {}
    """Each word but punctuation, by its first token. A span runs from one of these to one of ``lasts``."""
    lasts: Mapping[int, Word] = {}
    hints: Mapping[int, int] = {}
    """The bits of each ``Hint`` that holds, by token."""
    half: int = 0
    """The bit for the half of the day that the exchange names, if it names one."""

    def typed(self, first: int, last: int) -> str:
        """A span of tokens, as it was typed."""
        return self.text[first >= self.user_start][self.firsts[first].start : self.lasts[last].end]

    def value(self, first: int, last: int) -> str:
        """The same, without an 's that only says whose the next word is."""
        return without_possessive(self.text[first >= self.user_start], self.firsts[first].start, self.lasts[last].end)

    def said(self) -> frozenset[str]:
        """The keys of the values that the user mentions, other than inside a longer name."""
        return self.heard(self.user_start)

    def heard(self, start: int = 0) -> frozenset[str]:
        """The same for both speakers, from the token ``start`` on."""
        return frozenset(m.key for m in self.mentions if m.first >= start and m.form != Form.NESTED)


class Tokenized(NamedTuple):
    tokens: list[int]
    mentions: list[Mention]
    firsts: dict[int, Word]
    lasts: dict[int, Word]
    said: Said
    starts: list[int]
    """Each word's first token, and then the end."""
    readings: Sequence[Mention]
    """All of the normaliser's, also those that no slot can take."""
