"""The layers that both assemblies have: encoder, reader, slot self-attention, value matching and acts."""

from __future__ import annotations

from typing import ClassVar, NamedTuple, Sequence, TypeVar, Union

import torch
from torch import Tensor, nn

from ..ontology.slots import Ontology
from .batch import Batch
from .config import EncoderShape, ModelConfig
from .layers.acts import ActHead
from .layers.attention import TurnBias
from .layers.disentangled import DisentangledAttention
from .layers.encoder import Encoder
from .layers.slot_attention import Context, Names, PlainAttention, SlotAttention
from .layers.topk import TopKLayer
from .layers.value_matching import ValueMatching
from .schema import Schema, Scope

KEEP = -1
Event = Union[int, str]
"""What an exchange does to a slot: ``KEEP``, copy the slot at a position, or take the value with a key."""

_Self = TypeVar("_Self", bound="Network")


class Output(NamedTuple):
    events: Tensor
    """[B, T, S, events]: logits for ``Network.events``, then for each mention, then for a span from each token."""
    acts: Tensor
    """[B, T, A]: logits."""
    stops: Tensor
    """[B, tokens]: the logit that a span ends at each token. A model without spans has no tokens here."""
    reading: dict[str, Tensor]
    """The reader's weights, [B, heads, T, names, tokens], by the kind of name."""
    mixing: list[Tensor]
    """Each self-attention layer's weights, [B, T, heads, S, S]."""


class Network(nn.Module):
    """Its subclasses are called as ``network(batch, cache=None, scope=None)``, and give an ``Output``."""

    assembly: ClassVar[str]
    """Its name in a checkpoint."""
    candidates: Tensor
    domain_of: Tensor
    bare_slot_of: Tensor
    act_parts: Tensor

    def __init__(self, config: ModelConfig, shape: EncoderShape, schema: Schema, *, window: int, pairs: bool) -> None:
        """With ``pairs``, DDSA learns its map along the domain x slot axis."""
        super().__init__()
        self.config, self.shape = config, shape
        self.use_schema(schema)
        self.encoder = Encoder(shape, window=window, dropout=config.dropout)
        self.reader = self._reader(window, pairs)
        self.mixers = nn.ModuleList(
            TopKLayer(
                width=config.width,
                heads=config.heads,
                k=config.k,
                feed_forward=config.feed_forward,
                dropout=config.dropout,
            )
            for _ in range(config.layers)
        )
        self.matching = ValueMatching(width=config.width)
        self.acts = ActHead(hidden=shape.hidden, width=config.width, parts=len(schema.parts)) if schema.parts else None

    def use_schema(self, schema: Schema) -> None:
        self.schema = schema
        for name in ("candidates", "domain_of", "bare_slot_of", "act_parts"):
            self.register_buffer(name, getattr(schema, name), persistent=False)

    def _reader(self, window: int, pairs: bool) -> nn.Module:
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
            selection=nn.functional.one_hot(pair_of, len(schema.pairs)).float() if pairs else None,
        )

    def read_slots(
        self, names: Names, context: Context, added: Tensor | None = None
    ) -> tuple[Tensor, dict[str, Tensor], list[Tensor]]:
        """The reader, then each self-attention layer: a vector for each slot, [B, T, S, width], and their weights.

        ``added`` joins what the slots have read.
        """
        slots, reading = self.reader(names, context)
        slots = slots if added is None else slots + added
        mixing = []
        for mixer in self.mixers:
            slots, weights = mixer(slots)
            mixing.append(weights)
        return slots, reading, mixing

    def find_acts(self, context: Context, batch: Batch, events: Tensor) -> Tensor:
        return self.acts(context.hidden, batch, self.act_parts) if self.acts else events[:, :, 0, :0]

    def events(self, scope: Scope | None = None) -> list[Event]:
        """What the first columns of ``Output.events`` stand for."""
        raise NotImplementedError

    def for_ontology(self, ontology: Ontology) -> Network:
        """One with the same weights."""
        raise NotImplementedError

    @property
    def horizon(self) -> int:
        """How many earlier exchanges can reach the newest. Each layer looks one window further back."""
        return self.config.window * (self.shape.layers + 1)

    def narrow(self, domains: Sequence[str] | None) -> Scope | None:
        """The scope to run for these domains, or ``None`` to run all."""
        return None

    def constants(self) -> dict[str, Tensor]:
        """All that its graph depends on beside the weights."""
        return dict(self.named_buffers())

    def label_texts(self) -> list[str]:
        """The texts that :meth:`embed_labels` needs."""
        return []

    def embed_labels(self, texts: Sequence[Sequence[int]]) -> None:
        """Compute what depends on the ontology's words and is not stored, given the tokens of ``label_texts``."""

    @torch.no_grad()
    def prepare_for_inference(self: _Self, device: torch.device, precision: str) -> _Self:
        """Freeze the weights, and compute once what depends on the ontology alone."""
        dtype = torch.bfloat16 if precision == "bf16" else torch.float32
        self.eval().requires_grad_(False).to(device)._precompute(dtype)
        return self.to(dtype)

    def _precompute(self, dtype: torch.dtype) -> None:
        """Compute once, in fp32, what depends on the ontology alone."""
        raise NotImplementedError

    def labelled_axes(self) -> dict[str, tuple[list[str], ...]]:
        """The weights whose leading axes follow the ontology or the window, with the labels along those axes."""
        schema = self.schema
        biases = ((name, layer) for name, layer in self.named_modules() if isinstance(layer, TurnBias))
        return {
            **{f"{name}.table": layer.labelled_axes() for name, layer in biases},
            "reader.pairs": (schema.slots, schema.pairs),
            "acts.parts.weight": (schema.parts,),
            "acts.parts.bias": (schema.parts,),
        }
