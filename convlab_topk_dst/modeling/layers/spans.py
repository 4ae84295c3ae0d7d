"""Scores for any run of words as a slot's value."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ..batch import Batch
from .attention import MASKED, TurnBias
from .slot_attention import Context

MAX_SPAN_TOKENS = 32


class Spans(nn.Module):
    """Each slot scores where its span starts. Where a span stops is the same for all slots:

    P(last = j | first = i) = stop(j) * product over i <= k < j of (1 - stop(k))

    So the cost is one score for each token, not one for each pair of tokens.
    """

    START = -4.0  # Few words start a value.

    def __init__(self, *, hidden: int, width: int, window: int) -> None:
        super().__init__()
        self.key = nn.Linear(hidden, width)
        self.sides = nn.Linear(hidden, width)
        self.edges = nn.Linear(width // 2, 2)
        self.turn_bias = TurnBias(heads=1, window=window, steepest=2.0)

    def forward(self, query: Tensor, batch: Batch, context: Context, hinted: Tensor | None) -> tuple[Tensor, Tensor]:
        """[B, T, S, width] gives the scores to start, [B, T, S, tokens], and the logits to stop, [B, tokens]."""
        start, stop = self._edges(self.gaps(context.hidden), batch)
        start = context.cache.extend("span.start", start)
        stop = context.cache.extend("span.stop", stop)
        key = self.key(context.hidden)
        key = context.cache.extend("span.key", key if hinted is None else key + hinted)
        scores = (query.flatten(1, 2) @ key.transpose(1, 2)).unflatten(1, query.shape[1:3]).float()
        bias = self.turn_bias(context.turns, context.key_turns).float() + start.transpose(1, 2)[:, None]
        scores = scores * query.shape[-1] ** -0.5 + bias.transpose(1, 2)
        return scores, stop[..., 0]

    def gaps(self, hidden: Tensor) -> Tensor:
        """A vector for each gap between two tokens, [B, L - 1, width / 2]."""
        left, right = self.sides(hidden).chunk(2, -1)
        return nn.functional.gelu(left[:, :-1] + right[:, 1:])

    def _edges(self, gaps: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each gap between two tokens says whether a span starts after it, and whether one stops before it.

        A span always stops at the end of its utterance.
        """
        gaps = self.edges(gaps).float()
        start = nn.functional.pad(gaps[..., :1], (0, 0, 1, 0)) + self.START
        utterances = 2 * batch.token_turns + batch.segments
        stop = gaps[..., 1:].masked_fill((utterances[:, 1:] != utterances[:, :-1])[..., None], -MASKED)
        stop = torch.cat([stop, torch.full_like(start[:, :1], -MASKED)], 1)
        return start.masked_fill(~batch.edges[..., :1], MASKED), stop.masked_fill(~batch.edges[..., 1:], MASKED)
