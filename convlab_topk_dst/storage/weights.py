"""Weights as they are stored: whole, or at about a byte each."""

from __future__ import annotations

import hashlib

import torch
from torch import Tensor

STORAGES = ("int8", "float32")
_SCALE = ".scale"


def pack(weights: dict[str, Tensor], storage: str) -> dict[str, Tensor]:
    """``int8`` keeps the encoder's large matrices as bytes with a scale for each row, and the rest as fp16.

    Packing what was unpacked gives the same bytes, so saving again never loses more.
    """
    packed = {}
    for name, weight in weights.items():
        weight = weight.detach().to("cpu", torch.float32).contiguous()
        if storage == "float32":
            packed[name] = weight
        elif name.startswith(("encoder.words", "encoder.layers")) and weight.dim() == 2:
            scale = (weight.abs().amax(1, keepdim=True) / 127).clamp_min(1e-4).half()
            packed[name] = (weight / scale.float()).round().clamp(-127, 127).to(torch.int8)
            packed[name + _SCALE] = scale
        else:
            packed[name] = weight.half()
    return packed


def unpack(packed: dict[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: weight.float() * packed[name + _SCALE].float() if name + _SCALE in packed else weight.float()
        for name, weight in packed.items()
        if not name.endswith(_SCALE)
    }


def digest(packed: dict[str, Tensor]) -> str:
    hasher = hashlib.sha256()
    for name in sorted(packed):
        hasher.update(name.encode())
        hasher.update(packed[name].numpy().tobytes())
    return hasher.hexdigest()
