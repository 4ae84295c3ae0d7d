"""The loss: how unlikely the labelled states are under the belief that the model's events build up."""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..decoding.update import arriving, blend
from ..modeling.network import KEEP, Event, Output
from ..ontology.slots import DONTCARE, EMPTY
from .labels import UNLABELLED, Example
from .presets import TrainingConfig

_EVENT_COST = 0.05
"""Giving a slot the value that it has explains the labels as well as keeping it does. This cost makes the model keep
it, so that silence about a slot never wipes it, nor brings an older value back."""
_LEAST, _LEAST_IF_EXACT = 1e-7, 1e-12
"""A label that the model finds less likely than this is taken for a mistake, and teaches little."""
_BOUNDARY_WEIGHT = 0.3
"""Every labelled span also teaches where it stops, even where the slot took a mention instead."""


class _Targets(NamedTuple):
    """Only the labels' own values are followed, as K columns of each dialogue. The last stands for all others."""

    gives: Tensor
    """[B, candidates and mentions, K]: the value that each event gives."""
    spans: Tensor
    """[n, 4]: each labelled span's dialogue, first and last token, and value."""
    before: Tensor
    """[B, S, K]"""
    right: Tensor
    """[B, T, S, K], all zero for padding."""
    acts: Tensor


def summed_loss(
    output: Output, examples: Sequence[Example], events: Sequence[Event], slots: Sequence[int], config: TrainingConfig
) -> Tensor:
    """The sum over turns and slots. ``events`` names the output's first columns, and ``slots`` its rows."""
    keys = [event for event in events if isinstance(event, str)]
    targets = _targets(output, examples, keys, len(events) - len(keys), slots)
    ends, spans = _span_ends(output.stops, targets)
    odds = output.events.float().softmax(-1)
    stay, take = odds.tensor_split([len(events) - len(keys)], -1)
    known = (take.flatten(1, 2) @ torch.cat([targets.gives, spans], 1)).unflatten(1, odds.shape[1:3]).double()
    other = (take.sum(-1, keepdim=True).double() - known.sum(-1, keepdim=True)).clamp_min(0)
    keeps = events[0] == KEEP
    # In fp64 and summing to 1 exactly, so that a small chance of keeping survives as 1 minus the rest.
    stay = stay.double() if keeps else other.new_zeros(*odds.shape[:3], 1 + len(slots))
    parts = torch.cat([stay, known[..., :-1], other], -1)
    keep, copy, taken = (parts / parts.sum(-1, keepdim=True)).split([1, len(slots), known.shape[-1]], -1)

    belief, beliefs = targets.before.double(), []
    fits = torch.arange(known.shape[-1], device=odds.device) > 0
    exact = torch.tensor([example.exact for example in examples], device=odds.device)[:, None, None]
    for copied, own, right in zip(copy.unbind(1), taken.unbind(1), targets.right.unbind(1)):
        belief = blend(belief, arriving(belief, copied, own, fits))
        beliefs.append(belief)
        belief = torch.where(exact & right.any(-1, keepdim=True), _corrected(belief, right), belief)
    chances = torch.stack(beliefs, 1)
    # An empty label is also explained by a true value that the labels left out.
    left_out = config.missing_values * chances[..., 2:].sum(-1) + config.missing_dontcare * chances[..., 1]
    explained = (chances * targets.right).sum(-1) + left_out * targets.right[..., 0]
    losses = -(explained + torch.where(exact, _LEAST_IF_EXACT, _LEAST)).clamp(max=1).log()
    losses = losses + _EVENT_COST * keeps * (1 - keep[..., 0])

    acts = nn.functional.binary_cross_entropy_with_logits(output.acts, targets.acts.clamp_min(0), reduction="none")
    return (
        (losses * targets.right.any(-1)).sum().float()
        + config.act_weight * (acts * (targets.acts != UNLABELLED)).sum()
        - _BOUNDARY_WEIGHT * ends.clamp_min(-30).sum()
    )


def _corrected(belief: Tensor, right: Tensor) -> Tensor:
    """The belief given that the labels are right.

    Without this, doubt about an earlier turn explains a withdrawn or changed value better than a rare event does, and
    the event is never learnt.
    """
    known = (belief.detach() + _LEAST_IF_EXACT) * right
    return known / known.sum(-1, keepdim=True).clamp_min(_LEAST_IF_EXACT)


def _span_ends(stops: Tensor, targets: _Targets) -> tuple[Tensor, Tensor]:
    """Each labelled span's log-probability given its start; and [B, tokens, K], what a span from each token gives."""
    row, first, last, column = targets.spans.unbind(1)
    going = nn.functional.pad(nn.functional.logsigmoid(-stops.double()).cumsum(1), (1, 0))
    ends = nn.functional.logsigmoid(stops[row, last].float()) + (going[row, last] - going[row, first]).float()
    gives = targets.gives.new_zeros(*stops.shape, targets.gives.shape[-1])
    return ends, gives.index_put((row, first, column), ends.exp(), accumulate=True)


def _targets(
    output: Output, examples: Sequence[Example], keys: list[str], skipped: int, slots: Sequence[int]
) -> _Targets:
    columns = []
    for example in examples:
        labelled = (key for row in example.labels for own in row for key in own)
        columns.append({key: at for at, key in enumerate(dict.fromkeys([EMPTY, DONTCARE, *example.before, *labelled]))})
    (batch, turns, _, width), count = output.events.shape, max(map(len, columns)) + 1
    gives = np.zeros((batch, width - skipped - output.stops.shape[1], count), np.float32)
    before, right = np.zeros((batch, len(slots), count), bool), np.zeros((batch, turns, len(slots), count), bool)
    acts, spans = np.full(tuple(output.acts.shape), UNLABELLED, np.float32), []
    for row, (example, column) in enumerate(zip(examples, columns)):
        mentions = ((at, mention.key) for at, turn in enumerate(example.turns) for mention in turn.mentions)
        for place, key in enumerate([*keys, *(example.resolved.get(own, own[1]) for own in mentions)]):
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
    arrays = gives, np.array(spans, np.int64).reshape(-1, 4), before, right, acts
    return _Targets(*(torch.from_numpy(array).to(output.events.device) for array in arrays))
