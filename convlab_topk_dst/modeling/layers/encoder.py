"""BERT, with attention that runs forward in turns and can resume from a cache."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ..batch import Batch
from ..config import EncoderShape
from .attention import Cache, TurnBias, merge_heads, split_heads

_FUSED_ATTENTION = getattr(nn.functional, "scaled_dot_product_attention", None)  # from torch 2.0


class EncoderLayer(nn.Module):
    def __init__(self, shape: EncoderShape, *, dropout: float) -> None:
        super().__init__()
        self.heads = shape.heads
        self.query_key_value = nn.Linear(shape.hidden, 3 * shape.hidden)
        self.output = nn.Linear(shape.hidden, shape.hidden)
        self.attention_norm = nn.LayerNorm(shape.hidden, shape.epsilon)
        self.expand = nn.Linear(shape.hidden, shape.feed_forward)
        self.contract = nn.Linear(shape.feed_forward, shape.hidden)
        self.output_norm = nn.LayerNorm(shape.hidden, shape.epsilon)
        self.dropout = dropout

    def forward(self, hidden: Tensor, bias: Tensor, cache: Cache, name: str) -> Tensor:
        """``hidden`` is [B, L, hidden]. ``bias`` is [B, heads, L or 1, cached and new tokens]."""
        query, key, value = (split_heads(part, self.heads) for part in self.query_key_value(hidden).chunk(3, -1))
        key, value = cache.extend(f"{name}.key", key), cache.extend(f"{name}.value", value)
        if _FUSED_ATTENTION and not self.training:
            attended = _FUSED_ATTENTION(query, key, value, bias)
        else:
            # Written out, because the fused attention's backward pass is slow in bf16 on a CPU.
            bias, query, key, value = (part.flatten(0, 1) for part in (bias, query, key, value))
            scores = torch.baddbmm(bias, query, key.transpose(1, 2), alpha=query.shape[-1] ** -0.5)
            attended = torch.bmm(self._drop(scores.softmax(-1)), value).unflatten(0, (-1, self.heads))
        hidden = self.attention_norm(hidden + self._drop(self.output(merge_heads(attended))))
        return self.output_norm(hidden + self._drop(self.contract(nn.functional.gelu(self.expand(hidden)))))

    def _drop(self, values: Tensor) -> Tensor:
        return nn.functional.dropout(values, self.dropout) if self.training and self.dropout else values


class Encoder(nn.Module):
    """Given one exchange and no tags, this is plain BERT."""

    def __init__(self, shape: EncoderShape, *, window: int, dropout: float) -> None:
        super().__init__()
        self.words = nn.Embedding(shape.vocabulary, shape.hidden)
        self.positions = nn.Embedding(shape.positions, shape.hidden)
        self.segments = nn.Embedding(2, shape.hidden)
        self.norm = nn.LayerNorm(shape.hidden, shape.epsilon)
        self.dropout = nn.Dropout(dropout)
        self.layers = nn.ModuleList(EncoderLayer(shape, dropout=dropout) for _ in range(shape.layers))
        self.turn_bias = TurnBias(heads=shape.heads, window=window, steepest=4.0, flattest=0.7)

    def forward(self, batch: Batch, key_turns: Tensor, cache: Cache, tags: Tensor | None = None) -> Tensor:
        """``key_turns`` is [B, cached and new tokens]. ``tags`` is added to the embeddings. Gives [B, L, hidden]."""
        embedded = self.words(batch.tokens) + self.positions(batch.positions) + self.segments(batch.segments)
        hidden = self.dropout(self.norm(embedded if tags is None else embedded + tags))
        bias = self.turn_bias(batch.turns, key_turns)
        if len(batch.turns) > 1:
            # A product with a one-hot matrix, as an index would make the backward pass many times slower.
            bias = (batch.token_turns[:, None, :, None] == batch.turns).to(hidden.dtype) @ bias
        hidden = hidden.to(bias.dtype)
        for number, layer in enumerate(self.layers):
            hidden = layer(hidden, bias, cache, f"encoder.{number}")
        return hidden
