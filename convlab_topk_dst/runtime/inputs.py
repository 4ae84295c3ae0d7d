"""From text to the model's tensors."""

from __future__ import annotations

from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple, Sequence

import numpy as np
import torch
from tokenizers import Tokenizer

from ..data.dialogues import Exchange
from ..modeling.batch import Batch
from ..modeling.config import EncoderShape
from ..ontology.mentions import Form, Mention, MentionFinder
from ..ontology.slots import Ontology
from ..text.v1 import words

MAX_UTTERANCE_TOKENS = 200
"""Of a longer utterance the model reads the start and the end."""
_MAX_WORD_TOKENS = 12


class Turn(NamedTuple):
    """An exchange as ``[CLS] system [SEP] user``."""

    tokens: list[int]
    user_start: int
    """Where the second segment starts."""
    mentions: list[Mention]
    """With their spans in tokens."""
    silent: bool = False
    """The user said no word, so the exchange changes nothing."""

    def said(self) -> frozenset[str]:
        """The keys of the values that the user mentions, other than inside a longer name."""
        return self.heard(self.user_start)

    def heard(self, start: int = 0) -> frozenset[str]:
        """The same for both speakers, from the token ``start`` on."""
        return frozenset(m.key for m in self.mentions if m.first >= start and m.form != Form.NESTED)


class Featurizer:
    def __init__(self, tokenizer: Tokenizer, shape: EncoderShape, ontology: Ontology) -> None:
        self._tokenizer, self._shape, self._ontology = tokenizer, shape, ontology
        self._finder = MentionFinder(ontology, tokenizer.get_vocab())
        self._pieces = lru_cache(maxsize=65536)(self._split_word)
        self._limit = min(MAX_UTTERANCE_TOKENS, shape.positions // 2 - 1)

    def tokens(self, text: str) -> list[int]:
        """The tokens of a name or a value."""
        return self._utterance(text, 0, find=False)[0] or [self._shape.unknown]

    def turn(self, exchange: Exchange, find: bool = True) -> Turn:
        system, system_mentions = self._utterance(exchange.system, 1, find)
        user, user_mentions = self._utterance(exchange.user, len(system) + 2, find)
        tokens = [self._shape.cls, *system, self._shape.sep, *user]
        return Turn(tokens, len(system) + 1, system_mentions + user_mentions, not user)

    def with_history(self, turns: Sequence[Turn], previous: Sequence[str]) -> Turn:
        """The papers' input for the last of ``turns``: ``[CLS] history state [SEP] turn [SEP]``, oldest cut first."""
        shape = self._shape
        limit = min(shape.positions, 512)
        earlier = [token for turn in turns[-limit:-1] for token in turn.tokens[1:] if token != shape.sep]
        for slot, key in zip(self._ontology.slots, previous):
            if key:
                earlier += self.tokens(f"{slot.domain} {slot.name} {slot.spell(key)}")
        current = [token for token in turns[-1].tokens[1:] if token != shape.sep][3 - limit :]
        earlier = earlier[max(0, len(earlier) + len(current) + 3 - limit) :]
        return Turn([shape.cls, *earlier, shape.sep, *current, shape.sep], len(earlier) + 2, [], turns[-1].silent)

    def batch(self, dialogues: Sequence[Sequence[Turn]], first_turn: int = 0, multiple: int = 1) -> Batch:
        """Pad the dialogues' tokens to a ``multiple``: each new shape costs the CPU's kernels a set-up."""
        count, slots = len(dialogues), len(self._ontology.slots)
        length = -(-max(sum(len(turn.tokens) for turn in turns) for turns in dialogues) // multiple) * multiple
        most = -(-max(sum(len(turn.mentions) for turn in turns) for turns in dialogues) // multiple) * multiple
        tokens, positions, segments = np.zeros((3, count, length), np.int64)
        token_turns, mention_turns = np.full((count, length), -1, np.int64), np.full((count, most), -1, np.int64)
        spans, forms = np.zeros((count, most, 2), np.int64), np.zeros((count, most), np.int64)
        tags, mention_slots = np.zeros((count, length, slots), bool), np.zeros((count, most, slots), bool)
        for row, turns in enumerate(dialogues):
            start = place = 0
            for number, turn in enumerate(turns, first_turn):
                end = start + len(turn.tokens)
                tokens[row, start:end], positions[row, start:end] = turn.tokens, np.arange(end - start)
                token_turns[row, start:end], segments[row, start + turn.user_start : end] = number, 1
                for first, last, key, form in turn.mentions:
                    spans[row, place] = start + first, start + last
                    mention_turns[row, place], forms[row, place] = number, form
                    mention_slots[row, place, self._finder.slots_of(key)] = True
                    if form != Form.NESTED:
                        tags[row, start + first : start + last + 1] |= mention_slots[row, place]
                    place += 1
                start = end
        numbers = np.arange(first_turn, first_turn + max(map(len, dialogues)), dtype=np.int64)
        arrays = tokens, positions, segments, token_turns, numbers, tags, spans, mention_turns, forms, mention_slots
        return Batch(*map(torch.from_numpy, arrays))

    def _utterance(self, text: str, offset: int, find: bool) -> tuple[list[int], list[Mention]]:
        found = words(text)
        ends = list(accumulate(len(self._pieces(word)) for word in found))
        if ends and ends[-1] > self._limit:
            half = self._limit // 2
            starts = [0, *ends]
            found = [word for word, start, end in zip(found, starts, ends) if end <= half or start >= ends[-1] - half]
        pieces = [self._pieces(word) for word in found]
        starts = list(accumulate(map(len, pieces), initial=offset))
        mentions = [
            Mention(starts[first], starts[last + 1] - 1, key, form)
            for first, last, key, form in (self._finder.find(found) if find else ())
        ]
        return [token for word in pieces for token in word], mentions

    def _split_word(self, word: str) -> list[int]:
        return self._tokenizer.encode(word, add_special_tokens=False).ids[:_MAX_WORD_TOKENS] or [self._shape.unknown]
