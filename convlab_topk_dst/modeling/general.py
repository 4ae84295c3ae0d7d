"""The network for any schema. None of its weights belongs to a slot: the schema is one of its inputs."""

from __future__ import annotations

import copy
from typing import NamedTuple, Sequence

import torch
from torch import Tensor, nn

from ..ontology.slots import EMPTY, Ontology
from ..text.types import Form, Hint, Tag
from .batch import Batch
from .config import EncoderShape, ModelConfig
from .descriptions import Description, general_schema, texts
from .layers.attention import Cache
from .layers.clearing import Clearing
from .layers.cues import Cues, unit_length
from .layers.hints import Hints
from .layers.pointer import Pointer
from .layers.slot_attention import Context
from .layers.spans import Spans
from .network import KEEP, Event, Network, Output
from .schema import Schema, Scope
from .schema_encoder import SchemaEncoder, SchemaVectors

_EMBEDDING_LENGTH = 8.0
"""A token's meaning starts as its word embedding, at this length, and context learns to add to it."""


class Encoded(NamedTuple):
    """All that does not depend on the reader, so that several networks can share it."""

    hidden: Tensor
    key_turns: Tensor
    cues: Tensor
    named: Tensor


def without_cpu_autocast() -> torch.autocast:
    """For all but the encoder. In bf16 a CPU compiles a kernel for each new shape, and every row has its own numbers of
    turns and slots: that takes longer than the products do."""
    return torch.autocast("cpu", enabled=False)


