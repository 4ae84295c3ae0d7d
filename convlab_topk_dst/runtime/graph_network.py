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
from ..modeling.network import Network
from ..text.types import Form, Mention
from .export.kinds import Kernels
from .graph_store import stored
from .inputs import Featurizer, Turn
from .interpreter import Logits
from .session import Session

if TYPE_CHECKING:
    from .export.recording import Run, Tensors

_PAST, _PRESENT, _WORDS = "past.", "present.", "words"
_TYPES = {"tensor(float)": np.float32, "tensor(int64)": np.int64, "tensor(bool)": bool}
_EXAMPLES = ((2, 11, 5, 18, 8), (3, 17, 4, 6, 15))
"""The exchanges, tokens, mentions, cached tokens and cached mentions of the two runs that a graph is derived from."""


class GraphNetwork:
    def __init__(self, model: Network, featurizer: Featurizer, kernels: Kernels, threads: int) -> None:
        """``model`` has been fixed in fp32 on the CPU."""
        _release_free_memory()
        self._session = Session(stored(_sources(model, kernels), lambda: derive(model, featurizer, kernels)), threads)
        _release_free_memory()
        self._words = model.encoder.words.weight.numpy()
        self._no_past = {
            name[len(_PAST) :]: np.zeros([size if isinstance(size, int) else 0 for size in own.shape], _TYPES[own.type])
            for name, own in self._session.inputs.items()
            if name.startswith(_PAST)
        }

    def __call__(self, batch: Batch, cache: Cache) -> Logits:
        """For a batch of one row, without padding."""
        inputs = {name: tensor.numpy() for name, tensor in zip(Batch._fields, batch)}
        inputs.update((_PAST + name, array) for name, array in (cache.past or self._no_past).items())
        outputs = self._session({**inputs, _WORDS: self._words})
        cache.present = {name: outputs[_PRESENT + name] for name in self._no_past}
        return Logits(*(outputs[name] for name in Logits._fields))


def _release_free_memory() -> None:
    """Loading frees tens of megabytes between what it keeps, and glibc gives those back only when it is asked to."""
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):
            ctypes.CDLL(None).malloc_trim(0)


def derive(model: Network, featurizer: Featurizer, kernels: Kernels) -> bytes:
    from .export.conversion import convert

    first, second = (_run(model, featurizer, *sizes) for sizes in _EXAMPLES)
    return convert(first, second, kernels)


def _run(model: Network, featurizer: Featurizer, turns: int, tokens: int, mentions: int, *cached: int) -> Run:
    from .export.recording import record

    def code(inputs: Tensors) -> Tensors:
        past = {name[len(_PAST) :]: tensor for name, tensor in inputs.items() if name.startswith(_PAST)}
        cache = Cache(past)
        output = model(Batch(*(inputs[name] for name in Batch._fields)), cache)
        return {**dict(zip(Logits._fields, output)), **{_PRESENT + name: cache.present[name] for name in past}}

    earlier = Cache()
    if model.reads_state:
        turns = 1
    else:
        with torch.no_grad():
            model(_example(featurizer, 1, *cached), earlier)
    inputs = {_PAST + name: tensor.clone() for name, tensor in earlier.present.items()}
    # The word embeddings, half of all the weights, are an input: so the graph reads them where they lie.
    inputs[_WORDS] = model.encoder.words.weight
    return record(code, {**inputs, **_example(featurizer, turns, tokens, mentions)._asdict()})


def _example(featurizer: Featurizer, turns: int, tokens: int, mentions: int) -> Batch:
    longest = Turn([0] * (tokens - turns + 1), 0, [Mention(0, 0, "", Form.EXACT)] * mentions)
    return featurizer.batch([[longest, *[Turn([0], 0, [])] * (turns - 1)]])


def _sources(model: Network, kernels: Kernels) -> Iterator[Any]:
    yield model.assembly, model.config, model.shape, model.schema.sizes, kernels, torch.__version__
    for name, tensor in chain(model.named_parameters(), model.named_buffers()):
        yield name, tensor.shape
        if tensor is not model.encoder.words.weight and tensor.numel():
            yield tensor.numpy()
