"""Which of torch's functions a piece of code calls."""

from __future__ import annotations

from typing import Any, Callable, Mapping, NamedTuple, Sequence

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

Tensors = Mapping[str, Tensor]


class RecordedCall(NamedTuple):
    name: str
    """Without the underscores of an operator's method."""
    arguments: Sequence[Any]
    options: dict[str, Any]
    result: Any


class Run(NamedTuple):
    inputs: Tensors
    calls: list[RecordedCall]
    outputs: Tensors


class Watched(Tensor):
    """An input, or what is computed from one. Before torch 2.0, only a subclass's indexing can be recorded."""


class _Recorder(TorchFunctionMode):
    """Sees the outermost calls of its own thread."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[RecordedCall] = []

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        name = function.__self__.__name__ if function.__name__ == "__get__" else function.__name__
        self.calls.append(RecordedCall(name.strip("_") if name.startswith("__") else name, args, kwargs or {}, result))
        return result


def record(code: Callable[[Tensors], Tensors], inputs: Tensors) -> Run:
    """An input may be one of the weights that ``code`` uses. The graph then takes it at each call."""
    inputs = {
        name: tensor if isinstance(tensor, nn.Parameter) else tensor.as_subclass(Watched)
        for name, tensor in inputs.items()
    }
    with torch.no_grad(), torch.autocast("cpu", enabled=False), _Recorder() as recorder:
        outputs = code(inputs)
    return Run(inputs, recorder.calls, outputs)
