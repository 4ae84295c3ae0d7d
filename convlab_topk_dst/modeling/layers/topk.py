"""Top-k slot self-attention (Yang et al., 2022)."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ..config import ALL
from .attention import merge_heads, split_heads


def topk_softmax(scores: Tensor, k: int) -> Tensor:
    """A softmax over each row's k largest scores, and zero elsewhere. Exactly k survive a tie."""
    if k == ALL or k >= scores.shape[-1]:
        return scores.softmax(-1)
    largest, places = scores.topk(k)
    weights = largest.softmax(-1)
    return torch.zeros_like(scores, dtype=weights.dtype).scatter(-1, places, weights)


class TopKLayer(nn.Module):
    """Equations 9 to 13. Both residuals are taken after the LayerNorm.

    F~ = LayerNorm(F)    G  = TopkAtt(F~, F~, F~) + F~
    G~ = LayerNorm(G)    F' = FFN(G~) + G~
    """

    def __init__(self, *, width: int, heads: int, k: int, feed_forward: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.k = heads, k
        self.attention_norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.output = nn.Linear(width, width)
        self.feed_forward_norm = nn.LayerNorm(width)
        self.expand = nn.Linear(width, feed_forward)
        self.contract = nn.Linear(feed_forward, width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, slots: Tensor) -> tuple[Tensor, Tensor]:
        """[..., S, width] gives the same, and the weights, [..., heads, S, S]."""
        slots = self.attention_norm(slots)
        query, key, value = split_heads(self.query_key_value(slots), 3 * self.heads).chunk(3, -3)
        weights = topk_softmax(query @ key.transpose(-1, -2) * query.shape[-1] ** -0.5, self.k)
        slots = self.feed_forward_norm(slots + self.dropout(self.output(merge_heads(weights @ value))))
        return slots + self.dropout(self.contract(self.expand(slots).relu())), weights
