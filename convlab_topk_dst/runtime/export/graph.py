"""Write an ONNX graph as a series of calls."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import chain, combinations, count
from typing import Any, NamedTuple, Sequence, Union

import numpy as np
import torch
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
from torch import Tensor

from .kinds import Kernels

_OPSET, _IR_VERSION = 17, 8
_FUSED = ("BiasGelu", "FusedMatMul", "Gelu", "MatMulIntegerToFloat", "MultiHeadAttention")
"""ONNX Runtime's own operators."""
_SMALL = 64


class Varying(NamedTuple):
    """A size that depends on the input, known by what it is in the two runs."""

    first: int
    second: int


Size = Union[int, Varying]


@dataclass(frozen=True)
class Value:
    """A tensor that depends on the input."""

    name: str
    shape: tuple[Size, ...]
    dtype: torch.dtype

    def named(self, name: str) -> Value:
        return replace(self, name=name)


class Node(NamedTuple):
    operator: str
    inputs: tuple[str, ...]
    attributes: dict[str, Any]
    outputs: list[str]


class Graph:
    """An operator's argument is a ``Value`` or its name. Anything else becomes a constant.

    What is computed twice is written once, and what no output needs is left out.
    """

    def __init__(self, kernels: Kernels) -> None:
        self.kernels = kernels
        self._inputs: list[ValueInfoProto] = []
        self._nodes: dict[str, Node] = {}
        self._makers: dict[str, Node] = {}
        self._constants: dict[str, np.ndarray] = {}
        self._small: dict[tuple[Any, ...], str] = {}
        self._sizes: dict[Varying, tuple[str, int]] = {}
        self._superseded: dict[str, str] = {}
        self.shapes: dict[str, tuple[Size, ...]] = {}
        """Of the values that torch has seen."""
        self._names = map("v{}".format, count())

    def __call__(self, operator: str, *arguments: Any, **attributes: Any) -> str:
        return self.several(1, operator, *arguments, **attributes)[0]

    def several(self, outputs: int, operator: str, *arguments: Any, **attributes: Any) -> list[str]:
        inputs = tuple(map(self._name, arguments))
        node = Node(operator, inputs, attributes, [next(self._names) for _ in range(outputs)])
        node = self._nodes.setdefault(repr((node[:3], outputs)), node)
        self._makers.update(dict.fromkeys(node.outputs, node))
        return node.outputs

    def input(self, value: Value) -> None:
        shape = [None if isinstance(size, Varying) else size for size in value.shape]
        self._inputs.append(helper.make_tensor_value_info(value.name, onnx_type(value.dtype), shape))

    def made_by(self, value: Value | str, operator: str) -> Node | None:
        node = self._makers.get(self._name(value))
        return node if node and node.operator == operator else None

    def supersede(self, old: str, new: str) -> None:
        """From now on, read ``new`` for ``old``, which equals it."""
        self._superseded[old] = new

    def note_sizes(self, value: Value) -> None:
        self.shapes[value.name] = value.shape
        for axis, size in enumerate(value.shape):
            if isinstance(size, Varying):
                self._sizes.setdefault(size, (value.name, axis))

    def shape(self, sizes: Sequence[Size]) -> str:
        parts = [self._size(size) if isinstance(size, Varying) else [size] for size in sizes]
        return self("Concat", *parts, axis=0)

    def _size(self, wanted: Varying) -> str:
        """As a product of the sizes that tensors have had so far, and of a constant."""
        for factors in chain.from_iterable(combinations(self._sizes, n) for n in (1, 2, 3)):
            first, second = map(math.prod, zip(*factors))
            times = wanted.first // first
            if wanted == (times * first, times * second):
                sizes = [
                    self("Shape", name, start=axis, end=axis + 1)
                    for name, axis in map(self._sizes.__getitem__, factors)
                ]
                found = reduce(partial(self, "Mul"), sizes)
                return found if times == 1 else self("Mul", found, times)
        raise NotImplementedError(f"no tensor so far has the size {wanted}")

    def serialized(self, outputs: dict[str, Any]) -> bytes:
        needed, nodes, renamed = set(), [], {}
        for name, value in outputs.items():
            source = self._name(value)
            needed.add(source)
            if source in self._makers and source not in renamed:
                renamed[source] = name
            else:
                nodes.append(Node("Identity", (source,), {}, [name]))
        for node in reversed(self._nodes.values()):
            if needed.intersection(node.outputs):
                needed.update(node.inputs)
                nodes.append(node)
        inputs = [declared for declared in self._inputs if declared.name in needed]
        written = [_written(node, renamed) for node in reversed(nodes)]
        graph = helper.make_graph(written, "graph", inputs, [ValueInfoProto(name=n) for n in outputs])
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        # Last and one by one, as each of the helpers above copies all that it is given.
        constants = (numpy_helper.from_array(array, name) for name, array in self._constants.items() if name in needed)
        model.graph.initializer.extend(constants)
        return model.SerializeToString()

    def _name(self, argument: Any) -> str:
        if isinstance(argument, (str, Value)):
            name = argument if isinstance(argument, str) else argument.name
            return self._superseded.get(name, name)
        if isinstance(argument, Varying) or isinstance(argument, list) and Varying in map(type, argument):
            raise NotImplementedError("a size that depends on the input is used as a number")
        array = argument.detach().numpy() if isinstance(argument, Tensor) else np.asarray(argument)
        if not isinstance(argument, (Tensor, np.ndarray, np.generic)) and array.dtype != bool:
            array = array.astype(np.float32 if array.dtype == float else np.int64)
        name = next(self._names)
        if array.size <= _SMALL:
            name = self._small.setdefault((array.dtype, array.shape, array.tobytes()), name)
        self._constants[name] = array
        return name


def onnx_type(dtype: torch.dtype) -> int:
    return {torch.float32: TensorProto.FLOAT, torch.int64: TensorProto.INT64, torch.bool: TensorProto.BOOL}[dtype]


def _written(node: Node, renamed: dict[str, str]) -> NodeProto:
    inputs, outputs = ([renamed.get(name, name) for name in names] for names in (node.inputs, node.outputs))
    domain = "com.microsoft" if node.operator in _FUSED else ""
    return helper.make_node(node.operator, inputs, outputs, outputs[0], domain=domain, **node.attributes)
