"""The memories in states that earlier releases cached."""

from __future__ import annotations

import json
import zlib
from dataclasses import replace
from typing import Any, Mapping

from ..data.history import Exchange, HistoryTurn
from ..ontology.slots import EMPTY, Ontology
from .changes import ExchangeMark, checksum
from .memory import UNDONE_FIELDS, Memory

_CHECKED_ENTRIES = 64
"""Their checksums cover only so many of the newest entries."""


def migrated(stored: Mapping[str, Any], state: Mapping[str, Any], ontology: Ontology) -> Memory:
    read, exchanges, entries = stored["read"], stored["exchanges"], state["history"]
    checked = json.dumps(entries[max(read - _CHECKED_ENTRIES, 0) : read], default=str, sort_keys=True)
    intact = zlib.crc32(checked.encode()) == stored["checksum"]
    points = [json.dumps({name: point.get(name, {}) for name in UNDONE_FIELDS}) for point in stored.get("points", [])]
    points = [""] * (len(exchanges) - len(points)) + points
    marks = [ExchangeMark.of(HistoryTurn(0, Exchange(*exchange))) for exchange in exchanges]
    memory = Memory(
        checksum=checksum(entries[:read]) if intact else -1,
        system_first=bool(stored.get("dropped", 0) % 2),
        records=[[*mark, heard, point] for heard, (mark, point) in enumerate(zip(marks, points))],
        heard=len(exchanges),
        **{name: stored[name] for name in ("read", "ahead", "exchanges", *UNDONE_FIELDS) if name in stored},
    )
    return memory if "written" in stored else _with_todays_keys(memory, state.get("belief_state") or {}, ontology)


def _with_todays_keys(memory: Memory, given: Mapping[str, Mapping[str, Any]], ontology: Ontology) -> Memory:
    """The first release did not tell a caller's values apart, and its checkpoints had other keys for some values."""
    belief, written = {}, {}
    for slot in ontology.slots:
        chances, value = memory.belief.get(slot.label, {}), given.get(slot.domain, {}).get(slot.name)
        if value and value in chances and not slot.accepts(value):
            written[slot.label] = value
        kept = {key: chance for key, chance in chances.items() if key in (EMPTY, value) or slot.accepts(key)}
        total = sum(kept.values())
        if total:
            belief[slot.label] = kept if kept == chances else {key: chance / total for key, chance in kept.items()}
    return replace(memory, belief=belief, written=written)
