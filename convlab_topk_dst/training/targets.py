"""A batch's labels as tensors. Only the labels' own values are followed, as K columns of each dialogue."""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np
import torch
from torch import Tensor

from ..modeling.batch import Batch
from ..modeling.network import Event
from ..ontology.slots import DONTCARE, EMPTY
from .labels import UNLABELLED, Example


class Targets(NamedTuple):
    """The first column is no value, the second ``dontcare``, and the last stands for all that no label has."""

    gives: Tensor
    """[B, candidates and mentions, K]: the value that each event gives."""
    spans: Tensor
    """[n, 4]: each labelled span's dialogue, first and last token, and value."""
    before: Tensor
    """[B, S, K]"""
    right: Tensor
    """[B, T, S, K], all zero for padding."""
    acts: Tensor
    exact: Tensor
    """[B, 1, 1]"""

    @classmethod
    def of(cls, examples: Sequence[Example], batch: Batch, events: Sequence[Event], slots: Sequence[int]) -> Targets:
        """``events`` names the first columns of the network's output, and ``slots`` its rows."""
        keys, columns = [event for event in events if isinstance(event, str)], list(map(_columns, examples))
        (rows, mentioned), turns, count = batch.mention_turns.shape, len(batch.turns), max(map(len, columns)) + 1
        gives = np.zeros((rows, len(keys) + mentioned, count), np.float32)
        before, right = np.zeros((rows, len(slots), count), bool), np.zeros((rows, turns, len(slots), count), bool)
        acts, spans = np.full((rows, turns, len(examples[0].acts[0])), UNLABELLED, np.float32), []
        for row, (example, column) in enumerate(zip(examples, columns)):
            mention_keys = [
                example.resolved.get((at, mention.key), mention.key)
                for at, turn in enumerate(example.turns)
                for mention in turn.mentions
            ]
            for place, key in enumerate([*keys, *mention_keys]):
                if key in column:
                    gives[row, place, column[key]] = 1
            before[row, np.arange(len(slots)), [column[example.before[slot]] for slot in slots]] = True
            acts[row, : len(example.turns)], start = example.acts, 0
            for at, (turn, labels, found) in enumerate(zip(example.turns, example.labels, example.spans)):
                for place, slot in enumerate(slots):
                    for key in labels[slot]:
                        right[row, at, place, column[key]] = True
                spans += [(row, start + s.first, start + s.last, column[s.key]) for s in found if s.key in column]
                start += len(turn.tokens)
        exact = np.array([example.exact for example in examples])[:, None, None]
        return cls(
            *map(torch.from_numpy, (gives, np.array(spans, np.int64).reshape(-1, 4), before, right, acts, exact))
        )

    def to(self, device: torch.device) -> Targets:
        return Targets(*(tensor.to(device, non_blocking=True) for tensor in self))


def _columns(example: Example) -> dict[str, int]:
    labelled = (key for row in example.labels for spellings in row for key in spellings)
    return {key: at for at, key in enumerate(dict.fromkeys([EMPTY, DONTCARE, *example.before, *labelled]))}
