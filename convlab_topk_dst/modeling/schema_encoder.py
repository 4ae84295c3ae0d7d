"""From a schema's words to the vectors that the general network asks with. It runs once for each schema."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .descriptions import SLOT_TYPES, Description
from .layers.attention import MASKED
from .layers.cues import unit_length
from .layers.pointer import Pointer
from .layers.slot_attention import Names
from .schema import Schema, Scope

_DOMAIN_NAME_TOKENS = 3


class SchemaVectors(NamedTuple):
    """All that the network is told of a schema. The first five are ``Names``."""

    domains: Tensor
    bare_slots: Tensor
    slots: Tensor
    domain_of: Tensor
    bare_slot_of: Tensor
    values: Tensor
    """[V, width], for value matching."""
    candidate_bias: Tensor
    """[S, V], which masks the values of other slots."""
    copy_bias: Tensor
    """[S, S], which masks the slots that are no source."""
    span_bias: Tensor
    """[S, 1], which masks the closed slots."""
    words: Tensor
    """[U, hidden], the embeddings of the different words that name and describe the slots."""
    word_places: Tensor
    """[S, texts, W], the words of each slot's name, description and domain, as places in ``words``."""

    @property
    def names(self) -> Names:
        return Names(self.domains, self.bare_slots, self.slots, self.domain_of, self.bare_slot_of)

    def within(self, scope: Scope | None) -> SchemaVectors:
        if scope is None:
            return self
        domains, bare_slots, slots, values = (part.to(self.slots.device) for part in scope)
        words, word_places = self.word_places[slots].unique(return_inverse=True)
        return SchemaVectors(
            self.domains[domains],
            self.bare_slots[bare_slots],
            self.slots[slots],
            torch.searchsorted(domains, self.domain_of[slots]),
            torch.searchsorted(bare_slots, self.bare_slot_of[slots]),
            self.values[values],
            self.candidate_bias[slots][:, values],
            self.copy_bias[slots][:, slots],
            self.span_bias[slots],
            self.words[words],
            word_places,
        )

    def in_precision(self, dtype: torch.dtype) -> SchemaVectors:
        """Value matching and the masks stay in fp32."""
        rounded = ("domains", "bare_slots", "slots", "words")
        return self._replace(**{name: getattr(self, name).to(dtype) for name in rounded})


class SchemaEncoder(nn.Module):
    """A text is the mean of its word embeddings. Reading it with the encoder costs more, and measures no better."""

    _WORD_SCALE = 20.0  # Embeddings are small, so the words' weights would else move slowly.

    def __init__(self, *, hidden: int, width: int) -> None:
        super().__init__()
        self.word_weight = nn.Linear(hidden, 1, bias=False)
        self.domain = nn.Linear(hidden, width)
        self.bare_slot = nn.Linear(hidden, width)
        self.slot = nn.Linear(3 * hidden, width)
        self.slot_type = nn.Embedding(len(SLOT_TYPES), width)
        self.value = nn.Linear(hidden, width)
        nn.init.zeros_(self.word_weight.weight)
        nn.init.normal_(self.slot_type.weight, std=0.3)
        for layer, std in ((self.domain, 0.06), (self.bare_slot, 0.06), (self.slot, 0.1)):
            nn.init.normal_(layer.weight, std=std)

    def forward(self, schema: Schema, description: Description, embeddings: nn.Embedding) -> SchemaVectors:
        device = embeddings.weight.device
        description = Description(*(part.to(device) for part in description))
        domain_of, bare_slot_of = schema.domain_of.to(device), schema.bare_slot_of.to(device)
        domains, names, descriptions, values = (self._mean(tokens, embeddings) for tokens in description[:4])
        slots = self.slot(torch.cat([domains[domain_of], names[bare_slot_of], descriptions], -1) / 3)
        words, word_places = _different_words(
            description.names[bare_slot_of],
            description.descriptions,
            description.domains[domain_of, :_DOMAIN_NAME_TOKENS],
        )
        return SchemaVectors(
            domains=_normalised(self.domain(domains)),
            bare_slots=_normalised(self.bare_slot(names)),
            slots=_normalised(slots + self.slot_type(description.types)),
            domain_of=domain_of,
            bare_slot_of=bare_slot_of,
            values=_normalised(self.value(values).float()),
            candidate_bias=(~schema.candidates * MASKED).to(device),
            copy_bias=(torch.eye(len(slots)) * Pointer.HOLD + ~schema.sources * MASKED).to(device),
            span_bias=(~schema.open[:, None] * MASKED).to(device),
            words=unit_length(embeddings(words)),
            word_places=word_places,
        )

    def _mean(self, tokens: Tensor, embeddings: nn.Embedding) -> Tensor:
        """Each word has a learned weight, so that "the" can count for less than "return"."""
        embedded = embeddings(tokens.clamp_min(0))
        scores = self.word_weight(embedded) * self._WORD_SCALE + (tokens < 0)[..., None] * MASKED
        return _normalised((scores.softmax(-2) * embedded).sum(-2))


def _normalised(vectors: Tensor) -> Tensor:
    return nn.functional.layer_norm(vectors, vectors.shape[-1:])


def _different_words(*texts: Tensor) -> tuple[Tensor, Tensor]:
    """The different tokens, and each text's as places among them. A text is padded with its own first token."""
    longest = max(text.shape[1] for text in texts)
    tokens = torch.stack([nn.functional.pad(text, (0, longest - text.shape[1]), value=-1) for text in texts], 1)
    return torch.where(tokens < 0, tokens[..., :1], tokens).unique(return_inverse=True)
