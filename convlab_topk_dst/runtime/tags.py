"""What a word is, whatever the schema: a time, a date, a number, a shift or a listed value."""

from __future__ import annotations

from typing import Iterator

from ..ontology.types import has_type
from ..text.typed import shift_unit
from ..text.types import Form, Mention, Tag, is_relative
from .turns import Tokenized


def word_tags(utterance: Tokenized) -> Iterator[tuple[int, Tag]]:
    """Each with its word's position."""
    text, words, mentions = utterance.said
    readings = set(utterance.readings)
    for mention in readings.union(mentions):
        tag = _type_of(mention) if mention in readings else Tag.LISTED
        if tag and mention.form != Form.NESTED:
            yield from ((word, tag) for word in range(mention.first, mention.last + 1))
    for at, word in enumerate(words):
        if text[word.start : word.start + 1].isupper():
            yield at, Tag.CAPITALISED
        gap = text[words[at - 1].end if at else 0 : word.start]
        if gap.strip():
            yield at, Tag.AFTER_SIGN
            if at:
                yield at - 1, Tag.BEFORE_SIGN


def _type_of(reading: Mention) -> Tag | None:
    if is_relative(reading.key):
        return None if shift_unit(reading.key) == "nights" else Tag.SHIFT
    if has_type(reading.key, "decimal"):
        return Tag.NUMBER if reading.form == Form.EXACT else Tag.WORKED_OUT
    if has_type(reading.key, "time"):
        return None if reading.form in (Form.BARE_HOUR, Form.AFTERNOON) else Tag.TIME
    return Tag.DATE
