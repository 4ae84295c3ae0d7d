"""Noise in the training text."""

from __future__ import annotations

from itertools import accumulate

import numpy as np

from ..checkpoint import Checkpoint
from ..data.text import PUNCTUATION
from ..inputs import Turn
from .examples import Example
from .presets import TrainingConfig


class Augmenter:
    def __init__(self, checkpoint: Checkpoint, config: TrainingConfig) -> None:
        self._config, self._shape, self._windowed = config, checkpoint.model.shape, checkpoint.model.config.windowed
        self._punctuation = {checkpoint.featurizer.tokens(f"a {mark}")[-1] for mark in PUNCTUATION}

    def __call__(self, example: Example, random: np.random.Generator) -> Example:
        turns = example.turns
        if random.random() < self._config.punctuation_dropout:
            turns = [self._without_punctuation(turn) for turn in turns]
        return example._replace(turns=[self._drop_words(turn, random) for turn in turns])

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
