"""``StateModel.forward`` as a graph, for one dialogue. Each function follows the module that it is given."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch
from onnx import TensorProto

from ...modeling.config import ALL
from ...modeling.layers.acts import ActHead
from ...modeling.layers.attention import MASKED, split_heads
from ...modeling.layers.disentangled import DisentangledAttention
from ...modeling.layers.encoder import EncoderLayer
from ...modeling.layers.pointer import Pointer
from ...modeling.layers.slot_attention import NameAttention, NameJoin, Names, SlotAttention
from ...modeling.layers.topk import TopKLayer
from ...modeling.model import StateModel
from .graph import Graph
from .layers import dot, int8_product, linear, norm, norm_of_sum, turn_bias


class _Context(NamedTuple):
    hidden: str
    """[L, hidden]"""
    distance: str
    """[T, cached and new tokens], in turns."""


def translate(model: StateModel) -> Graph:
    """Its inputs are the fields of ``Batch`` that it needs, and the tokens' embeddings as ``words``."""
    g, encoder, (names, values) = Graph(), model.encoder, model.label_points()
    slots = len(names.slots)
    turns = g("Unsqueeze", g.input("turns", np.int64, None), [1])
    token_turns, segments = (g.input(name, np.int64, 1, None) for name in ("token_turns", "segments"))
    distance = g("Sub", turns, g("Transpose", g.extend("token.turns", g("Transpose", token_turns), np.int64, None, 1)))

    parts = [
        g.input("words", np.float32, 1, None, model.shape.hidden),
        g("Gather", encoder.positions.weight, g.input("positions", np.int64, 1, None)),
        g("Gather", encoder.segments.weight, segments),
    ]
    if model.config.windowed:
        parts.append(g("MatMul", g("Cast", g.input("tags", bool, 1, None, slots), to=TensorProto.FLOAT), model.tags))
    hidden = norm(g, encoder.norm, g("Sum", *parts))
    own_turn = g("Squeeze", g("Sub", token_turns, g("Gather", turns, 0)), [0])
    bias = g("Unsqueeze", g("Gather", turn_bias(g, encoder.turn_bias, distance), own_turn, axis=1), [0])
    for number, layer in enumerate(encoder.layers):
        hidden = _encode(g, layer, hidden, bias, f"encoder.{number}")  # type: ignore[arg-type]
    context = _Context(g("Squeeze", hidden, [0]), distance)

    vectors = _read(g, model.reader, names, context)
    for mixer in model.mixers:
        vectors = _mix(g, mixer, vectors, slots)  # type: ignore[arg-type]
    points = norm(g, model.matching.norm, linear(g, model.matching.linear, vectors))
    squared = g("Add", g("MatMul", points, -2 * values.T), values.square().sum(-1))
    squared = g("Max", g("Add", squared, g("ReduceSumSquare", points, axes=[-1])), 1e-6)
    fixed = g("Sub", torch.where(model.candidates, model.shift, MASKED), g("Sqrt", squared))
    if model.config.windowed:
        keep, copy, point = _point(g, model.pointer, vectors, context.hidden, turns, model.sources)
        g.results.append(g("Concat", keep, copy, fixed, point, axis=-1))
    else:
        g.results.append(g("Pad", fixed, [0, 0, 1 + slots, 0, 0, 0], MASKED))
    if model.acts:
        in_turn = g("Mul", g("Cast", g("Equal", turns, token_turns), to=TensorProto.INT64), segments)
        g.results.append(_acts(g, model.acts, context.hidden, in_turn, model.act_parts))
    else:
        g.results.append(g("Cast", g("Slice", turns, [0], [0], [1]), to=TensorProto.FLOAT))
    return g


def _encode(g: Graph, layer: EncoderLayer, hidden: str, bias: str, name: str) -> str:
    shape = 1, layer.heads, None, layer.output.in_features // layer.heads
    past = [g.past(f"{name}.{part}", np.float32, *shape) for part in ("key", "value")]
    projected = g.several(3, "Split", int8_product(g, layer.query_key_value, hidden), axis=-1)
    arguments = *projected, layer.query_key_value.bias, "", bias, *past
    attended, *present = g.several(3, "MultiHeadAttention", *arguments, num_heads=layer.heads)
    g.keep(*present)
    hidden = norm_of_sum(g, layer.attention_norm, hidden, int8_product(g, layer.output, attended), layer.output.bias)
    expanded = g("BiasGelu", int8_product(g, layer.expand, hidden), layer.expand.bias)
    return norm_of_sum(g, layer.output_norm, hidden, int8_product(g, layer.contract, expanded), layer.contract.bias)


def _read(g: Graph, reader: torch.nn.Module, names: Names, context: _Context) -> str:
    """Gives [T, S, width]."""
    if isinstance(reader, DisentangledAttention):
        read = _disentangle(g, reader, names, context)
    elif isinstance(reader, SlotAttention):
        read = _attend(g, reader.attention, names.slots, context, "reader")
    else:
        domains = _attend(g, reader.domain_attention, names.domains, context, "reader.domains")  # type: ignore
        slots = _attend(g, reader.slot_attention, names.bare_slots, context, "reader.slots")  # type: ignore
        pairs = g("Gather", domains, names.domain_of, axis=1), g("Gather", slots, names.bare_slot_of, axis=1)
        read = g("Concat", *pairs, axis=-1)
    join: NameJoin = reader.join  # type: ignore[assignment]
    own, other = join.first.weight.tensor_split([names.slots.shape[1]], 1)
    joined = g("Add", g("MatMul", read, other.T), names.slots @ own.T + join.first.bias)
    return linear(g, join.second, g("Relu", joined))


