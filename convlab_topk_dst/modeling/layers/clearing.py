"""The event that empties several slots at once."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from .slot_attention import Names


class Clearing(nn.Module):
    """The slots of a domain vote on dropping it, and all slots on starting again.

    One slot is cleared by its own candidate for no value.
    """

    RARE = -9.0

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.votes = nn.Linear(width, 2)

    def forward(self, slots: Tensor, names: Names) -> Tensor:
        """[B, T, S, width] gives the log-odds of clearing against keeping, [B, T, S, 1]."""
        domain, everything = (self.votes(self.norm(slots)).float() + self.RARE).unbind(-1)
        together = (names.domain_of[:, None] == names.domain_of).float()
        domain = (domain @ (together / together.sum(0))).float()
        everything = everything.mean(-1, keepdim=True).expand_as(domain)
        return torch.stack([domain, everything], -1).logsumexp(-1, keepdim=True)
