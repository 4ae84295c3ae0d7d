"""torch's products of matrices, in ONNX. Those with a layer's weights can be in int8."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .graph import Graph, Value
from .layout import reshaped

_ZERO = np.uint8(128)
_MIN_INT8_WEIGHTS = 1 << 15
"""With fewer weights than this, rounding a layer's input costs what the product saves."""
_FLOORS = {"Relu": 0.0, "Gelu": 0.17}
"""How far below zero these operators reach."""
_HEADS_FIRST = [0, 2, 1, 3]


def linear(g: Graph, out: Value, x: Value, weight: Tensor | Value, bias: Tensor | Value | None = None) -> str:
    if isinstance(weight, Value):
        product = g("FusedMatMul", x, weight, transB=1)
    elif g.kernels.int8 and isinstance(weight, nn.Parameter) and weight.numel() >= _MIN_INT8_WEIGHTS:
        product = int8_product(g, x, weight)
    else:
        product = g("MatMul", x, weight.T)
    return product if bias is None else g("Add", product, bias)


def int8_product(g: Graph, x: Value, weight: Tensor) -> str:
    """Each row of the input has its own scale, so a token's result does not depend on those read with it."""
    rounded, scale = round_weights(weight, g.kernels.paired)
    floor = next((depth for operator, depth in _FLOORS.items() if g.made_by(x, operator)), None)
    largest = g("ReduceMax", g("Abs", x) if floor is None else x, axes=[-1])
    # ONNX Runtime 1.19 does not reduce an input without rows, such as the mentions of an exchange that has none.
    largest = g("Slice", largest, [0], [1], [-1])
    if floor:
        largest = g("Clip", largest, floor)
    # A row of zeros gives NaN here, which becomes some integer, and is multiplied by zero below.
    rows = g("QuantizeLinear", g("Div", x, largest), 1 / 127, _ZERO)
    return g("Mul", g("MatMulIntegerToFloat", rows, rounded.T, 1 / 127, scale, _ZERO), largest)


def round_weights(weight: Tensor, paired: bool) -> tuple[Tensor, Tensor]:
    """The weights in int8, and a scale for each row.

    Without VNNI, x86 adds the products of two neighbours in 16 bits. Inputs reach 255, so the sum fits if the two
    weights add up to 128 at most. Weights of 7 bits would do, but few pairs need that: ``paired`` loses less.
    """
    reach = weight.abs().amax(1)
    if paired:
        even = nn.functional.pad(weight, (0, weight.shape[1] % 2))
        reach = reach.maximum((even[:, ::2] + even[:, 1::2]).abs().amax(1))
    scale = reach.clamp_min(1e-12) / 127
    return (weight / scale[:, None]).round_().to(torch.int8), scale


def matmul(g: Graph, out: Value, left: Any, right: Any, alpha: float = 1.0) -> str:
    scattered = g.made_by(left, "ScatterElements") if isinstance(left, Value) else None
    if scattered:
        _, places, weights = scattered.inputs
        return _sparse_product(g, places, weights, right)
    turned = g.made_by(right, "Transpose") if isinstance(right, Value) else None
    order = list(range(len(right.shape)))
    if turned and turned.attributes["perm"] == [*order[:-2], order[-1], order[-2]]:
        return g("FusedMatMul", left, turned.inputs[0], transB=1, alpha=alpha)
    return g("FusedMatMul", left, right, alpha=alpha)


def _sparse_product(g: Graph, places: str, weights: str, right: Value) -> str:
    """Top-k attention's weights are zero but at k places of a row, so only those rows of ``right`` are summed."""
    rows = g("GatherND", right, g("Unsqueeze", places, [-1]), batch_dims=len(right.shape) - 2)
    return g("Squeeze", g("MatMul", g("Unsqueeze", weights, [-2]), rows), [-2])


def einsum(g: Graph, out: Value, equation: str, left: Any, right: Any) -> str:
    """As ``left @ right.mT`` where it is that but for missing leading axes, as ``Einsum`` is several times as slow."""
    ours, theirs, result = equation.replace("->", ",").split(",")
    leading = result[:-2]
    shared = "".join(axis for axis in leading if axis in ours)
    if (ours, theirs) != (shared + result[-2:-1] + ours[-1], leading + result[-1:] + ours[-1]):
        return g("Einsum", left, right, equation=equation)
    missing = [at for at, axis in enumerate(leading) if axis not in ours]
    return g("FusedMatMul", g("Unsqueeze", left, missing) if missing else left, right, transB=1)


def attention(g: Graph, out: Value, query: Value, key: Value, value: Value, bias: Value) -> str:
    """One operator where it can be, which splits the heads and extends their cache as it goes."""
    batch, heads, tokens, size = query.shape
    joins = [join for join in (g.made_by(key, "Concat"), g.made_by(value, "Concat")) if join]
    new = [join.inputs[-1] for join in joins] if len(joins) == 2 else [key.name, value.name]
    parts = [_before_heads(g, part) for part in (query.name, *new)]
    if not all(parts):
        scores = g("FusedMatMul", query, key, transB=1, alpha=size**-0.5)  # type: ignore[operator]
        return g("MatMul", g("Softmax", g("Add", scores, bias)), value)
    whole = batch, heads, tokens, key.shape[2]
    arguments = [*parts, "", "", bias if bias.shape == whole else g("Expand", bias, g.shape(whole))]
    arguments += [join.inputs[0] for join in joins]
    attended, *presents = g.several(1 + len(joins), "MultiHeadAttention", *arguments, num_heads=heads)
    for join, present in zip(joins, presents):
        g.supersede(join.outputs[0], present)
    return g("Transpose", reshaped(g, attended, [batch, tokens, heads, size]), perm=_HEADS_FIRST)


def _before_heads(g: Graph, value: str) -> str | None:
    """The [B, L, width] that was split into heads to give this."""
    turned = g.made_by(value, "Transpose")
    split = turned and turned.attributes["perm"] == _HEADS_FIRST and g.made_by(turned.inputs[0], "Reshape")
    return split.inputs[0] if split and len(g.shapes.get(split.inputs[0], ())) == 3 else None


OPERATORS: dict[str, Any] = {
    "linear": linear,
    "matmul": matmul,
    "bmm": matmul,
    "baddbmm": lambda g, out, bias, left, right, alpha=1.0: g("Add", matmul(g, out, left, right, alpha), bias),
    "einsum": einsum,
    "scaled_dot_product_attention": attention,
}
