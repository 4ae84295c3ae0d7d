"""A schema as the general network is told it: the words of its domains, slots and values, and its slots' types."""

from __future__ import annotations

import re
from typing import Collection, Container, NamedTuple, Sequence

import numpy as np
import torch
from torch import Tensor

from ..ontology.slots import DONTCARE, Ontology, Slot
from ..ontology.types import KINDS
from .schema import Schema

SLOT_TYPES = (*KINDS, "open", "unfillable")
_MOST_TOKENS = 24
_MOST_CANDIDATES = 64
"""A slot with more values than this takes only those that the text spells."""
_WORD_BREAK = re.compile(r"[_./-]+|(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])")


class Description(NamedTuple):
    """Each text is a row of tokens, padded with -1."""

    domains: Tensor
    """[D, tokens]: name and description."""
    names: Tensor
    """[N, tokens]: the bare slots."""
    descriptions: Tensor
    """[S, tokens]"""
    values: Tensor
    """[V, tokens]"""
    types: Tensor
    """[S]: places in ``SLOT_TYPES``."""

    @classmethod
    def of(cls, schema: Schema, tokens: Sequence[Sequence[int]]) -> Description:
        """``tokens`` has those of each of ``texts``."""
        padded = np.full((len(tokens), _MOST_TOKENS), -1)
        for row, text in zip(padded, tokens):
            row[: len(text)] = text[:_MOST_TOKENS]
        parts = torch.from_numpy(padded).split(schema.sizes)
        domains, names, descriptions, values = (part[:, : int((part >= 0).sum(1).max())] for part in parts)
        types = torch.tensor([SLOT_TYPES.index(_slot_type(slot)) for slot in schema.rows])
        return cls(domains, names, descriptions, values, types)


def general_schema(ontology: Ontology) -> Schema:
    attributes = {pair for venues in ontology.venues.values() for row in venues.values() for pair in row.items()}
    return Schema(ontology, [_candidates(slot, attributes) for slot in ontology.rows])


def texts(schema: Schema, domain_descriptions: dict[str, str]) -> list[str]:
    """Of the domains, bare slots, slots and values. A number that only tells services apart is left out."""
    domains = [f"{as_words(name).rstrip(' 0123456789')} {domain_descriptions.get(name, '')}" for name in schema.domains]
    descriptions = [as_words(slot.description or slot.name) for slot in schema.rows]
    values = schema.texts[len(schema.names) :]
    return [*domains, *map(as_words, schema.bare_slots), *descriptions, *map(as_words, values)]


def as_words(name: str) -> str:
    return _WORD_BREAK.sub(" ", name)


def _candidates(slot: Slot, attributes: Container[tuple[str, str]]) -> Collection[str]:
    """Of an open slot that has a database, only a venue's ``attributes`` may be meant by other words, as "indian" is
    by "curry". A name must be said."""
    keys = list(slot.values)
    if slot.open and slot.database:
        keys = [key for key in keys if key == DONTCARE or (slot.label, key) in attributes]
    return keys if len(keys) <= _MOST_CANDIDATES else [DONTCARE]


def _slot_type(slot: Slot) -> str:
    if not slot.values:
        return "unfillable"
    return "open" if slot.open else slot.kind
