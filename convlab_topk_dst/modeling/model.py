"""The one model behind every architecture: encoder, reader, slot self-attention, and value scores."""

from __future__ import annotations

from typing import NamedTuple, Sequence

import torch
from torch import Tensor, nn

from ..errors import TrackerError
from .batch import Batch
from .config import EncoderShape, ModelConfig
from .layers.acts import ActHead
from .layers.attention import MASKED, Cache
from .layers.disentangled import DisentangledAttention
from .layers.encoder import Encoder
from .layers.pointer import Pointer
from .layers.slot_attention import Context, Names, PlainAttention, SlotAttention
from .layers.topk import TopKLayer
from .layers.value_matching import ValueMatching
from .schema import Schema


class Output(NamedTuple):
    events: Tensor
    """[B, T, S, 1 + S + V + mentions]: logits to keep, to copy each slot, for each candidate and each mention."""
    acts: Tensor
    """[B, T, A]: logits."""
    reading: dict[str, Tensor]
    """The reader's weights, [B, heads, T, names, tokens], by the kind of name."""
    mixing: list[Tensor]
    """Each self-attention layer's weights, [B, T, heads, S, S]."""


class StateModel(nn.Module):
    label_vectors: Tensor
    """A fixed vector for each of ``schema.texts``: a frozen encoder's [CLS], or the mean word embedding."""
    candidates: Tensor
    sources: Tensor
    domain_of: Tensor
    bare_slot_of: Tensor
    act_parts: Tensor

    def __init__(self, config: ModelConfig, shape: EncoderShape, schema: Schema) -> None:
        super().__init__()
        self.config, self.shape, self.schema = config, shape, schema
        hidden, width, slots = shape.hidden, config.width, len(schema.slots)
        window = config.window if config.windowed else 0
        if not config.windowed and width != hidden:
            raise TrackerError(f"with context=full, width ({width}) must be the encoder's ({hidden})")
        for name in ("candidates", "sources", "domain_of", "bare_slot_of", "act_parts"):
            self.register_buffer(name, getattr(schema, name), persistent=False)
        self.register_buffer("label_vectors", torch.zeros(len(schema.texts), hidden), persistent=not config.windowed)

        self.encoder = Encoder(shape, window=window, dropout=config.dropout)
        self.reader = self._reader(window)
        self.mixers = nn.ModuleList(
            TopKLayer(
                width=width, heads=config.heads, k=config.k, feed_forward=config.feed_forward, dropout=config.dropout
            )
            for _ in range(config.layers)
        )
        self.matching = ValueMatching(width=width)
        # Two random normalised vectors lie sqrt(2 width) apart; the shift puts such a pair on the pointer's scale.
        self.shift = (2 * width) ** 0.5 - 3
        self.acts = ActHead(hidden=hidden, width=width, parts=len(schema.parts)) if schema.parts else None
        if config.windowed:
            self.encoder.words.requires_grad_(False)
            self.tags = nn.Parameter(torch.zeros(slots, hidden))
            self.name_projection = nn.Linear(hidden, width)
            self.name_offsets = nn.Parameter(torch.zeros(len(schema.names), width))
            self.value_projection = nn.Linear(hidden, width)
            self.pointer = Pointer(hidden=hidden, width=width, slots=slots, window=window)
        self._fixed: tuple[Names, Tensor] | None = None

    def _reader(self, window: int) -> nn.Module:
        config, schema = self.config, self.schema
        if config.reader != "disentangled":
            reader = SlotAttention if config.reader == "slot" else PlainAttention
            return reader(hidden=self.shape.hidden, width=config.width, heads=config.heads, window=window)
        pair_of = schema.domain_of * len(schema.bare_slots) + schema.bare_slot_of
        return DisentangledAttention(
            hidden=self.shape.hidden,
            width=config.width,
            domain_heads=config.domain_heads,
            slot_heads=config.slot_heads,
            inner_width=config.inner_width,
            window=window,
            selection=nn.functional.one_hot(pair_of, len(schema.pairs)).float(),
        )

    def forward(self, batch: Batch, cache: Cache | None = None) -> Output:
        cache = cache or Cache()
        names, values = self.label_points()
        key_turns = cache.extend("turns", batch.token_turns[..., None])[..., 0]
        tags = batch.tags.to(self.tags.dtype) @ self.tags if self.config.windowed else None
        context = Context(self.encoder(batch, key_turns, cache, tags), batch.turns, key_turns, cache)

        slots, reading = self.reader(names, context)
        mixing = []
        for mixer in self.mixers:
            slots, weights = mixer(slots)
            mixing.append(weights)

        fixed = (self.matching(slots, values) + self.shift).masked_fill(~self.candidates, MASKED)
        if self.config.windowed:
            keep, copy, point = self.pointer(slots, batch, context, self.sources)
            events = torch.cat([keep, copy, fixed, point], -1)
        else:
            events = nn.functional.pad(fixed, (1 + len(self.sources), 0), value=MASKED)
        acts = self.acts(context.hidden, batch, self.act_parts) if self.acts else events[:, :, 0, :0]
        return Output(events, acts, reading, mixing)

    def label_points(self) -> tuple[Names, Tensor]:
        """The names that the reader asks with, and the values that slots are matched to."""
        if self._fixed:
            return self._fixed
        names, values = self.label_vectors.split([len(self.schema.names), len(self.schema.values)])
        if self.config.windowed:
            width = [self.config.width]
            names = nn.functional.layer_norm(self.name_projection(names) + self.name_offsets, width)
            values = nn.functional.layer_norm(self.value_projection(values).float(), width)
        return Names(*names.split(self.schema.sizes[:3]), self.domain_of, self.bare_slot_of), values  # type: ignore

    @torch.no_grad()
    def embed_labels(self, texts: Sequence[Sequence[int]]) -> None:
        """Set the label vectors from the word embeddings, given the tokens of ``schema.texts``."""
        words = self.encoder.words.weight
        tokens = torch.tensor([token for text in texts for token in text], device=words.device)
        starts = torch.tensor([0, *map(len, texts[:-1])], device=words.device).cumsum(0)
        means = nn.functional.embedding_bag(tokens, words, starts)
        self.label_vectors = nn.functional.layer_norm(means, [self.shape.hidden])

    @torch.no_grad()
    def fix(self, device: torch.device, precision: str) -> StateModel:
        """Ready this model for tracking alone: what depends only on the ontology is computed once, in fp32."""
        names, values = self.eval().requires_grad_(False).to(device).label_points()
        dtype = torch.bfloat16 if precision == "bf16" else torch.float32
        self._fixed = Names(*(part.to(dtype) if part.is_floating_point() else part for part in names)), values
        return self.to(dtype)

    def labelled_axes(self) -> dict[str, tuple[list[str], ...]]:
        """The weights whose leading axes follow the ontology, with the labels along those axes."""
        schema = self.schema
        return {
            "tags": (schema.slots,),
            "name_offsets": (schema.names,),
            "pointer.copy_bias": (schema.slots, schema.slots),
            "reader.pairs": (schema.slots, schema.pairs),
            "acts.parts.weight": (schema.parts,),
            "acts.parts.bias": (schema.parts,),
        }
