"""The loss: how unlikely the labelled states are under the belief that the model's events build up."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..decoding.update import arriving, blend, is_filled
from ..modeling.network import Output
from .labels import UNLABELLED
from .presets import TrainingConfig
from .targets import Targets

_EVENT_COST = 0.05
"""Giving a slot the value that it has explains the labels as well as keeping it does. This cost makes the model keep
it, so that silence about a slot never wipes it, nor brings an older value back."""
_LEAST, _LEAST_IF_EXACT = 1e-7, 1e-12
"""A label that the model finds less likely than this is taken for a mistake, and teaches little."""
_LEAST_IF_TAUGHT = 1e-5
"""The floor in the divergence from a teacher. It is higher because that loss also reads the last column of
``Beliefs.chances``, "any other value", which is a difference of fp32 sums and mere rounding noise below this."""
_BOUNDARY_WEIGHT = 0.3
"""Every labelled span also teaches where it stops, even where the slot took a mention instead."""


class Beliefs(NamedTuple):
    chances: Tensor
    """[B, T, S, K], after each turn."""
    changing: Tensor
    """[B, T, S]: how likely any event but keeping is. The papers' model has no events, so this is 0."""
    ends: Tensor
    """Each labelled span's log-probability given its start."""


class Taught(NamedTuple):
    chances: Tensor
    """A teacher's, as in ``Beliefs``."""
    shares: Tensor
    """[S]: how much of each slot's loss is the distance from them."""


def summed_loss(output: Output, targets: Targets, config: TrainingConfig, taught: Taught | None = None) -> Tensor:
    """The sum over turns and slots. Exact labels have no need of a teacher."""
    chances, changing, ends = beliefs(output, targets, vacant=config.vacant)
    # An empty label is also explained by a true value that the labels left out.
    left_out = config.missing_values * chances[..., 2:].sum(-1) + config.missing_dontcare * chances[..., 1]
    explained = (chances * targets.right).sum(-1) + left_out * targets.right[..., 0]
    losses = -(explained + torch.where(targets.exact, _LEAST_IF_EXACT, _LEAST)).clamp(max=1).log()
    if taught is not None:
        apart = (taught.chances * ((taught.chances + _LEAST_IF_TAUGHT) / (chances + _LEAST_IF_TAUGHT)).log()).sum(-1)
        losses = losses + taught.shares * ~targets.exact * (apart - losses)
    losses = losses + _EVENT_COST * changing
    return (
        (losses * targets.right.any(-1)).sum().float()
        + config.act_weight * act_loss(output.acts, targets.acts)
        - _BOUNDARY_WEIGHT * ends.clamp_min(-30).sum()
    )


def act_loss(logits: Tensor, labels: Tensor) -> Tensor:
    losses = nn.functional.binary_cross_entropy_with_logits(logits, labels.clamp_min(0), reduction="none")
    return (losses * (labels != UNLABELLED)).sum()


def beliefs(output: Output, targets: Targets, *, vacant: bool = False) -> Beliefs:
    """With ``vacant``, under the decoding rule of that name."""
    ends, spans = _span_ends(output.stops, targets)
    gives, odds = torch.cat([targets.gives, spans], 1), output.events.float().softmax(-1)
    stay, take = odds.tensor_split([odds.shape[-1] - gives.shape[1]], -1)
    known = (take.flatten(1, 2) @ gives).unflatten(1, odds.shape[1:3]).double()
    other = (take.sum(-1, keepdim=True).double() - known.sum(-1, keepdim=True)).clamp_min(0)
    keeps, slots = stay.shape[-1] > 0, odds.shape[2]
    # In fp64 and summing to 1 exactly, so that a small chance of keeping survives as 1 minus the rest.
    stay = stay.double() if keeps else other.new_zeros(*odds.shape[:3], 1 + slots)
    parts = torch.cat([stay, known[..., :-1], other], -1)

    belief, found, changing = targets.before.double(), [], []
    fits = torch.arange(known.shape[-1], device=odds.device) > 0
    trusted = targets.exact[..., None] & targets.right.any(-1, keepdim=True)
    for turn_odds, right, sure in zip(parts.unbind(1), targets.right.unbind(1), trusted.unbind(1)):
        if vacant and keeps:
            turn_odds = _vacant(turn_odds, belief)
        shares = turn_odds / turn_odds.sum(-1, keepdim=True)
        keep, copy, taken = shares.split([1, slots, known.shape[-1]], -1)
        belief = blend(belief, arriving(belief, copy, taken, fits))
        found.append(belief)
        changing.append(1 - keep[..., 0])
        belief = torch.where(sure, _corrected(belief, right), belief)
    return Beliefs(torch.stack(found, 1), keeps * torch.stack(changing, 1), ends)


def _vacant(odds: Tensor, belief: Tensor) -> Tensor:
    """The decoding rule, on one turn's odds to keep, to copy each slot and to take each value: [B, S, 1 + S + K]."""
    slots = belief.shape[1]
    keep, copy, taken = odds.tensor_split([1, 1 + slots], -1)
    copy = copy * is_filled(belief[:, None, :, 0])
    held = copy.diagonal(dim1=1, dim2=2)
    return torch.cat([keep + held[..., None], copy - held.diag_embed(), taken], -1)


def _corrected(belief: Tensor, right: Tensor) -> Tensor:
    """The belief given that the labels are right.

    Without this, doubt about an earlier turn explains a withdrawn or changed value better than a rare event does, and
    the event is never learnt.
    """
    known = (belief.detach() + _LEAST_IF_EXACT) * right
    return known / known.sum(-1, keepdim=True).clamp_min(_LEAST_IF_EXACT)


def _span_ends(stops: Tensor, targets: Targets) -> tuple[Tensor, Tensor]:
    """Each labelled span's log-probability given its start; and [B, tokens, K], what a span from each token gives."""
    row, first, last, column = targets.spans.unbind(1)
    going = nn.functional.pad(nn.functional.logsigmoid(-stops.double()).cumsum(1), (1, 0))
    ends = nn.functional.logsigmoid(stops[row, last].float()) + (going[row, last] - going[row, first]).float()
    gives = targets.gives.new_zeros(*stops.shape, targets.gives.shape[-1])
    return ends, gives.index_put((row, first, column), ends.exp(), accumulate=True)
