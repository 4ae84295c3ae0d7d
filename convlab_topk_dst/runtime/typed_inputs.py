"""From text to the general network's tensors. Words are tagged by type, so the encoder's input needs no schema."""

from __future__ import annotations

from functools import lru_cache
from typing import Iterator

from tokenizers import Tokenizer

from ..modeling.config import EncoderShape
from ..ontology.hints import Hinter, Said, of_time
from ..ontology.relative import is_relative
from ..ontology.slots import Ontology
from ..ontology.types import has_type
from ..text.typed import shift_unit
from ..text.types import Form, Hint, Mention, Tag
from .inputs import Featurizer, Tokenized, Turn


class TypedFeaturizer(Featurizer):
    hint_count = len(Hint) + len(Tag)

    def __init__(self, tokenizer: Tokenizer, shape: EncoderShape, ontology: Ontology, hints: bool) -> None:
        super().__init__(tokenizer, shape, ontology, hints)
        self._encode = lru_cache(maxsize=65536)(lambda text: tokenizer.encode(text, add_special_tokens=False).ids)

    def tokens(self, text: str) -> list[int]:
        return self._encode(text) or [self._shape.unknown]

    def _hinted(self, turn: Turn, hinter: Hinter, system: Tokenized, user: Tokenized) -> Turn:
        by_word, half = hinter(_with_readings(system), _with_readings(user))
        hints: dict[int, int] = {}
        for utterance, bits in zip((system, user), by_word):
            for word, tag in _tags(utterance):
                bits[word] = bits.get(word, 0) | 1 << tag
            for word, word_bits in bits.items():
                hints.update(dict.fromkeys(range(utterance.starts[word], utterance.starts[word + 1]), word_bits))
        return turn._replace(hints=hints, half=half)

    def _hints_of(self, key: str, turn: Turn) -> int:
        return of_time(key, turn.half)


def _with_readings(utterance: Tokenized) -> Said:
    """ "The later one" may choose among times that only a span can take, so lists count every plain reading."""
    plain = (reading for reading in utterance.readings if reading.form in (Form.EXACT, Form.DATE))
    mentions = {mention for mention in (*utterance.said.mentions, *plain) if not is_relative(mention.key)}
    return utterance.said._replace(mentions=sorted(mentions))


def _tags(utterance: Tokenized) -> Iterator[tuple[int, Tag]]:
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
