"""The model's input. B counts dialogues, L tokens, T turns, M mentions and S slots."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor

from .schema import Scope


class Batch(NamedTuple):
    tokens: Tensor
    """[B, L]"""
    positions: Tensor
    """[B, L], from 0 in each exchange."""
    segments: Tensor
    """[B, L]: 1 for the user's words."""
    token_turns: Tensor
    """[B, L]: the exchange that each token is in, or -1 for padding."""
    turns: Tensor
    """[T]: the exchanges to score."""
    tags: Tensor
    """[B, L, 0]. For a legacy network it is [B, L, S]: whether the token is part of a value of the slot."""
    mention_spans: Tensor
    """[B, M, 2]: first and last token."""
    mention_turns: Tensor
    """[B, M], or -1 for padding."""
    mention_forms: Tensor
    """[B, M]"""
    mention_slots: Tensor
    """[B, M, S]: whether the slot can take the mentioned value."""
    edges: Tensor
    """[B, L, 2]: whether the token is the first of a word, and whether it is the last."""
    hints: Tensor
    """[B, L, hints]: whether each ``Hint`` holds for the token."""
    mention_hints: Tensor
    """[B, M, hints]"""

    def to(self, device: torch.device) -> Batch:
        if device == self.tokens.device:
            return self
        return Batch(*(tensor.to(device, non_blocking=device.type == "cuda") for tensor in self))

    def padded(self, multiple: int) -> Batch:
        """With as many tokens as the next ``multiple``."""
        extra = -self.tokens.shape[1] % multiple
        padding = {"tokens": 0, "positions": 0, "segments": 0, "token_turns": -1, "tags": 0, "edges": 0, "hints": 0}
        longer = {}
        for name, value in padding.items():
            tensor = getattr(self, name)
            longer[name] = torch.cat([tensor, tensor.new_full((len(tensor), extra, *tensor.shape[2:]), value)], 1)
        return self._replace(**longer)

    def within(self, scope: Scope | None) -> Batch:
        if scope is None:
            return self
        return self._replace(mention_slots=self.mention_slots[..., scope.slots.to(self.tokens.device)])
