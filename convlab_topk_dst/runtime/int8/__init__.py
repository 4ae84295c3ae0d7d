"""The model on ONNX Runtime, with the encoder's products in bytes. One exchange is several times as fast as on torch,
where most of the time goes to starting some hundreds of small operations.
"""

from __future__ import annotations

import os
from weakref import WeakSet

import numpy as np
import onnxruntime

from ...modeling.batch import Batch
from ...modeling.layers.attention import Cache
from ...modeling.model import StateModel
from .translation import translate

# Freeing a session waits for its threads, which a forked process does not have. So that one never frees it.
_living: WeakSet[Int8Model] = WeakSet()
_inherited: list[Int8Model] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _inherited.extend(_living))


class Int8Model:
    def __init__(self, model: StateModel, threads: int) -> None:
        """``model`` has been fixed in fp32 on the CPU."""
        graph = translate(model)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # It keeps a plan for each length, without bound.
        options.add_session_config_entry("session.dynamic_block_base", "4")  # A slow core holds the others up less.
        self._session = onnxruntime.InferenceSession(
            graph.serialized(),
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # The fused operator is four times as slow.
        )
        self._words, self._no_past = model.encoder.words.weight.numpy(), graph.no_past
        self._fields = [field for field in Batch._fields if field in graph.inputs]
        _living.add(self)

    def __call__(self, batch: Batch, cache: Cache) -> tuple[np.ndarray, np.ndarray]:
        """The events and acts of ``Output``, for one dialogue without padding."""
        inputs = {field: getattr(batch, field).numpy() for field in self._fields}
        inputs["words"] = self._words[batch.tokens.numpy()]
        events, acts, *present = self._session.run(None, {**inputs, **(cache.past or self._no_past)})
        cache.present = dict(zip(self._no_past, present))
        return events[None], acts[None]
