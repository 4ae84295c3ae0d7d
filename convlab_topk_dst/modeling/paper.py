"""The papers' model. Each step names its equations, and the file that has them."""

from __future__ import annotations

import torch
from torch import Tensor

from ..errors import TrackerError
from ..ontology.slots import Ontology
from .batch import Batch
from .config import EncoderShape, ModelConfig
from .layers.attention import MASKED, Cache
from .layers.slot_attention import Context, Names
from .network import Event, Network, Output
from .schema import Schema, Scope

MOST_TOKENS = 512
"""Of the papers' input."""


class PaperModel(Network):
    """Reads the history, the last state and the turn, and matches each slot to one of its listed values."""

    assembly = "paper"
    label_vectors: Tensor
    """A frozen encoder's [CLS] for each of ``schema.texts``."""

    def __init__(self, config: ModelConfig, shape: EncoderShape, ontology: Ontology) -> None:
        if config.width != shape.hidden:
            raise TrackerError(f"with context=full, width ({config.width}) must be the encoder's ({shape.hidden})")
        schema = Schema(ontology, [slot.values for slot in ontology.slots])
        super().__init__(config, shape, schema, window=0, pairs=True)
        self.register_buffer("label_vectors", torch.zeros(len(schema.texts), shape.hidden))
        self._exact_values: Tensor | None = None

    def forward(self, batch: Batch, cache: Cache | None = None, scope: Scope | None = None) -> Output:
        domains, bare_slots, pairs, values = self.label_vectors.split(self.schema.sizes)
        names = Names(domains, bare_slots, pairs, self.domain_of, self.bare_slot_of)

        # BERT encodes the dialogue: layers/encoder.py.
        cache = cache or Cache()
        key_turns = cache.extend("turns", batch.token_turns[..., None])[..., 0]
        context = Context(self.encoder(batch, key_turns, cache), batch.turns, key_turns, cache)

        # Each slot reads it. Top-k paper, equations 4 to 8: layers/slot_attention.py.
        #                     DDSA paper, equations 1 to 13: layers/disentangled.py.
        # Then each attends to the k others that matter most. Top-k paper, equations 9 to 13: layers/topk.py.
        slots, reading, mixing = self.read_slots(names, context)

        # The nearest value wins. Equations 14 and 15 of both papers: layers/value_matching.py.
        scores = self.matching(slots, values if self._exact_values is None else self._exact_values)
        scores = scores.masked_fill(~self.candidates, MASKED)
        return Output(scores, self.find_acts(context, batch, scores), scores[:, 0, 0, :0], reading, mixing)

    def events(self, scope: Scope | None = None) -> list[Event]:
        return list(self.schema.values)

    def for_ontology(self, ontology: Ontology) -> Network:
        raise TrackerError("a checkpoint with context=full has fixed candidates; use a small preset to add values")

    @property
    def horizon(self) -> int:
        return MOST_TOKENS

    def _precompute(self, dtype: torch.dtype) -> None:
        self._exact_values = self.label_vectors[len(self.schema.names) :]
