"""torch's plain layers, in a graph."""

from __future__ import annotations

import numpy as np
import torch
from torch import nn

from ...modeling.layers.attention import TurnBias
from .graph import Graph

_ZERO = np.uint8(128)


def linear(g: Graph, layer: nn.Linear, inputs: str) -> str:
    return g("Add", g("MatMul", inputs, layer.weight.T), layer.bias)


def int8_product(g: Graph, layer: nn.Linear, inputs: str) -> str:
    """Without the bias. Each token has its own scale, so its result does not depend on those read with it."""
    scale = layer.weight.abs().amax(1).clamp_min(1e-12) / 127
    weight = (layer.weight / scale[:, None]).round().to(torch.int8)
    largest = g("ReduceMax", g("Abs", inputs), axes=[-1])
    # A row of zeros gives NaN here, which becomes some byte, and is multiplied by zero below.
    rows = g("QuantizeLinear", g("Div", inputs, largest), 1 / 127, _ZERO)
    return g("Mul", g("MatMulIntegerToFloat", rows, weight.T, 1 / 127, scale, _ZERO), largest)


def norm(g: Graph, layer: nn.LayerNorm, inputs: str) -> str:
    return g("LayerNormalization", inputs, layer.weight, layer.bias, epsilon=layer.eps)


def norm_of_sum(g: Graph, layer: nn.LayerNorm, first: str, second: str, bias: torch.Tensor) -> str:
    return norm(g, layer, g("Add", first, g("Add", second, bias)))


def dot(g: Graph, left: object, right: object, scale: float = 1.0) -> str:
    """``scale * left @ right.mT``"""
    return g("FusedMatMul", left, right, transB=1, alpha=scale)


def turn_bias(g: Graph, layer: TurnBias, distance: str) -> str:
    """[T, keys] gives [heads, T, keys]. A later turn indexes the last score too, which is the mask."""
    return g("Gather", layer.scores(), g("Clip", distance, -1, layer.table.shape[1]), axis=1)
