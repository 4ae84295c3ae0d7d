"""torch's functions of single numbers and of rows, in ONNX."""

from __future__ import annotations

from typing import Any, Callable

import torch
from torch import Tensor

from .graph import Graph, Value, Varying, onnx_type

_UNARY = {"exp": "Exp", "log": "Log", "sqrt": "Sqrt", "neg": "Neg", "invert": "Not", "sigmoid": "Sigmoid"}
_ARITHMETIC = {"add": "Add", "sub": "Sub", "mul": "Mul", "div": "Div", "truediv": "Div"}
_LOGIC = {"and": "And", "or": "Or", "eq": "Equal", "lt": "Less", "gt": "Greater", "ge": "GreaterOrEqual"}
_REDUCTIONS = {"mean": "ReduceMean", "amax": "ReduceMax", "logsumexp": "ReduceLogSumExp"}


def _as(g: Graph, x: Any, dtype: torch.dtype) -> Any:
    if isinstance(x, Value):
        return x if x.dtype == dtype else g("Cast", x, to=onnx_type(dtype))
    return x if isinstance(x, Varying) else torch.as_tensor(x, dtype=dtype)


def _unary(operator: str) -> Callable[..., str]:
    return lambda g, out, x: g(operator, x)


def _arithmetic(operator: str, order: int) -> Callable[..., str]:
    return lambda g, out, a, b: g(operator, *(_as(g, x, out.dtype) for x in (a, b)[::order]))


def _logic(operator: str) -> Callable[..., str]:
    return lambda g, out, a, b: g(operator, a, b if isinstance(b, Value) else _as(g, b, a.dtype))


def _reduction(operator: str) -> Callable[..., str]:
    return lambda g, out, x, dim, keepdim=False: g(operator, x, axes=[dim], keepdims=int(keepdim))


def total(g: Graph, out: Value, x: Value, dim: int, keepdim: bool = False) -> str:
    return g("ReduceSum", _as(g, x, out.dtype), [dim], keepdims=int(keepdim))


def topk(g: Graph, outs: list[Value], x: Value, k: int) -> list[str]:
    """A row of open length may have fewer than k."""
    is_open = isinstance(x.shape[-1], Varying)
    return g.several(2, "TopK", x, g("Min", g.shape(x.shape[-1:]), [k]) if is_open else [k])


def clamp(g: Graph, out: Value, x: Value, min: float | None = None, max: float | None = None) -> str:
    return g("Clip", x, *("" if bound is None else _as(g, bound, x.dtype) for bound in (min, max)))


def masked_fill(g: Graph, out: Value, x: Value, mask: Value | Tensor, value: float) -> str:
    """By a product and a sum where it can, as ``Where`` is several times as slow. ``x`` must be finite."""
    if isinstance(mask, Tensor) and x.dtype.is_floating_point:
        return g("Add", g("Mul", x, (~mask).to(x.dtype)), mask.to(x.dtype) * value)
    return g("Where", mask, _as(g, value, x.dtype), x)


def layer_norm(
    g: Graph, out: Value, x: Value, shape: list[int], weight: Any = None, bias: Any = None, eps: float = 1e-5
) -> str:
    weight, bias = torch.ones(shape) if weight is None else weight, torch.zeros(shape) if bias is None else bias
    return g("LayerNormalization", x, weight, bias, axis=-len(shape), epsilon=eps)


OPERATORS: dict[str, Any] = {
    **{name: _unary(operator) for name, operator in {**_UNARY, "abs": "Abs", "relu": "Relu", "gelu": "Gelu"}.items()},
    **{name: _arithmetic(operator, 1) for name, operator in _ARITHMETIC.items()},
    **{f"r{name}": _arithmetic(operator, -1) for name, operator in _ARITHMETIC.items()},
    **{name: _logic(operator) for name, operator in _LOGIC.items()},
    **{name: _reduction(operator) for name, operator in _REDUCTIONS.items()},
    **dict.fromkeys(("clamp", "clamp_min"), clamp),
    "ne": lambda g, out, a, b: g("Not", _logic("Equal")(g, out, a, b)),
    "square": lambda g, out, x: g("Mul", x, x),
    "softmax": lambda g, out, x, dim: g("Softmax", x, axis=dim),
    "topk": topk,
    "sum": total,
    "masked_fill": masked_fill,
    "layer_norm": layer_norm,
}
