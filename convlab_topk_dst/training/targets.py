"""Which events would give each slot its labelled value, from the labelled state before each turn."""

from __future__ import annotations

import re
from itertools import accumulate, chain
from typing import Iterator, NamedTuple, Sequence

import numpy as np
import torch
from torch import Tensor

from ..modeling.layers.spans import MAX_SPAN_TOKENS
from ..modeling.schema import Schema
from ..ontology.mentions import Phrases
from ..ontology.shifts import can_shift, shifted_key
from ..ontology.slots import DONTCARE, EMPTY, Ontology
from ..runtime.turns import Turn
from ..text.types import is_relative
from .acts import UNLABELLED, act_labels
from .samples import Passage

Keys = Sequence[Sequence[str]]
"""For each row of the network, the keys that are right. A label ``a|b`` has two."""


class Targets(NamedTuple):
    """For one row of dialogues. A slot whose label no event gives has no right event, and teaches nothing."""

    right: Tensor
    """[T, S, events before the spans]"""
    filled: Tensor
    """[T, S]: whether the slot had a value before the turn."""
    spans: Tensor
    """[n, 4]: each right span's turn, slot, first token and last token."""
    shifts: Tensor
    """[n, 3]: each right shift's turn, slot and event."""
    shift_sources: Tensor
    """[n, 2, S]: the slots that each of those can start from, and those that give the label."""
    acts: Tensor
    """[T, A]: 1, 0 or ``UNLABELLED``."""

    def to(self, device: torch.device) -> Targets:
        return Targets(*(tensor.to(device, non_blocking=True) for tensor in self))


