"""A linear layer that multiplies bytes, which CPUs with VNNI do about four times as fast as fp32."""

from __future__ import annotations

import torch
from torch import Tensor, nn


class Int8Linear(nn.Module):
    """Each token has its own scale, so its result does not depend on the rest of the batch."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight, largest = _quantise(linear.weight.detach())
        self.weight, self.scale, self.bias = weight.T, largest.T / 127**2, linear.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rows, largest = _quantise(inputs.reshape(-1, inputs.shape[-1]))
        outputs = torch._int_mm(rows, self.weight).float().mul_(largest)
        return torch.addcmul(self.bias, outputs, self.scale, out=outputs).view(*inputs.shape[:-1], -1)


def use_int8(model: nn.Module) -> None:
    """Replace every linear layer within ``model``, for inference."""
    for parent in list(model.modules()):
        for name, child in list(parent.named_children()):
            if isinstance(child, nn.Linear):
                setattr(parent, name, Int8Linear(child))


def _quantise(rows: Tensor) -> tuple[Tensor, Tensor]:
    largest = rows.abs().amax(-1, keepdim=True).clamp_min_(1e-12)
    return (rows * (127 / largest)).round_().to(torch.int8), largest
