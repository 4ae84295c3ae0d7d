"""From two runs of the same code, on inputs of different sizes, to one graph for all sizes."""

from __future__ import annotations

from typing import Any, Callable

from torch import Tensor

from . import arithmetic, layout, products
from .graph import Graph, Value, Varying
from .kinds import Kernels
from .recording import RecordedCall, Run, Watched

_OPERATORS: dict[str, Callable[..., Any]] = {**layout.OPERATORS, **arithmetic.OPERATORS, **products.OPERATORS}
"""By torch's name. Each takes the graph, the ``Value`` or values to make and the call's arguments, and gives names."""
_QUESTIONS = ("shape", "size", "len", "dim", "ndim", "dtype", "device", "is_floating_point")
"""What code may ask of a tensor without reading its content."""


def convert(first: Run, second: Run, kernels: Kernels) -> bytes:
    """Whatever does not depend on the inputs is a constant of the graph.

    Sizes that differ between the runs stay open, and are told apart by their two values. So let each open size of
    the inputs, and each sum of them, have a ratio between the runs that no other has.
    """
    if [call.name for call in first.calls] != [call.name for call in second.calls]:
        raise NotImplementedError("the code takes another branch for other sizes")
    graph, values = Graph(kernels), {}
    for name, tensor in first.inputs.items():
        values[id(tensor)] = value = _value(tensor, second.inputs[name]).named(name)
        graph.input(value)
        graph.note_sizes(value)
    for call, twin in zip(first.calls, second.calls):
        _add(graph, values, call, twin)
    return graph.serialized({name: values.get(id(tensor), tensor) for name, tensor in first.outputs.items()})


def _add(graph: Graph, values: dict[int, Value], call: RecordedCall, twin: RecordedCall) -> None:
    if call.name in _QUESTIONS:
        return
    varying = []

    def merged(one: Any, other: Any) -> Any:
        if isinstance(one, dict):
            return {key: merged(one[key], other[key]) for key in one}
        if isinstance(one, (list, tuple)):
            return list(map(merged, one, other))
        if isinstance(one, slice):
            return slice(*map(merged, (one.start, one.stop, one.step), (other.start, other.stop, other.step)))
        if id(one) in values or isinstance(one, (int, float)) and one != other:
            varying.append(values.get(id(one)) or Varying(one, other))  # type: ignore[arg-type]
            return varying[-1]
        if isinstance(one, Watched):
            raise NotImplementedError(f"an argument of {call.name} comes from a call that torch did not report")
        return one

    arguments, options = merged(call.arguments, twin.arguments), merged(call.options, twin.options)
    if not varying:
        return
    if call.name not in _OPERATORS:
        raise NotImplementedError(f"torch's {call.name} has no ONNX operator yet: add it in runtime/export/")
    several = not isinstance(call.result, Tensor)
    tensors = call.result if several else [call.result]
    made = list(map(_value, tensors, twin.result if several else [twin.result]))
    names = _OPERATORS[call.name](graph, made if several else made[0], *arguments, **options)
    for tensor, value, name in zip(tensors, made, names if several else [names]):
        values[id(tensor)] = value.named(name)
        graph.note_sizes(values[id(tensor)])


def _value(one: Tensor, other: Tensor) -> Value:
    return Value("", tuple(a if a == b else Varying(a, b) for a, b in zip(one.shape, other.shape)), one.dtype)
