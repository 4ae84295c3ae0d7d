"""torch's products of matrices, in ONNX. Those with a layer's weights can be in bytes."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .graph import Graph, Value

_ZERO = np.uint8(128)
_WORTH_BYTES = 1 << 15
"""With fewer weights than this, rounding a layer's input costs what the product saves."""


def linear(g: Graph, out: Value, x: Value, weight: Tensor, bias: Tensor | None = None) -> str:
    if g.largest_weight and isinstance(weight, nn.Parameter) and weight.numel() >= _WORTH_BYTES:
        product = in_bytes(g, x, weight)
    else:
        product = g("MatMul", x, weight.T)
    return product if bias is None else g("Add", product, bias)


def in_bytes(g: Graph, x: Value, weight: Tensor) -> str:
    """Each row of the input has its own scale, so a token's result does not depend on those read with it."""
    scale = weight.abs().amax(1).clamp_min(1e-12) / g.largest_weight
    rounded = (weight / scale[:, None]).round().to(torch.int8)
    largest = g("ReduceMax", g("Abs", x), axes=[-1])
    # A row of zeros gives NaN here, which becomes some byte, and is multiplied by zero below.
    rows = g("QuantizeLinear", g("Div", x, largest), 1 / 127, _ZERO)
    return g("Mul", g("MatMulIntegerToFloat", rows, rounded.T, 1 / 127, scale, _ZERO), largest)


def matmul(g: Graph, out: Value | None, left: Any, right: Any, alpha: float = 1.0) -> str:
    turned = g.made_by(right, "Transpose") if isinstance(right, Value) else None
    order = list(range(len(right.shape)))
    if turned and turned.attributes["perm"] == [*order[:-2], order[-1], order[-2]]:
        return g("FusedMatMul", left, turned.inputs[0], transB=1, alpha=alpha)
    return g("FusedMatMul", left, right, alpha=alpha)


def attention(g: Graph, out: Value, query: Value, key: Value, value: Value, bias: Value) -> str:
    scores = g("FusedMatMul", query, key, transB=1, alpha=query.shape[-1] ** -0.5)  # type: ignore[operator]
    return g("MatMul", g("Softmax", g("Add", scores, bias)), value)


OPERATORS: dict[str, Any] = {
    "linear": linear,
    "matmul": matmul,
    "bmm": matmul,
    "baddbmm": lambda g, out, bias, left, right, alpha=1.0: g("Add", matmul(g, out, left, right, alpha), bias),
    "einsum": lambda g, out, equation, *operands: g("Einsum", *operands, equation=equation),
    "scaled_dot_product_attention": attention,
}
