"""What a caller has done to the turns of a history that were already tracked."""

from __future__ import annotations

import json
import zlib
from difflib import SequenceMatcher
from typing import Any, NamedTuple, Sequence

from ..data.history import HistoryTurn


class ExchangeMark(NamedTuple):
    """The checksums of an exchange's halves, or 0 for a half without words."""

    system: int
    user: int

    @classmethod
    def of(cls, turn: HistoryTurn) -> ExchangeMark:
        system, user = turn.exchange
        return cls(checksum([system]) if system else 0, checksum([user or turn.acts]) if user or turn.acts else 0)


class Change(NamedTuple):
    dropped: int
    """How many of the oldest turns were removed."""
    kept: int
    """How many turns, from the history's first on, are as they were read."""
    grown: bool
    """The last turn is a new one, and no edit of an old one."""


def find_change(old: Sequence[ExchangeMark], new: Sequence[ExchangeMark]) -> Change | None:
    """``None`` says that this is another dialogue, as it is unless a whole exchange is still there."""
    runs = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()[:-1]
    shared = sum(bool(mark.user) for run in runs for mark in old[run.a : run.a + run.size])
    if not shared:
        return None
    first, last = runs[0], runs[-1]
    grown = len(new) - last.b > len(old) - last.a
    if first.b == 0:
        return Change(first.a, first.size, grown)
    starts_with_an_answer = first.b == 1 and first.a > 0 and new[0].user == old[first.a - 1].user
    if starts_with_an_answer and (first.a > 1 or not new[0].system):
        return Change(first.a - 1, first.size + 1, grown)
    # Dialogues that open differently may well share a stock exchange, such as a farewell.
    return Change(0, 0, grown) if 2 * shared >= min(len(old), len(new)) else None


def checksum(entries: Sequence[Any], earlier: int = 0) -> int:
    """``earlier`` is that of the entries before these, so a history's checksum can grow with it."""
    text = json.dumps(entries, default=str, sort_keys=True, check_circular=False)
    return zlib.crc32(f"{text[1:-1]}, ".encode(), earlier) if entries else earlier
