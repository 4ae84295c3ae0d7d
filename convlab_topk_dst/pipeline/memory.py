"""What the tracker keeps of a dialogue in ``state["topk_dst"]``, as plain JSON."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Dict

from ..decoding.decoder import Traces
from .acts import Acts
from .changes import find_change
from .history import CHECKED_ENTRIES, History

Requests = Dict[str, Dict[str, Any]]
_POINTS = CHECKED_ENTRIES // 2


@dataclass(frozen=True)
class Memory:
    """Its lists and dicts are shared with earlier states, and never changed in place."""

    read: int = 0
    """How many entries of the history have been tracked."""
    checksum: int = History([]).checksum(0)
    marks: list[int] = field(default_factory=list)
    """The checksum tells that those entries have changed, and the marks tell how."""
    dropped: int = 0
    ahead: bool = False
    """The last utterance came as an argument alone, and the caller may still write it down."""
    whole: bool = True
    """The history holds every turn, so the dialogue can be tracked afresh from it."""
    exchanges: list[list[str]] = field(default_factory=list)
    belief: dict[str, dict[str, float]] = field(default_factory=dict)
    traces: Traces = field(default_factory=dict)
    acts: Acts = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)
    """By slot, the keys of the caller's values that still stand."""
    points: list[dict[str, Any]] = field(default_factory=list)
    """How things stood before each of the newest exchanges: what an edit of the history goes back to."""

    def noted(self, start: int, requests: Requests) -> Memory:
        """With a point before the exchange that begins at entry ``start``."""
        point = {"read": start, "belief": self.belief, "acts": self.acts, "written": self.written, "requests": requests}
        return replace(self, points=[*self.points, {**point, "traces": self.traces}][-_POINTS:])

    def up_to(self, read: int, history: History, horizon: int) -> Memory:
        """Having read so many entries. The model sees ``horizon`` exchanges, from any of the points."""
        kept = self.marks if read - self.read < CHECKED_ENTRIES else []
        marks = [*kept, *history.marks(max(self.read, read - CHECKED_ENTRIES), read)][-CHECKED_ENTRIES:]
        exchanges = self.exchanges[-(horizon + len(self.points)) :]
        return replace(self, read=read, checksum=history.checksum(read), marks=marks, exchanges=exchanges)

    def aligned(self, entries: list[Any], requests: Requests) -> tuple[Memory, Requests, int] | None:
        """The memory and the requests as far as the history still bears them out, and where its new entries begin.

        ``None`` says that the history is another dialogue's.
        """
        history = History(entries, self.dropped)
        if self.read <= len(entries) and self.checksum == history.checksum(self.read):
            return self, requests, self.read
        change = find_change(self.marks, self.read, history)
        if change is None:
            return None
        dropped, edited, known = change
        points = [{**point, "read": point["read"] - dropped} for point in self.points]
        memory = replace(self, points=points, dropped=self.dropped + dropped, whole=self.whole and not dropped)
        read = min(self.read - dropped, len(entries))
        earlier = [number for number, point in enumerate(points) if edited is not None and point["read"] <= edited]
        if earlier:
            point, undone = points[earlier[-1]], len(points) - earlier[-1]
            memory = replace(memory, belief=point["belief"], acts=point["acts"], written=point["written"])
            memory = replace(memory, ahead=False, points=points[:-undone], exchanges=self.exchanges[:-undone])
            memory = replace(memory, traces=point.get("traces", {}))
            read, requests = max(point["read"], 0), point["requests"]
        elif edited is not None and memory.whole:
            return Memory(), {}, known
        return replace(memory, read=read, marks=history.marks(max(read - CHECKED_ENTRIES, 0), read)), requests, known
