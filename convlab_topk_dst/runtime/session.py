"""A graph on ONNX Runtime."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import lru_cache
from typing import Mapping
from weakref import WeakSet

import numpy as np

# Freeing a session waits for its threads, which a forked process does not have. So that one never frees it.
_living: WeakSet[Session] = WeakSet()
_inherited: list[Session] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _inherited.extend(_living))


@lru_cache(maxsize=None)
def _share_scratch_memory() -> None:
    """One arena for the sessions that ask for it. Each would else keep the most that it ever needed."""
    import onnxruntime as ort

    cpu = ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT)
    with suppress(RuntimeError):  # The program has registered its own, which serves as well.
        ort.create_and_register_allocator(cpu, ort.OrtArenaCfg(0, 0, -1, -1))


class Session:
    def __init__(self, graph: bytes, threads: int) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # It keeps a plan for each length, without bound.
        options.add_session_config_entry("session.dynamic_block_base", "4")  # A slow core holds the others up less.
        _share_scratch_memory()
        options.add_session_config_entry("session.use_env_allocators", "1")
        self._session = onnxruntime.InferenceSession(
            graph,
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # The fused operator is four times as slow.
        )
        # It would hold a second copy of the weights, to start again on another provider.
        self._session.disable_fallback()
        self._session._model_bytes = None
        self.inputs = {node.name: node for node in self._session.get_inputs()}
        self._outputs = [node.name for node in self._session.get_outputs()]
        _living.add(self)

    def __call__(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Inputs that the graph does not need are passed over."""
        return dict(zip(self._outputs, self._session.run(self._outputs, {name: inputs[name] for name in self.inputs})))
