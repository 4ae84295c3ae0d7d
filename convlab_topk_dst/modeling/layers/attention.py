"""What every attention here shares: heads, the bias for distance in turns, and the cache."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn

MASKED = -1e4
"""Added to a score to give it no weight. It is finite, so that a row of padding yields no NaN."""


def split_heads(vectors: Tensor, heads: int) -> Tensor:
    """``[..., n, width]`` to ``[..., heads, n, width / heads]``."""
    return vectors.unflatten(-1, (heads, -1)).transpose(-3, -2)


def merge_heads(vectors: Tensor) -> Tensor:
    return vectors.transpose(-3, -2).flatten(-2)


class TurnBias(nn.Module):
    """A learned score for each head and each distance in turns. It masks later turns and those past the window.

    With a window of 0 it is a plain mask, and has nothing to learn.
    """

    _SCALE = 10.0  # The table has few weights and far to go, so it moves faster than the learning rate.

    def __init__(self, *, heads: int, window: int, steepest: float = 4.0, flattest: float = 0.1) -> None:
        super().__init__()
        slopes = steepest * (flattest / steepest) ** torch.linspace(0, 1, heads)
        table = -slopes[:, None] * torch.arange(window + 1.0).sqrt() / self._SCALE
        self.table = nn.Parameter(table, requires_grad=window > 0)

    def forward(self, query_turns: Tensor, key_turns: Tensor) -> Tensor:
        """``[queries]`` and ``[batch, keys]``, in which padding is -1, give ``[batch, heads, queries, keys]``."""
        distance = query_turns[:, None] - key_turns[:, None, :]
        reach = self.table.shape[1]
        distance = distance.masked_fill((distance < 0) | (distance > reach) | (key_turns[:, None, :] < 0), reach)
        if self.training:
            # On a GPU, an index's backward pass adds up each distance's many gradients one after another.
            return self.scores().index_select(1, distance.flatten()).unflatten(1, distance.shape).transpose(0, 1)
        return self.scores()[:, distance].transpose(0, 1)

    def labelled_axes(self) -> tuple[list[str], list[str]]:
        """The table's heads and distances. A head is the same only among as many heads."""
        heads, distances = self.table.shape
        return [f"{head} of {heads}" for head in range(heads)], list(map(str, range(distances)))

    def scores(self) -> Tensor:
        """By head and distance, with the mask after the furthest."""
        return nn.functional.pad(self.table * self._SCALE, (0, 1), value=MASKED)


class Cache:
    """What a dialogue's earlier tokens and mentions left for later exchanges to attend to.

    A pass reads ``past`` and fills ``present``, so several continuations can share one past.
    Every tensor, or array on ONNX Runtime, has its tokens or mentions on the last axis but one.
    """

    def __init__(self, past: dict[str, Any] | None = None) -> None:
        self.past = past or {}
        self.present: dict[str, Any] = {}

    def extend(self, name: str, new: Tensor) -> Tensor:
        self.present[name] = torch.cat([self.past[name], new], -2) if name in self.past else new
        return self.present[name]

    def last(self, *, tokens: int, mentions: int) -> dict[str, Any]:
        """The past for the next pass: the newest of what this one saw."""
        return {
            name: tensor[..., tensor.shape[-2] - (mentions if name.startswith("mention") else tokens) :, :]
            for name, tensor in self.present.items()
        }
