"""What the tracker keeps of a dialogue in ``state["topk_dst"]``, as plain JSON."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from typing import Any, Dict, NamedTuple

from ..data.acts import Acts
from ..data.history import History
from ..decoding.conventions.following import Traces
from .changes import ExchangeMark, checksum, find_change

Requests = Dict[str, Dict[str, Any]]
UNDONE_FIELDS = ("belief", "traces", "acts", "written", "requests")


class Record(NamedTuple):
    """One of the history's turns, and how things stood before it. A memory holds it as a list."""

    system_mark: int
    user_mark: int
    heard: int
    before: str
    """The ``UNDONE_FIELDS`` as JSON text, which costs the callers that copy a state at each turn nothing.

    It is empty where an earlier release did not keep them.
    """


@dataclass(frozen=True)
class Memory:
    """Its lists and dicts are shared with earlier states, and never changed in place."""

    read: int = 0
    """How many entries of the history have been tracked."""
    checksum: int = 0
    """Of those entries."""
    system_first: bool = False
    ahead: bool = False
    """The last utterance came as an argument alone, and the caller may still write it down."""
    records: list[list[Any]] = field(default_factory=list)
    exchanges: list[list[str]] = field(default_factory=list)
    """The newest of those that the model has heard."""
    heard: int = 0
    """How many it has heard in all."""
    belief: dict[str, dict[str, float]] = field(default_factory=dict)
    traces: Traces = field(default_factory=dict)
    acts: Acts = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)
    """By slot, the keys of the caller's values that still stand."""
    requests: Requests = field(default_factory=dict)

    def recorded(self, mark: ExchangeMark) -> Memory:
        """Ready to hear that turn."""
        before = json.dumps({name: getattr(self, name) for name in UNDONE_FIELDS}, default=str)
        return replace(self, records=[*self.records, [*mark, self.heard, before]])

    def up_to(self, read: int, entries: list[Any], horizon: int) -> Memory:
        """Having read so many entries. The model sees ``horizon`` exchanges before any turn that is tracked again."""
        oldest = Record(*self.records[0]).heard if self.records else self.heard
        exchanges = self.exchanges[-(self.heard - oldest + horizon) :]
        return replace(
            self, read=read, checksum=checksum(entries[self.read : read], self.checksum), exchanges=exchanges
        )

    def aligned(self, entries: list[Any]) -> tuple[Memory, bool] | None:
        """The memory as far as the history still bears it out, and whether the history has gained a turn.

        ``None`` says that the history is another dialogue's.
        """
        if self.read <= len(entries) and self.checksum == checksum(entries[: self.read]):
            return self, True
        old = [ExchangeMark(*record[:2]) for record in self.records]
        for system_first in (self.system_first, not self.system_first):
            turns = History(entries, system_first).turns()
            new = list(map(ExchangeMark.of, turns))
            change = find_change(old, new)
            if change:
                memory = replace(self, records=self.records[change.dropped :])._before_turn(change.kept)
                records = [[*mark, *record[2:]] for mark, record in zip(new, memory.records)]
                read = turns[len(records) - 1].end if records else 0
                memory = replace(memory, records=records, read=read, checksum=checksum(entries[:read]))
                return replace(memory, system_first=system_first, ahead=False), change.grown
        return None

    def is_replaced_by(self, entries: list[Any]) -> bool:
        """Whether all its turns came as arguments alone, and the history now begins with another."""
        if not self.ahead or len(self.records) > 1:
            return False
        turns = History(entries, self.system_first).turns(self.read)
        return bool(turns) and ExchangeMark.of(turns[0]).user != Record(*self.records[0]).user_mark

    def _before_turn(self, number: int) -> Memory:
        if number >= len(self.records):
            return self
        record = Record(*self.records[number])
        if not record.before:
            return Memory()
        exchanges = self.exchanges[: record.heard - self.heard]
        records = self.records[:number]
        return replace(self, records=records, exchanges=exchanges, heard=record.heard, **json.loads(record.before))
