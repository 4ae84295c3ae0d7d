"""The papers' BERT pass as someone in a hurry would run it: in int8 on ONNX Runtime."""

from __future__ import annotations

import logging
import tempfile
from pathlib import Path

import numpy as np
import torch

from ..modeling.batch import Batch
from ..modeling.config import ModelConfig
from ..modeling.layers.attention import Cache
from ..ontology.slots import Ontology
from ..runtime.export.conversion import convert
from ..runtime.export.kinds import FLOAT
from ..runtime.export.recording import Tensors, record
from ..runtime.kernels import int8_kernels
from ..runtime.session import Session
from ..runtime.turns import Turn
from ..training.start import from_encoder


class Int8BertPass:
    """With fused attention, and quantised by ONNX Runtime's own tool as its documentation advises for this CPU."""

    def __init__(self, name: str, ontology: Ontology) -> None:
        checkpoint = from_encoder(ModelConfig(encoder=name), ontology)
        encoder = checkpoint.model.encoder.eval().requires_grad_(False)

        def code(inputs: Tensors) -> Tensors:
            batch = Batch(**inputs)
            return {"hidden": encoder(batch, batch.token_turns, Cache())}

        examples = (checkpoint.featurizer.batch([[Turn([0] * length, 0, [])]]) for length in (5, 7))
        first, second = (record(code, batch._asdict()) for batch in examples)
        self._session = Session(_quantised(convert(first, second, FLOAT)), torch.get_num_threads())

    def run(self, tokens: list[int]) -> np.ndarray:
        zeros = np.zeros((1, len(tokens)), np.int64)
        inputs = {"tokens": zeros + tokens, "positions": zeros + np.arange(len(tokens)), "turns": zeros[0, :1]}
        return self._session({**inputs, "segments": zeros, "token_turns": zeros})["hidden"]


def _quantised(graph: bytes) -> bytes:
    from onnx import TensorProto
    from onnxruntime.quantization import quantize_dynamic

    disabled = logging.root.manager.disable
    with tempfile.TemporaryDirectory() as scratch:
        source, target = Path(scratch, "fp32.onnx"), Path(scratch, "int8.onnx")
        source.write_bytes(graph)
        logging.disable(logging.WARNING)  # It advises fusing operators first, which has been done.
        try:
            options = {"DefaultTensorType": TensorProto.FLOAT}
            quantize_dynamic(source, target, ["MatMul"], reduce_range=int8_kernels().paired, extra_options=options)
        finally:
            logging.disable(disabled)
        return target.read_bytes()