def _heads(g: Graph, layer: torch.nn.Linear, heads: int, context: _Context, name: str) -> str:
    """A projection of the cached and new tokens, [heads, tokens, d]."""
    size = layer.out_features // heads
    new = g.permute(linear(g, layer, context.hidden), [0, heads, size], [1, 0, 2])
    return g.extend(name, new, np.float32, heads, None, size)


def _weights(g: Graph, query: torch.Tensor, key: str, bias: str) -> str:
    """As ``weights_by_turn``, but gives [heads, T * n, tokens]."""
    scores = dot(g, query.contiguous(), key, query.shape[-1] ** -0.5)
    weights = g("Softmax", g("Add", g("Unsqueeze", scores, [1]), g("Unsqueeze", bias, [2])))
    return g("Reshape", weights, g("Concat", [len(query), -1], g("Shape", weights, start=-1), axis=0))


def _attend(g: Graph, layer: NameAttention, names: torch.Tensor, context: _Context, name: str) -> str:
    key = _heads(g, layer.key, layer.heads, context, f"{name}.key")
    value = _heads(g, layer.value, layer.heads, context, f"{name}.value")
    bias = turn_bias(g, layer.turn_bias, context.distance)
    read = g("MatMul", _weights(g, split_heads(layer.query(names), layer.heads), key, bias), value)
    return linear(g, layer.output, g("Reshape", g("Transpose", read, perm=[1, 0, 2]), [-1, *names.shape]))


def _disentangle(g: Graph, layer: DisentangledAttention, names: Names, context: _Context) -> str:
    heads, reading = layer.domain_heads, layer.slot_key.in_features
    key = _heads(g, layer.domain_key, heads, context, "reader.key")
    value = g.extend("reader.value", linear(g, layer.value, context.hidden), np.float32, None, layer.value.out_features)
    query = split_heads(layer.domain_query(names.domains), heads)
    weights = _weights(g, query, key, turn_bias(g, layer.turn_bias, context.distance))
    readings = g("Reshape", g("MatMul", weights, value), [heads, -1, layer.slot_heads, reading])

    slot_query = split_heads(layer.slot_query(names.bare_slots), heads)[:, None] * layer.slot_key.out_features**-0.5
    scores = g("Add", dot(g, slot_query @ layer.slot_key.weight, readings), slot_query @ layer.slot_key_bias.T)
    every_pair = g("Reshape", g("MatMul", g("Softmax", scores), readings), [heads, -1, layer.pairs.shape[1], reading])
    every_pair = g("Reshape", g("Transpose", every_pair, perm=[1, 2, 0, 3]), [0, 0, -1])
    return linear(g, layer.output, g("MatMul", layer.pairs, every_pair))


def _mix(g: Graph, layer: TopKLayer, slots: str, count: int) -> str:
    slots, size = norm(g, layer.attention_norm, slots), layer.output.in_features // layer.heads
    projected = g.permute(linear(g, layer.query_key_value, slots), [0, 0, -1, size], [0, 2, 1, 3])
    query, key, value = g.several(3, "Split", projected, axis=1)
    scores = dot(g, query, key, size**-0.5)
    if layer.k == ALL or layer.k >= count:
        weights = g("Softmax", scores)
    else:
        largest, places = g.several(2, "TopK", scores, [layer.k])
        weights = g("ScatterElements", g("Sub", scores, scores), places, g("Softmax", largest), axis=-1)
    mixed = g("Reshape", g("Transpose", g("MatMul", weights, value), perm=[0, 2, 1, 3]), [0, 0, -1])
    slots = norm_of_sum(g, layer.feed_forward_norm, slots, g("MatMul", mixed, layer.output.weight.T), layer.output.bias)
    return g("Add", slots, linear(g, layer.contract, g("Relu", linear(g, layer.expand, slots))))


def _point(g: Graph, layer: Pointer, slots: str, hidden: str, turns: str, sources: torch.Tensor) -> list[str]:
    projected = linear(g, layer.project, norm(g, layer.norm, slots))
    keep, copy_query, copy_key, query = g.several(4, "Split", projected, layer.sizes, axis=-1)
    copy_bias = torch.where(sources, layer.copy_bias + layer.COPY, MASKED)
    copy = g("Add", dot(g, copy_query, copy_key, layer.sizes[1] ** -0.5), copy_bias)

    def field(name: str, dtype: type, *shape: int) -> str:
        return g("Squeeze", g.input(f"mention_{name}", dtype, 1, None, *shape), [0])

    ends = g("Flatten", g("Gather", hidden, field("spans", np.int64, 2)))
    key = g("Add", linear(g, layer.mention_key, ends), g("Gather", layer.form.weight, field("forms", np.int64)))
    key = g.extend("mention.key", key, np.float32, None, layer.sizes[3])
    allowed = g.extend("mention.slots", field("slots", bool, len(sources)), bool, None, len(sources))
    said = g.extend("mention.turns", g("Unsqueeze", field("turns", np.int64), [1]), np.int64, None, 1)
    bias = g("Transpose", turn_bias(g, layer.turn_bias, g("Sub", turns, g("Transpose", said))), perm=[1, 0, 2])
    point = g("Add", dot(g, query, key, layer.sizes[3] ** -0.5), bias)
    return [g("Add", keep, layer.KEEP), copy, g("Where", g("Transpose", allowed), point, MASKED)]


def _acts(g: Graph, layer: ActHead, hidden: str, in_turn: str, act_parts: torch.Tensor) -> str:
    by_token = g("MatMul", g("Gelu", linear(g, layer.first, hidden)), layer.parts.weight.T @ act_parts)
    by_token = g("Exp", g("Min", g("Add", by_token, layer.parts.bias @ act_parts + layer.SHIFT), layer.MOST))
    return g("Log", g("Add", g("MatMul", g("Cast", in_turn, to=TensorProto.FLOAT), by_token), 1e-12))
