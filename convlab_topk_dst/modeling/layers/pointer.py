"""Scores for the ways in which a slot gets a value other than a fixed candidate."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ..batch import Batch
from .attention import MASKED, TurnBias
from .slot_attention import Context


class Pointer(nn.Module):
    """A slot keeps its value, copies another slot's, or takes one that the text mentions."""

    KEEP, COPY = 5.0, -3.0  # Most slots keep their value in most turns, so training starts there.
    HOLD = KEEP - COPY  # A slot that may copy itself keeps its value by that too.

    def __init__(self, *, hidden: int, width: int, forms: int, window: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.sizes = (1, width // 4, width // 4, width)
        self.project = nn.Linear(width, sum(self.sizes))
        self.mention_key = nn.Linear(2 * hidden, width)
        self.form = nn.Embedding(forms, width)
        nn.init.zeros_(self.form.weight)
        self.turn_bias = TurnBias(heads=1, window=window, steepest=2.0)

    def forward(
        self, slots: Tensor, batch: Batch, context: Context, copy_bias: Tensor, hinted: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """[B, T, S, width] gives the scores to keep [B, T, S, 1], copy [B, T, S, S] and point [B, T, S, mentions],
        and the query that pointed, [B, T, S, width]. ``hinted`` is added to the mentions' keys."""
        keep, copy_query, copy_key, query = self.project(self.norm(slots)).split(self.sizes, -1)
        copy = (copy_query @ copy_key.transpose(-1, -2)).float() * self.sizes[1] ** -0.5 + copy_bias

        spans = batch.mention_spans
        rows = torch.arange(len(spans), device=spans.device)[:, None, None]
        key = self.mention_key(context.hidden[rows, spans].flatten(-2)) + self.form(batch.mention_forms)
        key = context.cache.extend("mention.key", key if hinted is None else key + hinted)
        allowed = context.cache.extend("mention.slots", batch.mention_slots).transpose(1, 2)[:, None]
        turns = context.cache.extend("mention.turns", batch.mention_turns[..., None])[..., 0]
        point = (query.flatten(1, 2) @ key.transpose(1, 2)).unflatten(1, query.shape[1:3]).float()
        point = point * self.sizes[3] ** -0.5 + self.turn_bias(context.turns, turns).transpose(1, 2).float()
        return keep.float() + self.KEEP, copy + self.COPY, point.masked_fill(~allowed, MASKED), query
