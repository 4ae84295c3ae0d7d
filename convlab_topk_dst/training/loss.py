"""The loss: how unlikely the labelled states are under the belief that the model's events build up."""

from __future__ import annotations

from typing import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..modeling.model import Output
from ..modeling.schema import Schema
from ..ontology.slots import DONTCARE, EMPTY
from .examples import UNLABELLED, Example
from .presets import TrainingConfig

_EVENT_COST = 0.05
"""Giving a slot the value that it has explains the labels as well as keeping it does. This cost makes the model keep
it, so that silence about a slot never wipes it, nor brings an older value back."""


def summed_loss(output: Output, examples: Sequence[Example], schema: Schema, config: TrainingConfig) -> Tensor:
    """The sum over turns and slots. Only the labels' own values are followed, as columns of each dialogue."""
    batch, turns, slots, width = output.events.shape
    columns = [
        {
            key: at
            for at, key in enumerate(dict.fromkeys([EMPTY, DONTCARE, *ex.before, *(k for ks in ex.labels for k in ks)]))
        }
        for ex in examples
    ]
    gives = np.zeros((batch, width - 1 - slots, max(map(len, columns))), np.float32)
    before, gold = np.zeros((batch, slots), np.int64), np.zeros((batch, turns, slots), np.int64)
    real = np.zeros((batch, turns, 1), np.float32)
    acts = np.full(tuple(output.acts.shape), UNLABELLED, np.float32)
    for row, (example, column) in enumerate(zip(examples, columns)):
        for key in column.keys() & schema.value_index.keys():
            gives[row, schema.value_index[key], column[key]] = 1
        for place, mention in enumerate((m for turn in example.turns for m in turn.mentions), len(schema.values)):
            if mention.key in column:
                gives[row, place, column[mention.key]] = 1
        count = len(example.turns)
        before[row] = [column[key] for key in example.before]
        gold[row, :count] = [[column[key] for key in keys] for keys in example.labels]
        real[row, :count], acts[row, :count] = 1, example.acts

    def tensor(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(output.events.device)

    keep, copy, take = output.events.float().softmax(-1).split([1, slots, width - 1 - slots], -1)
    new = (take.flatten(1, 2) @ tensor(gives)).unflatten(1, (turns, slots))
    belief = nn.functional.one_hot(tensor(before), gives.shape[-1]).float()
    beliefs = []
    for kept, copied, taken in zip(keep.unbind(1), copy.unbind(1), new.unbind(1)):
        copied_empty, copied_values = (copied @ belief).split([1, belief.shape[-1] - 1], -1)
        belief = (kept + copied_empty) * belief + nn.functional.pad(copied_values, (1, 0)) + taken
        beliefs.append(belief)
    chances, wanted = torch.stack(beliefs, 1), tensor(gold)
    # An empty label is also explained by a true value that the labels left out.
    empty, dontcare = chances[..., 0], chances[..., 1]
    left_out = config.missing_values * (1 - empty - dontcare).clamp_min(0) + config.missing_dontcare * dontcare
    losses = -(chances.gather(-1, wanted[..., None])[..., 0] + left_out * (wanted == 0) + 1e-7).log()
    losses = losses + _EVENT_COST * (1 - keep[..., 0]) * (keep[..., 0] > 0)

    labels = tensor(acts)
    act_losses = nn.functional.binary_cross_entropy_with_logits(output.acts, labels.clamp_min(0), reduction="none")
    return (losses * tensor(real)).sum() + config.act_weight * (act_losses * (labels != UNLABELLED)).sum()
