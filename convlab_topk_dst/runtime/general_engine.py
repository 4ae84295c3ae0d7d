"""Runs the general network. Its graph takes the schema as an input, so one session serves every schema and scope."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any, Sequence, cast

import torch

from ..modeling.batch import Batch
from ..modeling.general import GeneralModel
from ..modeling.layers.attention import Cache
from ..modeling.layers.cues import TEXTS
from ..modeling.network import Network, Output
from ..modeling.schema import Scope
from ..modeling.schema_encoder import SchemaVectors
from .engine import Engine
from .export.kinds import Kernels
from .graph_network import GraphNetwork
from .interpreter import Interpreter, Logits
from .reading import Reading
from .rivals import with_rivals
from .turns import Turn

if TYPE_CHECKING:
    from .export.recording import Tensors

_SCHEMA = "schema."
_SCHEMA_EXAMPLES = ((5, 7, 37, 31, 41, 9), (2, 25, 29, 47, 11, 7))
"""The domains, bare slots, slots, values, different words, and words of a description, of the graph's two runs."""


class GeneralInterpreter(Interpreter):
    """Its slots may differ in little but a word of their descriptions, so they are rivals for the same words."""

    _spell = staticmethod(Turn.value)

    def __call__(
        self, logits: Logits, dialogues: Sequence[Sequence[Turn]], seen: Sequence[Sequence[Turn]]
    ) -> list[list[Reading]]:
        return super().__call__(logits._replace(events=with_rivals(logits.events, len(self._events))), dialogues, seen)


class GeneralEngine(Engine):
    _interpreter = GeneralInterpreter

    def _graphs_from(self, twin: Engine | None) -> dict[int, Any]:
        return twin._graphs if twin else {}

    @torch.no_grad()
    def _graph(self, kernels: Kernels, threads: int, scope: Scope | None) -> GraphNetwork:
        if threads not in self._graphs:
            self._graphs[threads] = GeneralGraph(self._prepared(), self.featurizer, kernels, threads)
        return self._graphs[threads].for_schema(cast(GeneralModel, self._model).vectors().within(scope), scope)


class GeneralGraph(GraphNetwork):
    def for_schema(self, schema: SchemaVectors, scope: Scope | None) -> GraphNetwork:
        other = copy.copy(self)
        other._scope = scope
        arrays = {_SCHEMA + name: tensor.cpu().numpy() for name, tensor in schema._asdict().items()}
        other._fixed_inputs, other._no_past = {**self._fixed_inputs, **arrays}, self._empty_cache(len(schema.slots))
        return other

    @staticmethod
    def _example_inputs(model: Network, batch: Batch, run: int) -> Tensors:
        schema = _example_schema(model, *_SCHEMA_EXAMPLES[run])
        batch = batch._replace(
            mention_slots=torch.ones(*batch.mention_turns.shape, len(schema.slots), dtype=torch.bool)
        )
        return {**batch._asdict(), **{_SCHEMA + name: tensor for name, tensor in schema._asdict().items()}}

    @staticmethod
    def _forward(model: Any, batch: Batch, cache: Cache, inputs: Tensors) -> Output:
        schema = SchemaVectors(*(inputs[_SCHEMA + name] for name in SchemaVectors._fields))
        return model.score(model.encode(batch, cache, schema), batch, cache, schema)


def _example_schema(
    model: Network, domains: int, bare_slots: int, slots: int, values: int, words: int, described_in: int
) -> SchemaVectors:
    width, hidden = model.config.width, model.shape.hidden
    return SchemaVectors(
        domains=torch.ones(domains, width),
        bare_slots=torch.ones(bare_slots, width),
        slots=torch.ones(slots, width),
        domain_of=torch.zeros(slots, dtype=torch.long),
        bare_slot_of=torch.zeros(slots, dtype=torch.long),
        values=torch.ones(values, width),
        candidate_bias=torch.zeros(slots, values),
        copy_bias=torch.zeros(slots, slots),
        span_bias=torch.zeros(slots, 1),
        words=torch.ones(words, hidden),
        word_places=torch.zeros(slots, TEXTS, described_in, dtype=torch.long),
    )
