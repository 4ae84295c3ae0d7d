"""How far the words around a token are those that name and describe a slot."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ..batch import Batch
from .attention import MASKED, split_heads

TEXTS = 3
"""A slot's name, its description, and its domain's name."""


def unit_length(vectors: Tensor) -> Tensor:
    """A zero vector stays zero. Some encoders have one as the embedding of padding."""
    return vectors / (vectors.square().sum(-1, keepdim=True) + 1e-20).sqrt()


class Cues(nn.Module):
    """A token *matches* each of a slot's texts by its cosine with the nearest word there, and by how far that is above
    the mean of all slots. Each token attends to the words that govern it, as "4417" does to "your account number?",
    and their matches are its *cues*. No weight knows a word, so what is learnt holds for any schema.
    """

    _HEADS, _HEAD_WIDTH = 4, 32
    _SCALE = 8.0  # The few weights have far to go, so they move faster than the learning rate.

    def __init__(self, *, hidden: int, width: int, biases: int) -> None:
        super().__init__()
        self.query = nn.Linear(hidden, self._HEADS * self._HEAD_WIDTH)
        self.key = nn.Linear(hidden, self._HEADS * self._HEAD_WIDTH)
        self.slopes = nn.Parameter(torch.tensor([1.0, 0.5, 0.2, 0.05]).log()[:, None, None] / self._SCALE)
        self.mix = nn.Linear((self._HEADS + 1) * 2 * TEXTS, biases, bias=False)
        self.named = nn.Linear(4 * TEXTS, width, bias=False)
        nn.init.uniform_(self.mix.weight, 0.0, 0.1)

    def forward(
        self, hidden: Tensor, meanings: Tensor, batch: Batch, words: Tensor, places: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The tokens' ``meanings`` are [B, L, hidden]. ``words`` and ``places`` are those of ``SchemaVectors``.

        Gives the biases of each slot towards each token, [B, L, S, biases], and a vector for how plainly each
        exchange names each slot, [B, T, S, width].
        """
        # With the words before the tokens, the index copies whole rows, which is ten times as fast.
        cosines = (words @ unit_length(meanings).transpose(-1, -2)).relu().square()
        matches = cosines[:, places].amax(-2).permute(0, 3, 1, 2)
        matches = torch.cat([matches, matches - matches.mean(2, keepdim=True)], -1)
        cues = (self._governing(hidden, batch) @ matches.flatten(2)[:, None]).unflatten(-1, matches.shape[2:])
        biases = self.mix(torch.cat([matches, cues.permute(0, 2, 3, 1, 4).flatten(-2)], -1))
        return biases * self._SCALE, self.named(_best_by_speaker(matches, batch)) * (self._SCALE / 2)

    def _governing(self, hidden: Tensor, batch: Batch) -> Tensor:
        """Attention within an exchange, which favours near tokens: [B, heads, L, L]."""
        query, key = (split_heads(layer(hidden), self._HEADS) for layer in (self.query, self.key))
        positions, turns = batch.positions.float(), batch.token_turns
        distance = (positions[:, None, :, None] - positions[:, None, None, :]).abs()
        elsewhere = (turns[:, None, :, None] != turns[:, None, None, :]).float()
        scores = query @ key.transpose(-1, -2) * self._HEAD_WIDTH**-0.5
        scores = scores - (self.slopes * self._SCALE).exp() * distance + elsewhere * MASKED
        return scores.softmax(-1).to(hidden.dtype)


def _best_by_speaker(matches: Tensor, batch: Batch) -> Tensor:
    """[B, L, S, n] gives the largest in the system's words and in the user's, at least 0: [B, T, S, 2 n]."""
    in_turn = batch.token_turns[:, None] == batch.turns[:, None]
    masks = ((in_turn & (batch.segments[:, None] == speaker)).to(matches.dtype) for speaker in (0, 1))
    return torch.cat([(mask[..., None, None] * matches[:, None]).amax(2) for mask in masks], -1)
