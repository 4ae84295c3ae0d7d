"""The loss: for each turn and slot, how unlikely it is that some event gives the labelled value."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ..modeling.layers.attention import MASKED
from ..modeling.network import Output
from .acts import act_loss
from .targets import Targets

_LEAST = 1e-9
"""A label that the network finds less likely than this is taken for a mistake, and teaches little."""


def summed_loss(output: Output, targets: Targets, act_weight: float) -> Tensor:
    """For a batch of one row. As under the decoding rule ``vacant``, nothing is copied from an empty slot."""
    logits, slots = output.events[0].float(), targets.filled.shape[1]
    void = nn.functional.pad(~targets.filled, (1, logits.shape[-1] - 1 - slots))
    chances = (logits + void[:, None] * MASKED).softmax(-1)
    first_span = targets.right.shape[-1]
    explained = (chances[..., :first_span] * targets.right).sum(-1)
    reachable = targets.right.any(-1)

    turn, slot, first, last = targets.spans.unbind(1)
    by_span = chances[turn, slot, first_span + first] * _chance_of_ending(output.stops[0][turn, slot], first, last)
    explained = explained.index_put((turn, slot), by_span, accumulate=True)
    reachable[turn, slot] = True

    turn, slot, event = targets.shifts.unbind(1)
    possible, right = targets.shift_sources.unbind(1)
    sources = (logits[turn, slot, 1 : 1 + slots] + ~possible * MASKED).softmax(-1)
    explained = explained.index_put((turn, slot), chances[turn, slot, event] * (sources * right).sum(-1), True)
    reachable[turn, slot] = True
    return act_weight * act_loss(output.acts[0], targets.acts) - ((explained + _LEAST).log() * reachable).sum()


def _chance_of_ending(stops: Tensor, first: Tensor, last: Tensor) -> Tensor:
    """``stops`` is [n, tokens]. A span goes on at each token from its first, and stops at its last."""
    tokens, stops = torch.arange(stops.shape[1], device=stops.device), stops.float()
    going = (tokens >= first[:, None]) & (tokens < last[:, None])
    ending = tokens == last[:, None]
    return (nn.functional.logsigmoid(-stops) * going + nn.functional.logsigmoid(stops) * ending).sum(1).exp()
