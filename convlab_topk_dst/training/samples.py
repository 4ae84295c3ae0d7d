"""What goes through the network in one row: some dialogues of one schema, end to end."""

from __future__ import annotations

from datetime import date
from random import Random
from typing import Callable, Iterable, Iterator, NamedTuple, Sequence, TypeVar

from ..data.dialogues import Dialogue, Exchange
from ..ontology.slots import Act, Ontology, State

ROW_TOKENS = 220
"""Attention within a row costs the square of its length, and each row has a cost of its own. This balances the two."""
_MOST_TOKENS = 640
"""A longer dialogue is learnt in passages, which keeps memory bounded."""
_CHARACTERS_IN_TOKEN = 4

_Item = TypeVar("_Item")


class Passage(NamedTuple):
    """A dialogue, or a stretch of a long one. A state has the filled slots, by label."""

    exchanges: list[Exchange]
    states: list[dict[str, str]]
    before: dict[str, str] = {}
    acts: Sequence[frozenset[Act] | None] = ()

    @property
    def tokens(self) -> int:
        """An estimate."""
        return sum(map(_tokens, self.exchanges))


class Sample(NamedTuple):
    ontology: Ontology
    passages: list[Passage]
    today: date | None = None


Row = Callable[[Random], Sample]
"""It may give other values and other words for the schema each time that it is called."""


def filled_slots(state: State | None) -> dict[str, str]:
    """By label."""
    domains = (state or {}).items()
    return {f"{domain}/{name}": value for domain, slots in domains for name, value in slots.items() if value}


def passages(dialogue: Dialogue) -> Iterator[Passage]:
    states = list(map(filled_slots, dialogue.states))
    first = 0
    for exchanges in packed(dialogue.exchanges, _tokens, _MOST_TOKENS):
        end = first + len(exchanges)
        yield Passage(exchanges, states[first:end], states[first - 1] if first else {}, dialogue.acts[first:end])
        first = end


def packed(items: Iterable[_Item], size: Callable[[_Item], int], most: int) -> Iterator[list[_Item]]:
    """Runs of items, each of which ends once it has about that size."""
    run: list[_Item] = []
    total = 0
    for item in items:
        if run and total + size(item) / 2 > most:
            yield run
            run, total = [], 0
        run.append(item)
        total += size(item)
    if run:
        yield run


def in_rows(items: Sequence[Passage], random: Random) -> Iterator[list[Passage]]:
    return packed(random.sample(items, len(items)), lambda passage: passage.tokens, ROW_TOKENS)


def _tokens(exchange: Exchange) -> int:
    return 2 + (len(exchange.system) + len(exchange.user)) // _CHARACTERS_IN_TOKEN
