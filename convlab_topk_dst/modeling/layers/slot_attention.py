"""Slot attention, and the ablation of DDSA that is made of it."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .attention import Cache, TurnBias, merge_heads, split_heads


class Names(NamedTuple):
    """The vectors that the readers ask with, each ``width`` wide."""

    domains: Tensor
    """[D]: "hotel"."""
    bare_slots: Tensor
    """[N]: "area"."""
    slots: Tensor
    """[S]: "hotel area"."""
    domain_of: Tensor
    """[S]: each slot's place in ``domains``."""
    bare_slot_of: Tensor
    """[S]: each slot's place in ``bare_slots``."""


class Context(NamedTuple):
    """The encoded dialogue."""

    hidden: Tensor
    """[B, L, hidden]: the new tokens."""
    turns: Tensor
    """[T]"""
    key_turns: Tensor
    """[B, cached and new tokens]"""
    cache: Cache
    slot_bias: Tensor | None = None
    """[B, heads, S, cached and new tokens]: added to slot attention's scores."""


class NameAttention(nn.Module):
    """Multi-head attention of names over the tokens, once for each turn (top-k paper, equations 4 to 7)."""

    def __init__(self, *, hidden: int, width: int, heads: int, window: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(hidden, width)
        self.value = nn.Linear(hidden, width)
        self.output = nn.Linear(width, width)
        self.turn_bias = TurnBias(heads=heads, window=window)

    def forward(self, names: Tensor, context: Context, label: str, bias: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """[n, width] gives what was read, [B, T, n, width], and the weights, [B, heads, T, n, tokens]."""
        query = split_heads(self.query(names), self.heads)
        key = context.cache.extend(f"{label}.key", split_heads(self.key(context.hidden), self.heads))
        value = context.cache.extend(f"{label}.value", split_heads(self.value(context.hidden), self.heads))
        weights = weights_by_turn(query, key, self.turn_bias(context.turns, context.key_turns), bias)
        read = merge_heads(weights.flatten(2, 3) @ value).unflatten(1, (len(context.turns), -1))
        return self.output(read), weights


def weights_by_turn(query: Tensor, key: Tensor, bias: Tensor, name_bias: Tensor | None = None) -> Tensor:
    """[heads, n, d], [B, heads, tokens, d] and [B, heads, T, tokens] give [B, heads, T, n, tokens]."""
    scores = (query * query.shape[-1] ** -0.5) @ key.transpose(-1, -2)
    scores = scores if name_bias is None else scores + name_bias
    return (scores[:, :, None] + bias[:, :, :, None].to(scores.dtype)).softmax(-1)


class NameJoin(nn.Module):
    """``W2 ReLU(W1 [slot; read] + b1) + b2`` (top-k paper, equation 8)."""

    def __init__(self, *, width: int, read_width: int) -> None:
        super().__init__()
        self.first = nn.Linear(width + read_width, width)
        self.second = nn.Linear(width, width)

    def forward(self, slots: Tensor, read: Tensor) -> Tensor:
        slots = slots.to(read.dtype).expand(*read.shape[:-1], -1)
        return self.second(self.first(torch.cat([slots, read], -1)).relu())


class SlotAttention(nn.Module):
    """Each domain-slot pair reads the dialogue with one query."""

    def __init__(self, *, hidden: int, width: int, heads: int, window: int) -> None:
        super().__init__()
        self.attention = NameAttention(hidden=hidden, width=width, heads=heads, window=window)
        self.join = NameJoin(width=width, read_width=width)

    def forward(self, names: Names, context: Context) -> tuple[Tensor, dict[str, Tensor]]:
        """Gives [B, T, S, width], and the weights over the tokens by what asked."""
        read, weights = self.attention(names.slots, context, "reader", context.slot_bias)
        return self.join(names.slots, read), {"slots": weights}


class PlainAttention(nn.Module):
    """The DDSA paper's ablation: domains and bare slots read apart, and their readings are concatenated."""

    def __init__(self, *, hidden: int, width: int, heads: int, window: int) -> None:
        super().__init__()
        self.domain_attention = NameAttention(hidden=hidden, width=width, heads=heads, window=window)
        self.slot_attention = NameAttention(hidden=hidden, width=width, heads=heads, window=window)
        self.join = NameJoin(width=width, read_width=2 * width)

    def forward(self, names: Names, context: Context) -> tuple[Tensor, dict[str, Tensor]]:
        domains, domain_weights = self.domain_attention(names.domains, context, "reader.domains")
        slots, slot_weights = self.slot_attention(names.bare_slots, context, "reader.slots")
        read = torch.cat([domains.index_select(2, names.domain_of), slots.index_select(2, names.bare_slot_of)], -1)
        return self.join(names.slots, read), {"domains": domain_weights, "bare_slots": slot_weights}
