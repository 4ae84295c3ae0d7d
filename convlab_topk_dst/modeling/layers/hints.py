"""A learned vector for each hint."""

from __future__ import annotations

from torch import Tensor, nn

from ...text.types import Hint
from ..batch import Batch


class Hints(nn.Module):
    """Hints reach the encoder, and also go straight into the keys at which slots point.

    So "the second one" has only to turn a slot's query towards the vector of ``Hint.SECOND``.
    """

    _SCALE = 6.0  # A hint must outweigh all else in a key, so it moves faster than the learning rate.

    def __init__(self, *, hidden: int, width: int, count: int = len(Hint)) -> None:
        super().__init__()
        self.embedding = nn.Linear(count, hidden, bias=False)
        self.key = nn.Linear(count, width, bias=False)
        nn.init.normal_(self.embedding.weight, std=0.005)
        nn.init.normal_(self.key.weight, std=0.03)

    def embed(self, batch: Batch) -> Tensor:
        """What is added to the tokens' embeddings, [B, L, hidden]."""
        return self.embedding(batch.hints.to(self.embedding.weight.dtype))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """What is added to the keys of the mentions, [B, M, width], and of the spans' starts, [B, L, width]."""
        mentions = batch.mention_hints.to(self.key.weight.dtype) * self._SCALE
        tokens = batch.hints.to(self.key.weight.dtype) * self._SCALE
        return self.key(mentions), self.key(tokens)
