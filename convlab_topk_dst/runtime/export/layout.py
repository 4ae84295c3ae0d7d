"""torch's functions that move numbers about, in ONNX."""

from __future__ import annotations

from typing import Any, Sequence

import torch

from .graph import Graph, Size, Value, Varying, onnx_type

_END = 2**62


def reshaped(g: Graph, value: Value | str, shape: Sequence[Size]) -> str:
    earlier = g.made_by(value, "Reshape")
    source = earlier.inputs[0] if earlier else value
    if isinstance(source, str) and g.shapes.get(source) == tuple(shape):
        return source
    if sum(isinstance(size, Varying) for size in shape) > 1 or 0 in shape:
        return g("Reshape", source, g.shape(shape), allowzero=1)
    return g("Reshape", source, [-1 if isinstance(size, Varying) else size for size in shape])


def view(g: Graph, out: Value, x: Value, *_: Any, **__: Any) -> str:
    return x.name if x.shape == out.shape else reshaped(g, x, out.shape)


def permute(g: Graph, out: Value, x: Value, *order: Any) -> str:
    axes = [axis % len(x.shape) for axis in (order[0] if isinstance(order[0], list) else order)]
    moved = [axis for axis in axes if x.shape[axis] != 1]
    if moved == sorted(moved):
        return view(g, out, x)
    earlier = g.made_by(x, "Transpose")
    if earlier:
        both = [earlier.attributes["perm"][axis] for axis in axes]
        return earlier.inputs[0] if both == sorted(both) else g("Transpose", earlier.inputs[0], perm=both)
    return g("Transpose", x, perm=axes)


def transpose(g: Graph, out: Value, x: Value, one: int = 0, other: int = 1) -> str:
    order = list(range(len(x.shape)))
    order[one], order[other] = order[other], order[one]
    return permute(g, out, x, *order)


def getitem(g: Graph, out: Value, x: Any, index: Any) -> str:
    """With one tensor among the indices at most, apart from those for an axis of one item."""
    items = list(index) if isinstance(index, list) else [index]
    axes = [item for item in items if item is not None]
    skipped = next((at for at, item in enumerate(axes) if item is ...), None)
    if skipped is not None:
        axes[skipped : skipped + 1] = [slice(None)] * (len(x.shape) - len(axes) + 1)
    result, gathered = x, []
    for axis, item in enumerate(axes):
        if isinstance(item, slice):
            if item != slice(None):
                stop = _END if item.stop is None else item.stop
                result = g("Slice", result, [item.start or 0], [stop], [axis], [item.step or 1])
        elif x.shape[axis] == 1 and not isinstance(item, Value):
            continue
        elif isinstance(item, int):
            result = g("Slice", result, [item], [item + 1 or _END], [axis])
        else:
            gathered.append((axis, item))
    if len(gathered) > 1:
        raise NotImplementedError("an index with several tensors")
    for axis, item in gathered:
        result = g("Gather", result, item, axis=axis)
    if all(isinstance(item, (slice, Value)) or item is ... for item in items):
        return result.name if isinstance(result, Value) else result
    return reshaped(g, result, out.shape)


def split(g: Graph, outs: list[Value], x: Value, _: Any, dim: int = 0) -> list[str]:
    return g.several(len(outs), "Split", x, [out.shape[dim] for out in outs], axis=dim)


def unbind(g: Graph, outs: list[Value], x: Value, dim: int = 0) -> list[str]:
    return [reshaped(g, part, outs[0].shape) for part in g.several(len(outs), "Split", x, axis=dim)]


def stack(g: Graph, out: Value, parts: Sequence[Any], dim: int = 0) -> str:
    return g("Concat", *(g("Unsqueeze", part, [dim]) for part in parts), axis=dim)


def pad(g: Graph, out: Value, x: Value, pad: list[int], mode: str = "constant", value: float | None = None) -> str:
    widths = [*pad, *[0] * (2 * len(x.shape) - len(pad))]
    return g("Pad", x, [*widths[-2::-2], *widths[::-2]], torch.tensor(value or 0, dtype=x.dtype), mode=mode)


def expand(g: Graph, out: Value, x: Any, *_: Any) -> str:
    return g("Expand", x, g.shape(out.shape))


def filled(g: Graph, out: Value, _: Value, value: float = 0, **__: Any) -> str:
    return expand(g, out, torch.tensor(value, dtype=out.dtype))


def cast(g: Graph, out: Value, x: Value, *_: Any, **__: Any) -> str:
    return x.name if x.dtype == out.dtype else g("Cast", x, to=onnx_type(out.dtype))


def dropout(g: Graph, out: Value, x: Value, p: float = 0.5, training: bool = True, inplace: bool = False) -> str:
    if training:
        raise NotImplementedError("dropout in training")
    return x.name


OPERATORS: dict[str, Any] = {
    **dict.fromkeys(("view", "reshape", "flatten", "unflatten", "squeeze", "unsqueeze", "contiguous"), view),
    **dict.fromkeys(("to", "float", "long"), cast),
    **dict.fromkeys(("expand", "expand_as"), expand),
    **dict.fromkeys(("zeros_like", "full_like"), filled),
    **dict.fromkeys(("split", "chunk"), split),
    **dict.fromkeys(("transpose", "T"), transpose),
    **{function.__name__: function for function in (permute, getitem, unbind, stack, pad, dropout)},
    "cat": lambda g, out, parts, dim=0: g("Concat", *parts, axis=dim),
    "embedding": lambda g, out, places, table, *_, **__: g("Gather", table, places),
    "index_select": lambda g, out, x, dim, places: g("Gather", x, places, axis=dim),
    "scatter": lambda g, out, x, dim, places, source: g("ScatterElements", x, places, source, axis=dim),
}