class TargetFinder:
    """Takes a row's passages one after another. The events' order is that of ``GeneralModel.events``."""

    def __init__(self, ontology: Ontology, schema: Schema, turns: Sequence[Turn], window: int) -> None:
        self._ontology, self._schema, self._turns, self._window = ontology, schema, turns, window
        self._sources = [np.flatnonzero(row).tolist() for row in schema.sources.numpy()]
        self._clear = 1 + len(schema.rows)
        self._candidates = self._clear + 1
        first_mention = self._candidates + len(schema.values)
        self._first_mentions = list(accumulate((len(turn.mentions) for turn in turns), initial=first_mention))
        self._first_tokens = list(accumulate((len(turn.tokens) for turn in turns), initial=0))
        self._right = np.zeros((len(turns), len(schema.rows), self._first_mentions[-1]), bool)
        self._filled = np.zeros(self._right.shape[:2], bool)
        self._spans: list[tuple[int, int, int, int]] = []
        self._shifts: list[tuple[int, int, int]] = []
        self._shift_sources: list[np.ndarray] = []
        self._acts = np.full((len(turns), len(ontology.acts)), UNLABELLED, np.float32)
        self._next_turn = 0

    def add(self, passage: Passage) -> None:
        start, states = self._next_turn, list(map(self._keys, [passage.before, *passage.states]))
        self._next_turn += len(passage.states)
        self._spelled = self._find_spans(states, range(start, self._next_turn))
        for turn, acts in enumerate(passage.acts, start):
            self._acts[turn] = act_labels(self._ontology, acts)
        for turn, (before, after) in enumerate(zip(states, states[1:]), start):
            self._filled[turn] = [keys[0] != EMPTY for keys in before]
            emptied = any(old[0] and not new[0] for old, new in zip(before, after))
            for row, (old, new) in enumerate(zip(before, after)):
                if not set(old).isdisjoint(new):
                    self._keep(turn, row, new, emptied)
                elif new[0] == EMPTY:
                    self._right[turn, row, [self._clear, self._candidates]] = True
                else:
                    self._take(turn, row, new, range(max(start, turn - self._window), turn + 1))
                    self._take_unspoken(turn, row, new, before)
                    self._take_shifted(turn, row, new, before)

    def targets(self) -> Targets:
        sources = np.array(self._shift_sources, bool).reshape(-1, 2, len(self._schema.rows))
        spans, shifts = np.array(self._spans, np.int64).reshape(-1, 4), np.array(self._shifts, np.int64).reshape(-1, 3)
        return Targets(*map(torch.from_numpy, (self._right, self._filled, spans, shifts, sources, self._acts)))

    def _keys(self, state: dict[str, str]) -> Keys:
        ontology = self._ontology
        keys = [
            [ontology.key(value, slot) for value in state.get(slot.label, "").split("|")] for slot in ontology.slots
        ]
        items = [[key if key in ontology.slots[at].items(keys[at][0]) else EMPTY] for at, key in ontology.list_items]
        for position, _ in ontology.list_items:
            # A list's own row only says that anything will do.
            keys[position] = [DONTCARE if keys[position][0] == DONTCARE else EMPTY]
        return [*keys, *items]

    def _keep(self, turn: int, row: int, keys: Sequence[str], emptied: bool) -> None:
        """To take the value again where this exchange repeats it does no harm, nor to clear what is empty."""
        self._right[turn, row, [0, 1 + row]] = True
        if keys[0] != EMPTY:
            self._take(turn, row, keys, range(turn, turn + 1))
        elif emptied:
            self._right[turn, row, self._clear] = True

    def _take(self, turn: int, row: int, keys: Sequence[str], within: range) -> None:
        """Mentions and spans in these turns."""
        slot = self._schema.rows[row]
        spellings = {letters(slot.spell(key)) for key in keys} if slot.open else ()
        for earlier in within:
            for event, mention in enumerate(self._turns[earlier].mentions, self._first_mentions[earlier]):
                if mention.key in keys and slot.accepts(mention.key):
                    self._right[turn, row, event] = True
            found = self._spelled[earlier]
            self._spans += [(turn, row, first, last) for first, last, spelling in found if spelling in spellings]

    def _take_unspoken(self, turn: int, row: int, keys: Sequence[str], before: Keys) -> None:
        """Candidates and copies."""
        schema = self._schema
        for value in (schema.value_index[key] for key in keys if key in schema.value_index):
            self._right[turn, row, self._candidates + value] = bool(schema.candidates[row, value])
        spellings = {schema.rows[row].spell(key).lower() for key in keys} - {DONTCARE}
        for source in self._sources[row]:
            if any(schema.rows[source].spell(key).lower() in spellings for key in before[source]):
                self._right[turn, row, 1 + source] = True

    def _take_shifted(self, turn: int, row: int, keys: Sequence[str], before: Keys) -> None:
        held = [accepted[0] for accepted in before]
        for event, mention in enumerate(self._turns[turn].mentions, self._first_mentions[turn]):
            if is_relative(mention.key) and can_shift(self._schema.rows[row], mention.key):
                sources = np.zeros((2, len(held)), bool)
                for source in self._sources[row]:
                    key = shifted_key(mention.key, row, source, held, self._ontology)
                    sources[:, source] = key is not None, key in keys
                if sources[1].any():
                    self._shifts.append((turn, row, event))
                    self._shift_sources.append(sources)

    def _find_spans(self, states: Sequence[Keys], turns: range) -> dict[int, list[tuple[int, int, str]]]:
        """By turn, where the labels of open slots are spelled: the first and last token in the row, and the letters."""
        rows = self._schema.rows
        labels = {slot.spell(key) for state in states for slot, keys in zip(rows, state) if slot.open for key in keys}
        phrases = Phrases(list({letters(label) for label in labels - {EMPTY, DONTCARE}}))
        return {turn: list(_spans(self._turns[turn], phrases, self._first_tokens[turn])) for turn in turns}


def _spans(turn: Turn, phrases: Phrases, offset: int) -> Iterator[tuple[int, int, str]]:
    for is_user in (False, True):
        words = [edges for edges in zip(turn.firsts, turn.lasts) if (edges[0] >= turn.user_start) == is_user]
        # An 's inside a value stays, and one at its end may not.
        readings = dict.fromkeys(
            tuple(letters(read(*edges)) or "?" for edges in words) for read in (turn.typed, turn.value)
        )
        for first, last, spelling in dict.fromkeys(chain.from_iterable(map(phrases.find, readings))):
            if words[last][1] - words[first][0] < MAX_SPAN_TOKENS:
                yield offset + words[first][0], offset + words[last][1], spelling


def letters(text: str) -> str:
    return re.sub(r"[^\w+#&@%$£€]|_", "", text.lower())
