"""What the network should do in a stretch of a dialogue, in the terms that the loss needs."""

from __future__ import annotations

from typing import Container, Mapping, NamedTuple, Sequence

from ..data.dialogues import Dialogue
from ..evaluation.scoring import is_labelled
from ..legacy.relative import resolve
from ..ontology.slots import EMPTY, Act, Ontology, Slot
from ..runtime.inputs import Turn
from ..runtime.spelled import SpanSearch
from ..storage.checkpoint import Checkpoint
from ..text.types import Mention, is_relative

UNLABELLED = -1
_NO_VALUE = (EMPTY,)


class Example(NamedTuple):
    turns: list[Turn]
    before: list[str]
    """Each slot's key before the first turn."""
    labels: list[list[tuple[str, ...]]]
    """After each turn, the keys that are right for each slot. A label ``a|b`` has two, and no label none."""
    acts: list[list[int]]
    """1, 0 or ``UNLABELLED`` for each act at each turn."""
    spans: list[list[Mention]]
    """Where each turn spells a labelled value of an open slot."""
    exact: bool = False
    """The labels are never late or missing, so each turn is learnt from the labelled state before it."""
    resolved: Mapping[tuple[int, str], str] = {}
    """By turn and relative key, the labelled number that it means."""


def label(checkpoint: Checkpoint, dialogue: Dialogue, first: int = 0) -> Example:
    """The dialogue's exchanges from ``first`` on. The papers' model gets the earlier ones as history."""
    ontology, featurizer = checkpoint.ontology, checkpoint.featurizer
    values = [
        [(state or {}).get(slot.domain, {}).get(slot.name) or EMPTY for slot in ontology.slots]
        for state in dialogue.states
    ]
    labels = [[_keys(ontology, slot, value) for slot, value in zip(ontology.slots, row)] for row in values]
    before = [keys[0] for keys in labels[first - 1]] if first else [EMPTY] * len(ontology.slots)
    if checkpoint.model.reads_state:
        history = [featurizer.turn(exchange, find=False) for exchange in dialogue.exchanges]
        turns = [featurizer.with_history(history, before)]
    else:
        turns = list(map(featurizer.turn, dialogue.exchanges[first:]))
    filled = dict.fromkeys((at, value) for row in values for at, value in enumerate(row) if value)
    spellings = ((ontology.slots[at], spelling) for at, value in filled for spelling in value.split("|"))
    search = SpanSearch(ontology, spellings)
    acts = [act_labels(ontology, labelled) for labelled in dialogue.acts[first:]]
    example = Example(turns, before, labels[first:], acts, list(map(search, turns)))
    return example._replace(resolved=_resolved(example, checkpoint))


def act_labels(ontology: Ontology, acts: frozenset[Act] | None) -> list[int]:
    return [int(act in acts) if acts is not None and is_labelled(act, acts) else UNLABELLED for act in ontology.acts]


def without(example: Example, names: Container[str], ontology: Ontology) -> Example:
    """With no labels for these domains, so that the loss passes over them."""
    dropped = [slot.domain in names for slot in ontology.slots]
    return example._replace(labels=[[() if out else keys for out, keys in zip(dropped, row)] for row in example.labels])


def domains_of(examples: Sequence[Example], ontology: Ontology) -> set[str]:
    """Those in which some slot has a value."""
    rows = (row for example in examples for row in example.labels)
    return {slot.domain for row in rows for slot, keys in zip(ontology.slots, row) if any(keys)}


def _resolved(example: Example, checkpoint: Checkpoint) -> dict[tuple[int, str], str]:
    found, before = {}, example.before
    for at, (turn, labels) in enumerate(zip(example.turns, example.labels)):
        for key in filter(is_relative, turn.said()):
            for position in checkpoint.featurizer.finder.slots_of(key):
                number = resolve(key, position, before, checkpoint.ontology)
                if number and number != before[position] and number in labels[position]:
                    found[at, key] = number
        before = [keys[0] for keys in labels]
    return found


def _keys(ontology: Ontology, slot: Slot, value: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(ontology.key(spelling, slot) for spelling in value.split("|"))) if value else _NO_VALUE
