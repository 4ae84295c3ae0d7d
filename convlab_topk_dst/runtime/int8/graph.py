"""Write an ONNX graph as a series of calls."""

from __future__ import annotations

from itertools import count
from typing import Any, Sequence

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
from torch import Tensor

_OPSET, _IR_VERSION = 17, 8
_FUSED = ("BiasGelu", "FusedMatMul", "Gelu", "MatMulIntegerToFloat", "MultiHeadAttention")
"""ONNX Runtime's own operators."""


class Graph:
    """A value is its name. Any other argument of an operator becomes a constant."""

    def __init__(self) -> None:
        self.inputs: dict[str, ValueInfoProto] = {}
        self.results: list[str] = []
        self.no_past: dict[str, np.ndarray] = {}
        """The cache's inputs at a dialogue's start. What they become follows the results, in this order."""
        self._present: list[str] = []
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._names = map("v{}".format, count())

    def __call__(self, operator: str, *arguments: Any, **attributes: Any) -> str:
        return self.several(1, operator, *arguments, **attributes)[0]

    def several(self, outputs: int, operator: str, *arguments: Any, **attributes: Any) -> list[str]:
        names = [next(self._names) for _ in range(outputs)]
        domain = "com.microsoft" if operator in _FUSED else ""
        inputs = list(map(self._value, arguments))
        self._nodes.append(helper.make_node(operator, inputs, names, domain=domain, **attributes))
        return names

    def input(self, name: str, dtype: type, *shape: int | None) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self.inputs[name] = helper.make_tensor_value_info(name, kind, shape)
        return name

    def past(self, name: str, dtype: type, *shape: int | None) -> str:
        """An entry of the cache, whose open axis is the last but one. Give what it becomes to :meth:`keep`."""
        self.no_past[name] = np.zeros([size or 0 for size in shape], dtype)
        return self.input(name, dtype, *shape)

    def keep(self, *present: str) -> None:
        self._present += present

    def extend(self, name: str, new: str, dtype: type, *shape: int | None) -> str:
        """As ``Cache.extend``."""
        self.keep(whole := self("Concat", self.past(name, dtype, *shape), new, axis=-2))
        return whole

    def permute(self, value: str, shape: Sequence[int], order: Sequence[int]) -> str:
        """Reshape, then transpose. A size of 0 stays as it is."""
        return self("Transpose", self("Reshape", value, shape), perm=order)

    def serialized(self) -> bytes:
        outputs = [ValueInfoProto(name=name) for name in (*self.results, *self._present)]
        graph = helper.make_graph(self._nodes, "tracker", list(self.inputs.values()), outputs, self._constants)
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()

    def _value(self, argument: Any) -> str:
        if isinstance(argument, str):
            return argument
        array = argument.numpy() if isinstance(argument, Tensor) else np.asarray(argument)
        name = next(self._names)
        self._constants.append(numpy_helper.from_array(array.astype("f") if array.dtype == float else array, name))
        return name
