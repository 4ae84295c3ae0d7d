"""An ontology, as the lists and masks that size a model."""

from __future__ import annotations

from typing import Collection, NamedTuple, Sequence

import torch
from torch import Tensor

from ..ontology.slots import DONTCARE, EMPTY, Ontology, Slot

FEW_SLOTS = 64
"""An ontology up to this size is learnt and scored whole. Of a larger one, each dialogue has only its own domains."""


class Scope(NamedTuple):
    """Some of a schema's domains, as positions in its lists."""

    domains: Tensor
    bare_slots: Tensor
    slots: Tensor
    values: Tensor


class Schema:
    def __init__(self, ontology: Ontology, fixed: Sequence[Collection[str]]) -> None:
        """``fixed`` has each slot's candidates: the keys that it can take without the text spelling them."""
        self.rows = slots = ontology.rows
        self.slots = [slot.label for slot in slots]
        self.domains, self.domain_of = _numbered([slot.domain for slot in slots])
        self.bare_slots, self.bare_slot_of = _numbered([slot.name for slot in slots])
        by_type = ontology.typed and not any(slot.sources for slot in slots)
        self.sources = _same_family(slots) if by_type else _listed_sources(slots)
        self.holds = ontology.holds
        self.sources.fill_diagonal_(self.holds)
        self.open = torch.tensor([slot.open for slot in slots])

        texts = {EMPTY: "none", DONTCARE: "dont care"}
        for slot, keys in zip(slots, fixed):
            for key in keys:
                texts.setdefault(key, slot.values[key])
        self.values = list(texts)
        """The keys of all slots' candidates, the empty one first."""
        self.value_index = {key: position for position, key in enumerate(self.values)}
        self.candidates = torch.zeros(len(slots), len(self.values), dtype=torch.bool)
        for position, keys in enumerate(fixed):
            self.candidates[position, [0, *(self.value_index[key] for key in keys)]] = True

        self.texts = [*self.domains, *self.bare_slots, *(f"{s.domain} {s.name}" for s in slots), *texts.values()]
        """The domains, bare slots, slots and values, in the order of the model's label vectors."""
        self.descriptions = [slot.description or f"{slot.domain} {slot.name}" for slot in slots]
        self.sizes = [len(self.domains), len(self.bare_slots), len(slots), len(self.values)]
        self.names = [f"{kind}:{name}" for kind in ("domains", "bare_slots", "slots") for name in getattr(self, kind)]

        parts = [{f"intent:{i}", f"domain:{d}", f"slot:{s}", f"act:{i}/{d}/{s}"} for i, d, s in ontology.acts]
        self.parts = sorted(set().union(*parts))
        self.act_parts = torch.tensor([[part in of_act for of_act in parts] for part in self.parts], dtype=torch.float)

    @property
    def pairs(self) -> list[str]:
        return [f"{domain}/{name}" for domain in self.domains for name in self.bare_slots]

    def within(self, scope: Scope | None) -> tuple[Sequence[int], Sequence[str]]:
        """The positions of a scope's slots, and the keys of its values."""
        if scope is None:
            return range(len(self.slots)), self.values
        return scope.slots.tolist(), [self.values[place] for place in scope.values.tolist()]

    def scope(self, domains: Collection[str]) -> Scope:
        chosen = torch.tensor([domain in domains for domain in self.domains])
        slots = chosen[self.domain_of].nonzero()[:, 0]
        values = self.candidates[slots].any(0).nonzero()[:, 0]
        return Scope(chosen.nonzero()[:, 0], self.bare_slot_of[slots].unique(), slots, values)


def _numbered(names: Sequence[str]) -> tuple[list[str], Tensor]:
    """The different names, and each one's place among them."""
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    return list(places), torch.tensor([places[name] for name in names])


def _listed_sources(slots: Sequence[Slot]) -> Tensor:
    return torch.tensor([[source.label in slot.sources for source in slots] for slot in slots])


def _same_family(slots: Sequence[Slot]) -> Tensor:
    _, family = _numbered([slot.family or str(place) for place, slot in enumerate(slots)])
    return family[:, None] == family
