"""Noise in the training text."""

from __future__ import annotations

from itertools import accumulate

import numpy as np

from ..data.dialogues import Exchange
from ..ontology.mentions import Form, Mention
from ..runtime.inputs import Turn
from ..storage.checkpoint import Checkpoint
from ..text.v1 import PUNCTUATION
from .examples import Example
from .presets import TrainingConfig

_FEW_VALUES = 32


class Augmenter:
    def __init__(self, checkpoint: Checkpoint, config: TrainingConfig) -> None:
        self._config, self._shape, self._windowed = config, checkpoint.model.shape, checkpoint.model.config.windowed
        ontology, featurizer = checkpoint.ontology, checkpoint.featurizer
        self._punctuation = {featurizer.tokens(f"a {mark}")[-1] for mark in PUNCTUATION}
        closed = (slot for slot in ontology.slots if slot.kind == "text" and len(slot.values) <= _FEW_VALUES)
        self._closed = {key for slot in closed for key in slot.values}

        self._names: dict[str, Turn] = {}
        """Each venue's name, as if it were all that the user says."""
        self._rivals: dict[str, list[str]] = {}
        for label, venues in ontology.venues.items():
            slot = ontology.slots[ontology.index[label]]
            names = {key: featurizer.turn(Exchange("", slot.spell(key, database=True))) for key in venues}
            # A name of one token, such as "Ask", is mostly the common word.
            keys = [key for key, name in names.items() if key in name.said() and len(name.tokens) > 3]
            self._names.update(names)
            self._rivals.update(dict.fromkeys(keys, keys))

    def __call__(self, example: Example, random: np.random.Generator) -> Example:
        if self._windowed:
            example = self._hide_mentions(self._swap_venues(example, random), random)
        turns = example.turns
        if random.random() < self._config.punctuation_dropout:
            turns = [self._without_punctuation(turn) for turn in turns]
        return example._replace(turns=[self._drop_words(turn, random) for turn in turns])

    def _swap_venues(self, example: Example, random: np.random.Generator) -> Example:
        """Put others of their domain in place of venues that are always called by their whole name."""
        mentions = [mention for turn in example.turns for mention in turn.mentions]
        taken = {m.key for m in mentions}.union(example.before, *example.labels)
        whole = {m.key for m in mentions} - {m.key for m in mentions if m.form != Form.EXACT}
        swaps = {}
        for key in sorted(whole & self._rivals.keys()):
            rival = self._rivals[key][random.integers(len(self._rivals[key]))]
            if random.random() < self._config.value_swaps and rival not in taken:
                swaps[key] = rival
                taken.add(rival)
        turns = [self._renamed(turn, swaps) for turn in example.turns]
        before, *labels = ([swaps.get(key, key) for key in keys] for keys in (example.before, *example.labels))
        return Example(turns, before, labels, example.acts)

    def _renamed(self, turn: Turn, swaps: dict[str, str]) -> Turn:
        start = len(turn.tokens)
        for old in sorted((m for m in turn.mentions if m.key in swaps), reverse=True):
            if old.last >= start:
                continue
            name, start = self._names[swaps[old.key]], old.first
            tokens = [*turn.tokens[:start], *name.tokens[2:], *turn.tokens[old.last + 1 :]]
            growth = len(tokens) - len(turn.tokens)
            mentions = [
                *(m for m in turn.mentions if m.last < start),
                *(_moved(m, start - 2) for m in name.mentions),
                *(_moved(m, growth) for m in turn.mentions if m.first > old.last),
            ]
            if len(tokens) <= self._shape.positions:
                turn = Turn(tokens, turn.user_start + growth * (start < turn.user_start), mentions)
        return turn

    def _hide_mentions(self, example: Example, random: np.random.Generator) -> Example:
        """Leave some values of small slots to value matching, which then learns from "cheap" to read "affordable"."""
        keys = sorted({m.key for turn in example.turns for m in turn.mentions} & self._closed)
        hidden = {key for key in keys if random.random() < self._config.mention_dropout}
        turns = [turn._replace(mentions=[m for m in turn.mentions if m.key not in hidden]) for turn in example.turns]
        return example._replace(turns=turns)

    def _without_punctuation(self, turn: Turn) -> Turn:
        kept = [token not in self._punctuation for token in turn.tokens]
        place = list(accumulate(kept, initial=0))
        mentions = [m._replace(first=place[m.first], last=place[m.last]) for m in turn.mentions]
        return Turn([token for token, keep in zip(turn.tokens, kept) if keep], place[turn.user_start], mentions)

    def _drop_words(self, turn: Turn, random: np.random.Generator) -> Turn:
        """The papers drop words of the history alone. In a window, every exchange is a later one's history."""
        tokens = np.array(turn.tokens)
        dropped = (random.random(len(tokens)) < self._config.word_dropout) & (tokens != self._shape.sep)
        dropped[0] = False
        if not self._windowed:
            dropped[turn.user_start :] = False
        return turn._replace(tokens=np.where(dropped, self._shape.unknown, tokens).tolist())


def _moved(mention: Mention, places: int) -> Mention:
    return mention._replace(first=mention.first + places, last=mention.last + places)
