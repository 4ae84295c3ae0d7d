"""The network of format 2, and what it shares with that of format 1."""

from __future__ import annotations

from typing import Collection, NamedTuple, Sequence

import torch
from torch import Tensor, nn

from ..modeling.batch import Batch
from ..modeling.config import EncoderShape, ModelConfig
from ..modeling.layers.attention import MASKED, Cache
from ..modeling.layers.clearing import Clearing
from ..modeling.layers.hints import Hints
from ..modeling.layers.pointer import Pointer
from ..modeling.layers.slot_attention import Context, Names
from ..modeling.layers.spans import Spans
from ..modeling.loading import Uninitialised, adopt
from ..modeling.network import KEEP, Event, Network, Output
from ..modeling.schema import FEW_SLOTS, Schema, Scope
from ..ontology.slots import DONTCARE, EMPTY, Ontology
from ..text.types import Form
from .slot_vectors import slot_vectors


class Labels(NamedTuple):
    """All that the network is told of the ontology."""

    names: Names
    tags: Tensor
    """[S, hidden]: added to the tokens of each mention of a slot's values."""
    values: Tensor
    """[V, width], in fp32."""
    candidates: Tensor
    """[S, V]"""
    copy_bias: Tensor
    """[S, S], which masks the slots that are no source."""
    open: Tensor
    """[S]"""

    def within(self, scope: Scope | None) -> Labels:
        if scope is None:
            return self
        domains, bare_slots, slots, values = (part.to(self.tags.device) for part in scope)
        old = self.names
        places = (
            torch.searchsorted(domains, old.domain_of[slots]),
            torch.searchsorted(bare_slots, old.bare_slot_of[slots]),
        )
        names = Names(old.domains[domains], old.bare_slots[bare_slots], old.slots[slots], *places)
        masks = self.candidates[slots][:, values], self.copy_bias[slots][:, slots], self.open[slots]
        return Labels(names, self.tags[slots], self.values[values], *masks)


class Streaming(Network):
    """A slot keeps its value, copies another's, or takes a candidate or a mention. Subclasses make the labels."""

    label_vectors: Tensor
    """The mean word embedding of each of ``label_texts``."""
    sources: Tensor
    open: Tensor

    def __init__(self, config: ModelConfig, shape: EncoderShape, schema: Schema, *, forms: int, pairs: bool) -> None:
        super().__init__(config, shape, schema, window=config.window, pairs=pairs)
        self.register_buffer("sources", schema.sources, persistent=False)
        self.register_buffer("open", schema.open, persistent=False)
        self.register_buffer("label_vectors", torch.zeros(len(self.label_texts()), shape.hidden), persistent=False)
        self.encoder.words.requires_grad_(False)
        self.value_projection = nn.Linear(shape.hidden, config.width)
        self.pointer = Pointer(hidden=shape.hidden, width=config.width, forms=forms, window=config.window)
        # Two random normalised vectors lie sqrt(2 width) apart; the shift puts such a pair on the pointer's scale.
        self.shift = (2 * config.width) ** 0.5 - 3
        self._labels: Labels | None = None

    def forward(self, batch: Batch, cache: Cache | None = None, scope: Scope | None = None) -> Output:
        batch, labels = batch.within(scope), self.labels().within(scope)
        if scope:
            batch = batch._replace(tags=batch.tags[..., scope.slots.to(batch.tags.device)])
        return self.score(self.encode(batch, cache or Cache(), labels), batch, labels)

    def encode(self, batch: Batch, cache: Cache, labels: Labels) -> Context:
        key_turns = cache.extend("turns", batch.token_turns[..., None])[..., 0]
        return Context(self.encoder(batch, key_turns, cache, self._tags(batch, labels)), batch.turns, key_turns, cache)

    def _tags(self, batch: Batch, labels: Labels) -> Tensor:
        """What is added to the tokens' embeddings."""
        return batch.tags.to(labels.tags.dtype) @ labels.tags

    def score(self, context: Context, batch: Batch, labels: Labels) -> Output:
        slots, reading, mixing = self.read_slots(labels.names, context)
        fixed = (self.matching(slots, labels.values) + self.shift).masked_fill(~labels.candidates, MASKED)
        events, stops = self._events(slots, fixed, context, batch, labels)
        return Output(events, self.find_acts(context, batch, events), stops, reading, mixing)

    def _events(
        self, slots: Tensor, fixed: Tensor, context: Context, batch: Batch, labels: Labels
    ) -> tuple[Tensor, Tensor]:
        """The ``events`` and ``stops`` of the output, given the slots' vectors and the candidates' scores."""
        raise NotImplementedError

    def for_ontology(self, ontology: Ontology) -> Network:
        """With more values for the same slots."""
        with torch.random.fork_rng(devices=[]), Uninitialised():
            other = type(self)(self.config, self.shape, ontology)  # type: ignore[call-arg, arg-type]
        adopt(other, self.state_dict())
        return other

    def labels(self) -> Labels:
        return self._labels or self._make_labels()

    def _make_labels(self) -> Labels:
        raise NotImplementedError

    def _finish_labels(self, names: Tensor, tags: Tensor, values: Tensor, copy_bias: Tensor) -> Labels:
        width = [self.config.width]
        domains, bare_slots, slots = nn.functional.layer_norm(names, width).split(self.schema.sizes[:3])
        points = nn.functional.layer_norm(self.value_projection(values).float(), width)
        asking = Names(domains, bare_slots, slots, self.domain_of, self.bare_slot_of)
        return Labels(asking, tags, points, self.candidates, copy_bias.masked_fill(~self.sources, MASKED), self.open)

    @torch.no_grad()
    def embed_labels(self, texts: Sequence[Sequence[int]]) -> None:
        words = self.encoder.words.weight
        tokens = torch.tensor([token for text in texts for token in text], device=words.device)
        starts = torch.tensor([0, *map(len, texts[:-1])], device=words.device).cumsum(0)
        means = nn.functional.embedding_bag(tokens, words, starts)
        self.label_vectors = nn.functional.layer_norm(means, [self.shape.hidden])

    def _precompute(self, dtype: torch.dtype) -> None:
        labels = self._make_labels()
        names = Names(*(part.to(dtype) if part.is_floating_point() else part for part in labels.names))
        self._labels = labels._replace(names=names, tags=labels.tags.detach().to(dtype))


