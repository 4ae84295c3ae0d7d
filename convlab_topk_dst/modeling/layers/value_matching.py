"""Scores for each slot's fixed candidates."""

from __future__ import annotations

import torch
from torch import Tensor, nn


class ValueMatching(nn.Module):
    """``-|| LayerNorm(Linear(slot)) - value ||`` (equations 14 and 15 of both papers)."""

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, slots: Tensor, values: Tensor) -> Tensor:
        """[..., S, width] and [V, width] give [..., S, V], in fp32: bf16 is too coarse for near distances."""
        points, values = self.norm(self.linear(slots)).float(), values.float()
        with torch.autocast(points.device.type, enabled=False):
            squared = nn.functional.linear(points * -2, values, values.square().sum(-1))
            return -(squared + points.square().sum(-1, keepdim=True)).clamp_min(1e-6).sqrt()
