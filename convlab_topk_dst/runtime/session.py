"""A graph on ONNX Runtime."""

from __future__ import annotations

import os
from typing import Mapping
from weakref import WeakSet

import numpy as np

# Freeing a session waits for its threads, which a forked process does not have. So that one never frees it.
_living: WeakSet[Session] = WeakSet()
_inherited: list[Session] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _inherited.extend(_living))


class Session:
    def __init__(self, graph: bytes, threads: int) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # It keeps a plan for each length, without bound.
        options.add_session_config_entry("session.dynamic_block_base", "4")  # A slow core holds the others up less.
        self._session = onnxruntime.InferenceSession(
            graph,
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # The fused operator is four times as slow.
        )
        self.inputs = {own.name: own for own in self._session.get_inputs()}
        self._outputs = [own.name for own in self._session.get_outputs()]
        _living.add(self)

    def __call__(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Inputs that the graph does not need are passed over."""
        return dict(zip(self._outputs, self._session.run(self._outputs, {name: inputs[name] for name in self.inputs})))
