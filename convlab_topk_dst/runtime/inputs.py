"""From text to the model's tensors."""

from __future__ import annotations

import copy
from datetime import date
from functools import lru_cache
from itertools import accumulate
from typing import Iterable, Sequence

import numpy as np
import torch
from tokenizers import Tokenizer

from ..data.dialogues import Exchange
from ..modeling.batch import Batch
from ..modeling.config import EncoderShape
from ..ontology.hints import Hinter, Said, half_of_meal, of_time
from ..ontology.mentions import MentionFinder
from ..ontology.slots import Ontology
from ..text.types import PUNCTUATION, Form, Hint, Mention, Tag, Utterance, Word, is_relative
from ..text.web import opaque
from .tags import word_tags
from .turns import Tokenized, Turn

MAX_UTTERANCE_TOKENS = 200
"""Of a longer utterance the model reads the start and the end, so tracking gives it one in pieces."""
_MAX_WORD_TOKENS = 12


class _Vocabulary:
    """The tokenizer's words, without a copy of them."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._find = tokenizer.token_to_id

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._find(word) is not None


class Featurizer:
    today: date | None = None
    hint_count, finding = len(Hint) + len(Tag), MentionFinder

    def __init__(self, tokenizer: Tokenizer, shape: EncoderShape, ontology: Ontology, hints: bool) -> None:
        self._tokenizer, self._shape, self._hints = tokenizer, shape, hints
        self.vocabulary = _Vocabulary(tokenizer)
        self._look_for(ontology)
        self._pieces = lru_cache(maxsize=65536)(self._split_word)
        self._encode = lru_cache(maxsize=65536)(lambda text: tokenizer.encode(text, add_special_tokens=False).ids)
        self._limit = min(MAX_UTTERANCE_TOKENS, shape.positions // 2 - 1)

    def _look_for(self, ontology: Ontology) -> None:
        self._ontology, self._rows = ontology, len(ontology.slots) + len(ontology.list_items)
        self.finder = self.finding(ontology, self.vocabulary)
        self._hinter = Hinter(ontology, self.finder)

    def for_ontology(self, ontology: Ontology) -> Featurizer:
        """One that looks for that ontology's values."""
        other = copy.copy(self)
        other._look_for(ontology)
        return other

    def on(self, today: date | None) -> Featurizer:
        """One that reads "tomorrow" and dates from that day."""
        dated = copy.copy(self)
        dated.today = today
        return dated

    def tokens(self, text: str) -> list[int]:
        """The tokens of a name or a value."""
        return self._encode(text) or [self._shape.unknown]

    def fits(self, text: str) -> bool:
        """Whether all of an utterance is read at once."""
        if len(text) <= self._limit:
            return True
        words, _ = self._ontology.text.read(text, self.today)
        return len(self._within_limit(words)) == len(words)

    def turn(self, exchange: Exchange, find: bool = True) -> Turn:
        system = self._read(exchange.system, 1, find)
        user = self._read(exchange.user, len(system.tokens) + 2, find)
        tokens = [self._shape.cls, *system.tokens, self._shape.sep, *user.tokens]
        edges = {**system.firsts, **user.firsts}, {**system.lasts, **user.lasts}
        turn = Turn(tokens, len(system.tokens) + 1, system.mentions + user.mentions, not user.tokens, exchange, *edges)
        return self._hinted(turn, system, user) if find and self._hints else turn

    def _hinted(self, turn: Turn, system: Tokenized, user: Tokenized) -> Turn:
        by_word, half = self._hinter(self._to_hint(system), self._to_hint(user))
        hints: dict[int, int] = {}
        for utterance, bits in zip((system, user), by_word):
            for word, tag in self._tags(utterance):
                bits[word] = bits.get(word, 0) | 1 << tag
            for word, word_bits in bits.items():
                hints.update(dict.fromkeys(range(utterance.starts[word], utterance.starts[word + 1]), word_bits))
        return turn._replace(hints=hints, half=half or self._implied_half(turn))

    def _implied_half(self, turn: Turn) -> int:
        return half_of_meal(turn.text)

    def _to_hint(self, utterance: Tokenized) -> Said:
        """A user may choose among times that only a span can take, so lists count every plain reading."""
        plain = (reading for reading in utterance.readings if reading.form in (Form.EXACT, Form.DATE))
        mentions = {mention for mention in (*utterance.said.mentions, *plain) if not is_relative(mention.key)}
        return utterance.said._replace(mentions=sorted(mentions))

    def _tags(self, utterance: Tokenized) -> Iterable[tuple[int, int]]:
        return word_tags(utterance)

    def batch(self, dialogues: Sequence[Sequence[Turn]], first_turn: int = 0, multiple: int = 1) -> Batch:
        """Pad the dialogues' tokens to a ``multiple``: each new shape costs the CPU's kernels a set-up."""
        count, slots = len(dialogues), self._rows
        length = -(-max(sum(len(turn.tokens) for turn in turns) for turns in dialogues) // multiple) * multiple
        most = -(-max(sum(len(turn.mentions) for turn in turns) for turns in dialogues) // multiple) * multiple
        tokens, positions, segments = np.zeros((3, count, length), np.int64)
        token_turns, mention_turns = np.full((count, length), -1, np.int64), np.full((count, most), -1, np.int64)
        spans, forms = np.zeros((count, most, 2), np.int64), np.zeros((count, most), np.int64)
        tags, mention_slots = np.zeros((count, length, 0), bool), np.zeros((count, most, slots), bool)
        edges = np.zeros((count, length, 2), bool)
        hints, mention_hints = np.zeros((count, length), np.int64), np.zeros((count, most), np.int64)
        for row, turns in enumerate(dialogues):
            start = place = 0
            for number, turn in enumerate(turns, first_turn):
                end = start + len(turn.tokens)
                tokens[row, start:end], positions[row, start:end] = turn.tokens, np.arange(end - start)
                token_turns[row, start:end], segments[row, start + turn.user_start : end] = number, 1
                edges[row, start:end, 0][list(turn.firsts)] = edges[row, start:end, 1][list(turn.lasts)] = True
                hints[row, start:end][list(turn.hints)] = list(turn.hints.values())
                for first, last, key, form in turn.mentions:
                    mention_hints[row, place] = turn.hints.get(first, 0) | self._hints_of(key, turn)
                    spans[row, place] = start + first, start + last
                    mention_turns[row, place], forms[row, place] = number, form
                    mention_slots[row, place, self.finder.slots_of(key)] = True
                    place += 1
                start = end
        numbers = np.arange(first_turn, first_turn + max(map(len, dialogues)), dtype=np.int64)
        arrays = tokens, positions, segments, token_turns, numbers, tags, spans, mention_turns, forms, mention_slots
        return Batch(*map(torch.from_numpy, (*arrays, edges, self._bits(hints), self._bits(mention_hints))))

    def in_a_row(self, turns: Sequence[Turn], lengths: Sequence[int], window: int) -> Batch:
        """Dialogues of these numbers of turns, end to end. They are numbered too far apart for one to see another."""
        gaps = torch.tensor([(window + 1) * place for place, length in enumerate(lengths) for _ in range(length)])
        numbers, batch = torch.arange(len(turns)) + gaps, self.batch([turns])
        names = "turns", "token_turns", "mention_turns"
        return batch._replace(**{name: numbers[getattr(batch, name)] for name in names})

    def _hints_of(self, key: str, turn: Turn) -> int:
        """The hints that a mention has by its value."""
        return of_time(key, turn.half)

    def _bits(self, packed: np.ndarray) -> np.ndarray:
        return (packed[..., None] & (1 << np.arange(self.hint_count))).astype(bool)

    def _read(self, text: str, offset: int, find: bool) -> Tokenized:
        words, readings = self._ontology.text.read(text, self.today)
        kept = self._within_limit(words)
        if len(kept) < len(words):
            place = {old: new for new, old in enumerate(kept)}
            whole = (m for m in readings if all(at in place for at in range(m.first, m.last + 1)))
            readings = [m._replace(first=place[m.first], last=place[m.last]) for m in whole]
            words = [words[at] for at in kept]
        mentions = self.finder.find([word.text for word in words], readings) if find else []
        mentions = self.finder.without_namesakes(mentions, Utterance(words, readings), text)
        return self._utterance(Said(text, words, mentions), readings, offset)

    def _within_limit(self, words: Sequence[Word]) -> Sequence[int]:
        ends = list(accumulate(len(self._pieces(word.text)) for word in words))
        if not ends or ends[-1] <= self._limit:
            return range(len(words))
        half = self._limit // 2
        return [at for at, (start, end) in enumerate(zip([0, *ends], ends)) if end <= half or start >= ends[-1] - half]

    def _utterance(self, said: Said, readings: Sequence[Mention], offset: int) -> Tokenized:
        _, words, mentions = said
        pieces = [self._pieces(word.text) for word in words]
        starts = list(accumulate(map(len, pieces), initial=offset))
        real = [at for at, word in enumerate(words) if word.text not in PUNCTUATION]
        return Tokenized(
            [token for word in pieces for token in word],
            in_tokens(mentions, starts),
            {starts[at]: words[at] for at in real},
            {starts[at + 1] - 1: words[at] for at in real},
            said,
            starts,
            readings,
        )

    def _split_word(self, word: str) -> list[int]:
        tokens = self._tokenizer.encode(opaque(word), add_special_tokens=False).ids
        return tokens[:_MAX_WORD_TOKENS] or [self._shape.unknown]


def in_tokens(mentions: Sequence[Mention], starts: Sequence[int]) -> list[Mention]:
    return [Mention(starts[first], starts[last + 1] - 1, key, form) for first, last, key, form in mentions]
