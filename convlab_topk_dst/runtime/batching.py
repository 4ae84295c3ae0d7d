"""How much goes into one pass of the network."""

from __future__ import annotations

from typing import Iterator, NamedTuple, Sequence

from ..modeling.network import Network
from ..modeling.schema import Scope
from .turns import Turn

_SHARE_TURNS = 8


def shares(lengths: Sequence[int]) -> list[list[int]]:
    """The places of dialogues with these numbers of turns, in groups that are worth a pass. The longest come first."""
    groups: list[list[int]] = []
    turns = _SHARE_TURNS
    for place in sorted(range(len(lengths)), key=lambda place: -lengths[place]):
        if turns >= _SHARE_TURNS:
            groups.append([])
            turns = 0
        groups[-1].append(place)
        turns += lengths[place]
    return groups


class Extent(NamedTuple):
    turns: int
    tokens: int

    @classmethod
    def of(cls, turns: Sequence[Turn]) -> Extent:
        return cls(len(turns), sum(len(turn.tokens) for turn in turns))


class Footprint:
    """An estimate of the memory that a pass holds at its peak. With hundreds of slots, turns cost more than tokens."""

    def __init__(self, model: Network, scope: Scope | None = None) -> None:
        config, shape = model.config, model.shape
        domains, bare_slots, slots, values = map(len, scope) if scope else model.schema.sizes
        mixing = (config.layers + 3) * config.heads * slots if config.layers else 0
        self._turn = slots * (mixing + 4 * (slots + values) + 2 * config.feed_forward + 6 * config.width)
        self._turn_by_token = 4 * slots
        if config.reader == "disentangled":
            self._turn += domains * bare_slots * (2 * shape.hidden + 3 * config.domain_heads * config.slot_heads)
            self._turn_by_token += 2 * config.domain_heads * domains
        else:
            self._turn_by_token += 2 * config.heads * slots
        self._token = 2 * shape.feed_forward + (6 + 3 * shape.layers) * shape.hidden + slots
        self._token_by_token = 3 * shape.heads

    def bytes(self, row: Extent, cached: int = 0) -> int:
        """For one row of a batch in fp32, which attends to ``cached`` earlier tokens too."""
        seen = row.tokens + cached
        by_turn, by_token = self._turn + self._turn_by_token * seen, self._token + self._token_by_token * seen
        return 4 * (row.turns * by_turn + row.tokens * by_token)


class Limits(NamedTuple):
    """A single exchange, or a single row, is let through whatever its size."""

    footprint: Footprint
    most_bytes: int
    row_tokens: int
    batch_tokens: int

    def fits(self, row: Extent, cached: int = 0) -> bool:
        return row.tokens <= self.row_tokens and self.footprint.bytes(row, cached) <= self.most_bytes

    def in_a_row(self, extents: Sequence[Extent], cached: int = 0) -> Iterator[range]:
        """Runs of items that fit end to end."""
        start = turns = tokens = 0
        for place, extent in enumerate(extents):
            turns, tokens = turns + extent.turns, tokens + extent.tokens
            if place > start and not self.fits(Extent(turns, tokens), cached):
                yield range(start, place)
                start, (turns, tokens) = place, extent
        if extents:
            yield range(start, len(extents))

    def side_by_side(self, extents: Sequence[Extent]) -> Iterator[range]:
        """Runs of items that fit as the rows of a batch, each padded to the largest."""
        start = total = 0
        largest = Extent(0, 0)
        for place, extent in enumerate(extents):
            total += extent.tokens
            largest = Extent(*map(max, largest, extent))
            heavy = (place - start + 1) * self.footprint.bytes(largest) > self.most_bytes
            if place > start and (heavy or total > self.batch_tokens):
                yield range(start, place)
                start, total, largest = place, extent.tokens, extent
        if extents:
            yield range(start, len(extents))