class StreamingModel(Streaming):
    """Adds spans and clearing. Nothing is learned for one slot alone: a slot is known by its name and description."""

    assembly = "streaming"
    slot_vectors: Tensor

    def __init__(self, config: ModelConfig, shape: EncoderShape, ontology: Ontology) -> None:
        super().__init__(config, shape, Schema(ontology, _candidates(ontology)), forms=Form.SPAN + 1, pairs=False)
        hidden, width = shape.hidden, config.width
        self.register_buffer("slot_vectors", torch.zeros(len(ontology.slots), 3 * hidden), persistent=False)
        self.domain_projection = nn.Linear(hidden, width)
        self.bare_slot_projection = nn.Linear(hidden, width)
        self.slot_projection = nn.Linear(3 * hidden, width)
        self.tag_projection = nn.Linear(3 * hidden, hidden, bias=False)
        nn.init.zeros_(self.tag_projection.weight)
        self.clearing = Clearing(width=width)
        self.spans = Spans(hidden=hidden, width=width, window=config.window)
        self.hints = Hints(hidden=hidden, width=width) if config.hints else None

    def label_texts(self) -> list[str]:
        names = self.schema.sizes[0] + self.schema.sizes[1]
        return [*self.schema.texts[:names], *self.schema.descriptions, *self.schema.texts[len(self.schema.names) :]]

    def embed_labels(self, texts: Sequence[Sequence[int]]) -> None:
        super().embed_labels(texts)
        self.slot_vectors = slot_vectors(self.label_vectors, self.schema, apart=self.config.slots_apart)

    def described(self) -> dict[str, Tensor]:
        """The input of each projection of names. The scales keep a step of training from moving the output far."""
        domains, bare_slots, *_ = self.label_vectors.split(self.schema.sizes)
        return {
            "domain_projection": domains,
            "bare_slot_projection": bare_slots,
            "slot_projection": self.slot_vectors / 3,
            "tag_projection": self.slot_vectors / 1000,
        }

    def _make_labels(self) -> Labels:
        *names, tags = (getattr(self, layer)(inputs) for layer, inputs in self.described().items())
        values = self.label_vectors[len(self.schema.names) :]
        copy_bias = self.sources.diagonal().float().diag() * Pointer.HOLD
        return self._finish_labels(torch.cat(names), tags, values, copy_bias)

    def _tags(self, batch: Batch, labels: Labels) -> Tensor:
        tags = super()._tags(batch, labels)
        return tags + self.hints.embed(batch) if self.hints else tags

    def _events(
        self, slots: Tensor, fixed: Tensor, context: Context, batch: Batch, labels: Labels
    ) -> tuple[Tensor, Tensor]:
        mentions, tokens = self.hints(batch) if self.hints else (None, None)
        keep, copy, point, query = self.pointer(slots, batch, context, labels.copy_bias, mentions)
        clear = keep + self.clearing(slots, labels.names)
        starts, stops = self.spans(query, batch, context, tokens)
        starts = starts.masked_fill(~labels.open[:, None], MASKED)
        return torch.cat([keep, copy, clear, fixed, point, starts], -1), stops

    def events(self, scope: Scope | None = None) -> list[Event]:
        slots, values = self.schema.within(scope)
        return [KEEP, *slots, EMPTY, *values]

    def narrow(self, domains: Sequence[str] | None) -> Scope | None:
        return self.schema.scope(domains) if domains and len(self.schema.slots) > FEW_SLOTS else None


def _candidates(ontology: Ontology) -> list[Collection[str]]:
    """A name or a time must be said. Of an open slot's values, only a venue's attributes may be meant by other words,
    as "indian" is by "curry"."""
    attributes = {pair for venues in ontology.venues.values() for row in venues.values() for pair in row.items()}
    return [
        [key for key in slot.values if key == DONTCARE or (slot.label, key) in attributes]
        if slot.open or slot.kind == "time"
        else slot.values
        for slot in ontology.slots
    ]
