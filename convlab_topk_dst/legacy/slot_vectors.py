"""What a streaming model is told of each slot: one vector, from the words of its domain, name and description."""

from __future__ import annotations

import torch
from torch import Tensor

from ..modeling.schema import Schema

_LEAST_DIFFERENCE = 0.01
"""Slots with the very same words differ by rounding alone, which must not be stretched."""


def slot_vectors(label_vectors: Tensor, schema: Schema, *, apart: bool) -> Tensor:
    """[labels, hidden] gives [S, 3 hidden]."""
    domains, bare_slots, descriptions, _ = label_vectors.cpu().split(schema.sizes)
    slot_parts = torch.cat([bare_slots[schema.bare_slot_of], descriptions], -1)
    for domain in range(len(domains)) if apart else ():
        siblings = (schema.domain_of == domain) & _fillable(schema)
        slot_parts[siblings] = _at_right_angles(slot_parts[siblings])
    vectors = torch.cat([domains[schema.domain_of], slot_parts], -1)
    for place, like in enumerate(slot.like for slot in schema.rows):
        if like:
            start = domains.shape[1] if _in_trained_domain(place, schema) else 0
            shares = torch.tensor(list(like.values()), dtype=vectors.dtype)
            vectors[place, start:] = shares @ vectors[list(map(schema.slots.index, like)), start:]
    return vectors.to(label_vectors.device)


def _fillable(schema: Schema) -> Tensor:
    return torch.tensor([bool(slot.values) for slot in schema.rows])


def _in_trained_domain(place: int, schema: Schema) -> bool:
    """Whether half of its domain needs no stand-ins. Such a slot keeps its domain's part of the vector: with an
    event's, the date of a weather forecast would wait for talk of an event."""
    siblings = ((schema.domain_of == schema.domain_of[place]) & _fillable(schema)).nonzero()[:, 0].tolist()
    return 2 * sum(not schema.rows[other].like for other in siblings) >= len(siblings)


def _at_right_angles(vectors: Tensor) -> Tensor:
    """The nearest rows that are orthogonal (Löwdin's method). What "check in date" and "check out date" share then
    shrinks, and the word in which they differ grows."""
    left, sizes, right = torch.linalg.svd(vectors, full_matrices=False)
    return (left * (sizes > _LEAST_DIFFERENCE)) @ right * vectors.shape[1] ** 0.5
