"""A network on ONNX Runtime. An exchange is several times as fast as on torch, where most of the time goes to starting
some hundreds of small operations.
"""

from __future__ import annotations

import copy
import ctypes
import sys
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, Any, Iterator, Sequence

import numpy as np
import torch

from ..modeling.batch import Batch
from ..modeling.general import GeneralModel
from ..modeling.layers.attention import Cache
from ..modeling.layers.cues import TEXTS
from ..modeling.network import Network, Output
from ..modeling.schema import Scope
from ..modeling.schema_encoder import SchemaVectors
from ..text.types import Form, Mention
from .export.kinds import Kernels
from .graph_store import stored
from .inputs import Featurizer
from .interpreter import Logits
from .session import Session
from .turns import Turn

if TYPE_CHECKING:
    from .export.recording import Run, Tensors

_PAST, _PRESENT, _SCHEMA, _WORDS = "past.", "present.", "schema.", "words"
_TYPES = {"tensor(float)": np.float32, "tensor(int64)": np.int64, "tensor(bool)": bool}
_EXAMPLES = ((2, 11, 5, 18, 8), (3, 17, 4, 6, 15))
"""The exchanges, tokens, mentions, cached tokens and cached mentions of the two runs that a graph is derived from."""
_SCHEMA_EXAMPLES = ((5, 7, 37, 31, 41, 9), (2, 25, 29, 47, 11, 7))
"""Their domains, bare slots, slots, values, different words, and words of a description, for the general network."""


class GraphNetwork:
    def __init__(self, model: Network, featurizer: Featurizer, kernels: Kernels, threads: int) -> None:
        """``model`` has been fixed in fp32 on the CPU."""
        _release_free_memory()
        self._session = Session(stored(_sources(model, kernels), lambda: derive(model, featurizer, kernels)), threads)
        _release_free_memory()
        self._fixed_inputs = {_WORDS: model.encoder.words.weight.numpy()}
        self._scope: Scope | None = None
        self._no_past = self._empty_cache(len(model.schema.slots))

    def for_schema(self, schema: SchemaVectors, scope: Scope | None) -> GraphNetwork:
        """The general network's graph takes the schema as an input, so one session serves them all."""
        other = copy.copy(self)
        other._scope = scope
        arrays = {_SCHEMA + name: tensor.cpu().numpy() for name, tensor in schema._asdict().items()}
        other._fixed_inputs, other._no_past = {**self._fixed_inputs, **arrays}, self._empty_cache(len(schema.slots))
        return other

    def _empty_cache(self, slots: int) -> dict[str, np.ndarray]:
        """The last axis but one counts tokens or mentions. Any other open axis counts slots."""
        cache = {}
        for name, node in self._session.inputs.items():
            if name.startswith(_PAST):
                shape = [size if isinstance(size, int) else slots for size in node.shape]
                cache[name[len(_PAST) :]] = np.zeros([*shape[:-2], 0, shape[-1]], _TYPES[node.type])
        return cache

    def __call__(self, batch: Batch, cache: Cache) -> Logits:
        """For a batch of one row, without padding."""
        inputs = {name: tensor.numpy() for name, tensor in zip(Batch._fields, batch.within(self._scope))}
        inputs.update((_PAST + name, array) for name, array in (cache.past or self._no_past).items())
        outputs = self._session({**inputs, **self._fixed_inputs})
        cache.present = {name: outputs[_PRESENT + name] for name in self._no_past}
        return Logits(*(outputs[name] for name in Logits._fields))


def _release_free_memory() -> None:
    """Loading frees tens of megabytes between what it keeps, and glibc gives those back only when it is asked to."""
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):
            ctypes.CDLL(None).malloc_trim(0)


def derive(model: Network, featurizer: Featurizer, kernels: Kernels) -> bytes:
    from .export.conversion import convert

    first, second = (_run(model, featurizer, schema, *sizes) for schema, sizes in zip(_SCHEMA_EXAMPLES, _EXAMPLES))
    return convert(first, second, kernels)


def _run(
    model: Network,
    featurizer: Featurizer,
    schema_sizes: Sequence[int],
    turns: int,
    tokens: int,
    mentions: int,
    *cached: int,
) -> Run:
    from .export.recording import record

    def network(inputs: Tensors, cache: Cache) -> Output:
        batch = Batch(*(inputs[name] for name in Batch._fields))
        if isinstance(model, GeneralModel):
            schema = SchemaVectors(*(inputs[_SCHEMA + name] for name in SchemaVectors._fields))
            return model.score(model.encode(batch, cache, schema), batch, cache, schema)
        return model(batch, cache)

    def code(inputs: Tensors) -> Tensors:
        past = {name[len(_PAST) :]: tensor for name, tensor in inputs.items() if name.startswith(_PAST)}
        cache = Cache(past)
        output = network(inputs, cache)
        return {**dict(zip(Logits._fields, output)), **{_PRESENT + name: cache.present[name] for name in past}}

    def example(turns: int, tokens: int, mentions: int) -> dict[str, torch.Tensor]:
        inputs = _example(featurizer, turns, tokens, mentions)._asdict()
        if isinstance(model, GeneralModel):
            schema = _example_schema(model, *schema_sizes)
            inputs["mention_slots"] = torch.ones(1, mentions, len(schema.slots), dtype=torch.bool)
            inputs.update((_SCHEMA + name, tensor) for name, tensor in schema._asdict().items())
        return inputs

    earlier = Cache()
    if model.reads_state:
        turns = 1
    else:
        with torch.no_grad():
            network(example(1, *cached), earlier)
    inputs = {_PAST + name: tensor.clone() for name, tensor in earlier.present.items()}
    # The word embeddings, half of all the weights, are an input: so the graph reads them where they lie.
    inputs[_WORDS] = model.encoder.words.weight
    return record(code, {**inputs, **example(turns, tokens, mentions)})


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


def _example(featurizer: Featurizer, turns: int, tokens: int, mentions: int) -> Batch:
    longest = Turn([0] * (tokens - turns + 1), 0, [Mention(0, 0, "", Form.EXACT)] * mentions)
    return featurizer.batch([[longest, *[Turn([0], 0, [])] * (turns - 1)]])


def _sources(model: Network, kernels: Kernels) -> Iterator[Any]:
    yield model.assembly, model.config, model.shape, kernels, torch.__version__
    for name, tensor in chain(model.named_parameters(), model.constants().items()):
        yield name, tensor.shape
        if tensor is not model.encoder.words.weight and tensor.numel():
            yield tensor.numpy()
