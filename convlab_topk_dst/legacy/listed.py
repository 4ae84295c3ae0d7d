"""The streaming model of format 1."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ..modeling.batch import Batch
from ..modeling.config import EncoderShape, ModelConfig
from ..modeling.layers.slot_attention import Context
from ..modeling.network import KEEP, Event
from ..modeling.schema import Schema, Scope
from ..ontology.slots import DONTCARE, Ontology
from .streaming import Labels, Streaming


class ListedModel(Streaming):
    """It has weights of its own for each slot, and gives listed values, times and numbers alone."""

    assembly = "listed"

    def __init__(self, config: ModelConfig, shape: EncoderShape, ontology: Ontology) -> None:
        fixed = [slot.values.keys() & {DONTCARE} if slot.kind == "time" else slot.values for slot in ontology.slots]
        super().__init__(config, shape, Schema(ontology, fixed), forms=5, pairs=True)
        slots = len(ontology.slots)
        self.tags = nn.Parameter(torch.zeros(slots, shape.hidden))
        self.name_projection = nn.Linear(shape.hidden, config.width)
        self.name_offsets = nn.Parameter(torch.zeros(len(self.schema.names), config.width))
        self.pointer.register_parameter("copy_bias", nn.Parameter(torch.zeros(slots, slots)))

    def label_texts(self) -> list[str]:
        return self.schema.texts

    def _make_labels(self) -> Labels:
        names, values = self.label_vectors.split([len(self.schema.names), len(self.schema.values)])
        copy_bias = self.pointer.get_parameter("copy_bias")
        return self._finish_labels(self.name_projection(names) + self.name_offsets, self.tags, values, copy_bias)

    def _events(
        self, slots: Tensor, fixed: Tensor, context: Context, batch: Batch, labels: Labels
    ) -> tuple[Tensor, Tensor]:
        keep, copy, point, _ = self.pointer(slots, batch, context, labels.copy_bias)
        return torch.cat([keep, copy, fixed, point], -1), keep[:, 0, 0, :0]

    def events(self, scope: Scope | None = None) -> list[Event]:
        return [KEEP, *range(len(self.schema.slots)), *self.schema.values]