class GeneralModel(Network):
    assembly = "general"

    def __init__(self, config: ModelConfig, shape: EncoderShape, ontology: Ontology) -> None:
        super().__init__(config, shape, general_schema(ontology), window=config.window, pairs=False)
        hidden, width = shape.hidden, config.width
        self._texts = texts(self.schema, ontology.descriptions)
        self._vectors: SchemaVectors | None = None
        self.encoder.words.requires_grad_(False)
        self.schema_encoder = SchemaEncoder(hidden=hidden, width=width)
        self.hints = Hints(hidden=hidden, width=width, count=len(Hint) + len(Tag))
        self.meaning = nn.Linear(hidden, hidden)
        self.cues = Cues(hidden=hidden, width=width, biases=config.heads + 1)
        self.pointer = Pointer(hidden=hidden, width=width, forms=len(Form), window=config.window)
        self.spans = Spans(hidden=hidden, width=width, window=config.window)
        self.stop_query = nn.Linear(width, width // 2)
        self.clearing = Clearing(width=width)
        nn.init.zeros_(self.meaning.weight)
        nn.init.zeros_(self.meaning.bias)
        # Two random normalised vectors lie sqrt(2 width) apart; the shift puts such a pair on the pointer's scale.
        self.shift = (2 * width) ** 0.5 - 3

    def forward(self, batch: Batch, cache: Cache | None = None, scope: Scope | None = None) -> Output:
        batch, cache, schema = batch.within(scope), cache or Cache(), self.vectors().within(scope)
        return self.score(self.encode(batch, cache, schema), batch, cache, schema)

    def encode(self, batch: Batch, cache: Cache, schema: SchemaVectors) -> Encoded:
        """The encoder reads the exchange, and each token gets a bias for each slot: layers/cues.py."""
        key_turns = cache.extend("turns", batch.token_turns[..., None])[..., 0]
        hidden = self.encoder(batch, key_turns, cache, self.hints.embed(batch))
        with without_cpu_autocast():
            words = self.encoder.words(batch.tokens)
            hidden = hidden.to(words.dtype)
            meanings = self.meaning(hidden) + unit_length(words) * _EMBEDDING_LENGTH
            return Encoded(hidden, key_turns, *self.cues(hidden, meanings, batch, schema.words, schema.word_places))

    def score(self, encoded: Encoded, batch: Batch, cache: Cache, schema: SchemaVectors) -> Output:
        hidden, key_turns, new_cues, named = encoded
        cues = cache.extend("cues", new_cues.permute(0, 3, 1, 2)).transpose(-1, -2)

        # The papers' slot attention, and top-k slot self-attention.
        context = Context(hidden, batch.turns, key_turns, cache, cues[:, :-1])
        slots, reading, mixing = self.read_slots(schema.names, context, named)

        # Each slot scores its events.
        mention_hints, token_hints = self.hints(batch)
        keep, copies, mentions, query = self.pointer(slots, batch, context, schema.copy_bias, mention_hints)
        mentions = mentions + _at_mentions(new_cues[..., -1], batch, cache)
        starts, stops = self.spans(query, batch, context, token_hints)
        starts = starts + cues[:, -1:] + schema.span_bias
        candidates = self.matching(slots, schema.values) + self.shift + schema.candidate_bias
        clear = keep + self.clearing(slots, schema.names)
        pointed = [_with_competition(mentions), _with_competition(starts)]
        events = torch.cat([keep, copies, clear, candidates, *pointed], -1)
        stops = stops[:, None, None] + self._stops_by_slot(slots, context)
        return Output(events, self.find_acts(context, batch, events), stops, reading, mixing)

    def for_ontology(self, ontology: Ontology) -> GeneralModel:
        """One with these very layers. Its ontology has the same acts, or none."""
        other = copy.copy(self)
        other._modules, other._buffers = dict(self._modules), dict(self._buffers)
        other.use_schema(general_schema(ontology))
        other.acts = self.acts if ontology.acts else None
        other._texts, other._vectors = texts(other.schema, ontology.descriptions), None
        return other

    def share_encoding(self, other: GeneralModel) -> None:
        """Give up the weights that ``encode`` uses for those of the other."""
        self.encoder, self.meaning, self.cues = other.encoder, other.meaning, other.cues
        self.hints.embedding = other.hints.embedding

    def _stops_by_slot(self, slots: Tensor, context: Context) -> Tensor:
        """A first name ends sooner than a full name that starts at the same word. Gives [B, T, S, tokens]."""
        gaps = context.cache.extend("span.gaps", nn.functional.pad(self.spans.gaps(context.hidden), (0, 0, 0, 1)))
        query = self.stop_query(self.pointer.norm(slots))
        return query @ gaps[:, None].transpose(-1, -2) * gaps.shape[-1] ** -0.5

    def describe(self, schema: Schema, description: Description) -> SchemaVectors:
        return self.schema_encoder(schema, description, self.encoder.words)

    def vectors(self) -> SchemaVectors:
        """Of the model's own ontology."""
        return self._vectors or self.describe(self.schema, self._description)

    def label_texts(self) -> list[str]:
        return self._texts

    def embed_labels(self, texts: Sequence[Sequence[int]]) -> None:
        self._description = Description.of(self.schema, texts)

    def _precompute(self, dtype: torch.dtype) -> None:
        self._vectors = self.vectors().in_precision(dtype)

    def constants(self) -> dict[str, Tensor]:
        return {"act_parts": self.act_parts}

    def events(self, scope: Scope | None = None) -> list[Event]:
        slots, values = self.schema.within(scope)
        return [KEEP, *slots, EMPTY, *values]

    def narrow(self, domains: Sequence[str] | None) -> Scope | None:
        return self.schema.scope(domains) if domains else None


def _at_mentions(biases: Tensor, batch: Batch, cache: Cache) -> Tensor:
    """[B, L, S] gives those of each mention's first token, [B, 1, S, cached and new mentions]."""
    rows = torch.arange(len(biases), device=biases.device)[:, None]
    return cache.extend("mention.cues", biases[rows, batch.mention_spans[..., 0]]).transpose(-1, -2)[:, None]


def _with_competition(scores: Tensor) -> Tensor:
    """[B, T, S, n]. Words mostly give one slot its value, so each slot also gets the log of its share in them."""
    return scores + (scores - scores.logsumexp(2, keepdim=True))
