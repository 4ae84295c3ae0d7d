"""Which slots a shift can move. A shift is a mention such as "an hour later", whose key has an amount and a unit."""

from __future__ import annotations

from ..text.typed import shift_unit, shifted
from ..text.v2.days import WEEKDAYS
from .slots import Ontology, Slot

_UNITS = {"time": "minutes", "date": "days", "number": "count"}


def can_shift(slot: Slot, key: str) -> bool:
    if slot.family == "text":
        return shift_unit(key) == "days" and all(day in slot.values for day in WEEKDAYS[:5])
    return shift_unit(key) == _UNITS.get(slot.family or "", "")


def shifted_key(key: str, slot: Slot, source: Slot, value: str, ontology: Ontology) -> str | None:
    """What ``slot`` takes when the shift ``key`` moves the ``value`` of ``source``. ``None`` if it can take nothing."""
    moved = shifted(key, value) if value and source.family == slot.family else None
    new_key = moved and ontology.key(moved, slot)
    return new_key if new_key and slot.accepts(new_key) else None
