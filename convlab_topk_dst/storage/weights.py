"""Weights as they are stored: in float32, or in int8 and fp16."""

from __future__ import annotations

import hashlib

import torch
from torch import Tensor

_IN_INT8 = {
    "int8": ("encoder.words", "encoder.layers"),
    "compact": ("encoder.words", "encoder.layers", "mixers"),
}
STORAGES = (*_IN_INT8, "float32")
_SCALE = ".scale"


def pack(weights: dict[str, Tensor], storage: str) -> dict[str, Tensor]:
    """``int8`` keeps the encoder's large matrices in int8 with a scale for each row, and the rest as fp16.
    ``compact`` keeps those of the slots' self-attention in int8 too.

    Packing what was unpacked gives the same bytes, so saving again never loses more.
    """
    packed = {}
    for name, weight in weights.items():
        weight = weight.detach().to("cpu", torch.float32).contiguous()
        if storage == "float32":
            packed[name] = weight
        elif name.startswith(_IN_INT8[storage]) and weight.dim() == 2:
            scale = (weight.abs().amax(1, keepdim=True) / 127).clamp_min(1e-4).half()
            packed[name] = (weight / scale.float()).round().clamp(-127, 127).to(torch.int8)
            packed[name + _SCALE] = scale
        else:
            packed[name] = weight.half()
    return packed


def unpack(packed: dict[str, Tensor]) -> dict[str, Tensor]:
    weights = {name: packed[name].to(torch.float32, copy=True) for name in packed if not name.endswith(_SCALE)}
    for name, weight in weights.items():
        if name + _SCALE in packed:
            weight *= packed[name + _SCALE].float()
    return weights


def digest(packed: dict[str, Tensor]) -> str:
    hasher = hashlib.sha256()
    for name in sorted(packed):
        hasher.update(name.encode())
        hasher.update(packed[name].numpy().tobytes())
    return hasher.hexdigest()
