"""A network on ONNX Runtime. An exchange is several times as fast as on torch, where most of the time goes to starting
some hundreds of small operations.
"""

from __future__ import annotations

import ctypes
import sys
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, Any, Iterator

import numpy as np
import torch

from ..modeling.batch import Batch
from ..modeling.layers.attention import Cache
from ..modeling.network import Network, Output
from ..modeling.schema import Scope
from ..text.types import Form, Mention
from .export.kinds import Kernels
from .graph_store import stored
from .inputs import Featurizer
from .interpreter import Logits
from .session import Session
from .turns import Turn

if TYPE_CHECKING:
    from .export.recording import Run, Tensors

_PAST, _PRESENT, _WORDS = "past.", "present.", "words"
_TYPES = {"tensor(float)": np.float32, "tensor(int64)": np.int64, "tensor(bool)": bool}
_EXAMPLES = ((2, 11, 5, 18, 8), (3, 17, 4, 6, 15))
"""The exchanges, tokens, mentions, cached tokens and cached mentions of the two runs that a graph is derived from."""


class GraphNetwork:
    def __init__(self, model: Network, featurizer: Featurizer, kernels: Kernels, threads: int) -> None:
        """``model`` has been prepared for inference, in fp32 on the CPU."""
        _release_free_memory()
        self._session = Session(
            stored(_sources(model, kernels), lambda: self.derive(model, featurizer, kernels)), threads
        )
        _release_free_memory()
        self._fixed_inputs = {_WORDS: model.encoder.words.weight.numpy()}
        self._scope: Scope | None = None
        self._no_past = self._empty_cache(len(model.schema.slots))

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

    @classmethod
    def derive(cls, model: Network, featurizer: Featurizer, kernels: Kernels) -> bytes:
        from .export.conversion import convert

        return convert(cls._record(model, featurizer, 0), cls._record(model, featurizer, 1), kernels)

    @classmethod
    def _record(cls, model: Network, featurizer: Featurizer, run: int) -> Run:
        from .export.recording import record

        def network(inputs: Tensors, cache: Cache) -> Output:
            return cls._forward(model, Batch(*(inputs[name] for name in Batch._fields)), cache, inputs)

        def code(inputs: Tensors) -> Tensors:
            past = {name[len(_PAST) :]: tensor for name, tensor in inputs.items() if name.startswith(_PAST)}
            cache = Cache(past)
            output = network(inputs, cache)
            return {**dict(zip(Logits._fields, output)), **{_PRESENT + name: cache.present[name] for name in past}}

        sizes, earlier = _EXAMPLES[run], Cache()
        with torch.no_grad():
            network(cls._example_inputs(model, _example(featurizer, 1, *sizes[3:]), run), earlier)
        inputs = {_PAST + name: tensor.clone() for name, tensor in earlier.present.items()}
        # The word embeddings, half of all the weights, are an input: so the graph reads them where they lie.
        inputs[_WORDS] = model.encoder.words.weight
        return record(code, {**inputs, **cls._example_inputs(model, _example(featurizer, *sizes[:3]), run)})

    @staticmethod
    def _example_inputs(model: Network, batch: Batch, run: int) -> Tensors:
        return batch._asdict()

    @staticmethod
    def _forward(model: Any, batch: Batch, cache: Cache, inputs: Tensors) -> Output:
        return model(batch, cache)


def _release_free_memory() -> None:
    """Loading frees tens of megabytes between what it keeps, and glibc gives those back only when it is asked to."""
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):
            ctypes.CDLL(None).malloc_trim(0)


def _example(featurizer: Featurizer, turns: int, tokens: int, mentions: int) -> Batch:
    longest = Turn([0] * (tokens - turns + 1), 0, [Mention(0, 0, "", Form.EXACT)] * mentions)
    return featurizer.batch([[longest, *[Turn([0], 0, [])] * (turns - 1)]])


def _sources(model: Network, kernels: Kernels) -> Iterator[Any]:
    yield model.assembly, model.config, model.shape, kernels, torch.__version__
    for name, tensor in chain(model.named_parameters(), model.constants().items()):
        yield name, tensor.shape
        if tensor is not model.encoder.words.weight and tensor.numel():
            yield tensor.numpy()
