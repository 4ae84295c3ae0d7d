"""A linear layer that multiplies bytes, which CPUs with VNNI do about four times as fast as fp32."""

from __future__ import annotations

import torch
from torch import Tensor, nn

_ZERO = 128


class Int8Linear(nn.Module):
    """Each token has its own scale, so its result does not depend on the rest of the batch."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        scale = weight.abs().amax(1).clamp_min(1e-12) / 127
        packed = torch.ops.onednn.qlinear_prepack((weight / scale[:, None]).round().to(torch.int8), None)
        zeros = torch.zeros(len(scale), dtype=torch.long)
        self._arguments: tuple = (1 / 127, _ZERO, packed, scale, zeros, None, 1.0, 0, torch.float32, "none", [], "")
        self._product, self._bias = torch.ops.onednn.qlinear_pointwise.default, linear.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        largest = inputs.abs().amax(-1, keepdim=True)
        # A row of zeros gives NaN here, which becomes some byte, and is multiplied by zero below.
        rows = torch.mul(inputs, largest.reciprocal().mul_(127)).add_(_ZERO + 0.5).to(torch.uint8)
        outputs = self._product(rows, *self._arguments)
        return torch.addcmul(self._bias, outputs, largest, out=outputs)


def use_int8(model: nn.Module) -> None:
    """Replace every linear layer within ``model``, for inference."""
    for parent in list(model.modules()):
        for name, child in list(parent.named_children()):
            if isinstance(child, nn.Linear):
                setattr(parent, name, Int8Linear(child))
