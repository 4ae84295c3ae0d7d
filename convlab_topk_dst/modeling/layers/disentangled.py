"""Disentangled domain-slot attention (Yang et al., 2023), read as compositional attention."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ...errors import TrackerError
from .attention import TurnBias, split_heads
from .slot_attention import Context, NameJoin, Names, weights_by_turn


class DisentangledAttention(nn.Module):
    """Domains choose where to look, and bare slots choose what to take from there.

    1. Each domain attends over the tokens with ``domain_heads`` heads, and each head reads ``slot_heads``
       value projections (equations 1 to 5).
    2. Each bare slot takes a softmax over a head's readings (6 to 10), and the heads are joined (11, 12).
    3. A linear map along the domain x slot axis leaves the real pairs (13).
    """

    def __init__(
        self,
        *,
        hidden: int,
        width: int,
        domain_heads: int,
        slot_heads: int,
        inner_width: int,
        window: int,
        selection: Tensor | None,
    ) -> None:
        """``selection``, [S, D * N], is where the map of step 3 starts. Without it, the map picks the real pairs."""
        super().__init__()
        if hidden % domain_heads:
            raise TrackerError(f"domain_heads ({domain_heads}) must divide the encoder's width ({hidden})")
        self.domain_heads, self.slot_heads = domain_heads, slot_heads
        reading = hidden // domain_heads
        self.domain_query = nn.Linear(width, hidden)
        self.domain_key = nn.Linear(hidden, hidden)
        self.value = nn.Linear(hidden, slot_heads * reading)
        self.turn_bias = TurnBias(heads=domain_heads, window=window)
        self.slot_query = nn.Linear(width, inner_width)
        self.slot_key = nn.Linear(reading, inner_width // domain_heads, bias=False)
        # Readings of one head differ by which projection made them, so the key's bias is one for each.
        self.slot_key_bias = nn.Parameter(torch.randn(slot_heads, inner_width // domain_heads) * 2)
        self.pairs = None if selection is None else nn.Parameter(selection.clone())
        self.output = nn.Linear(hidden, width)
        self.join = NameJoin(width=width, read_width=width)

    def forward(self, names: Names, context: Context) -> tuple[Tensor, dict[str, Tensor]]:
        """Gives [B, T, S, width], and the domains' weights over the tokens, [B, heads, T, D, tokens]."""
        query = split_heads(self.domain_query(names.domains), self.domain_heads)
        key = context.cache.extend("reader.key", split_heads(self.domain_key(context.hidden), self.domain_heads))
        value = context.cache.extend("reader.value", self.value(context.hidden))
        weights = weights_by_turn(query, key, self.turn_bias(context.turns, context.key_turns))
        batch, heads, turns, domains, _ = weights.shape
        readings = (weights.flatten(1, 3) @ value).view(batch, heads, turns * domains, self.slot_heads, -1)

        # q . (W r + b) = (q W) . r + q . b, which spares projecting every reading.
        slot_query = split_heads(self.slot_query(names.bare_slots), heads) * self.slot_key.out_features**-0.5
        scores = torch.einsum("hnd,bhxrd->bhxnr", slot_query @ self.slot_key.weight, readings)
        choice = (scores + (slot_query @ self.slot_key_bias.T)[:, None]).softmax(-1)
        every_pair = (choice @ readings).view(batch, heads, turns, domains * len(names.bare_slots), -1)
        if self.pairs is None:
            bare_slots = names.bare_slot_of.amax(0) + 1  # A tensor, as a graph takes schemas of any size.
            picked = every_pair.index_select(3, names.domain_of * bare_slots + names.bare_slot_of)
            real_pairs = picked.permute(0, 2, 3, 1, 4).flatten(-2)
        else:
            real_pairs = torch.einsum("sp,bhtpd->btshd", self.pairs, every_pair).flatten(-2)
        return self.join(names.slots, self.output(real_pairs)), {"domains": weights}
