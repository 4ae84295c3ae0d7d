"""Making a network around weights that already exist."""

from __future__ import annotations

from typing import Any

from torch import Tensor, nn
from torch.overrides import TorchFunctionMode


class Uninitialised(TorchFunctionMode):
    """Layers that this thread makes within it draw no random weights, which is most of the time that making takes."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function.__name__ in ("kaiming_uniform_", "uniform_", "normal_"):
            return args[0] if args else kwargs["tensor"]
        return function(*args, **(kwargs or {}))


def adopt(model: nn.Module, weights: dict[str, Tensor]) -> None:
    """Make these tensors the model's own, so that loading them copies nothing."""
    for name, parameter in model.named_parameters():
        parameter.data = weights[name]
