"""What a shift does to a slot. A shift is a mention such as "an hour later", whose key has an amount and a unit."""

from __future__ import annotations

import re
from typing import Iterator, Sequence

from ..text.typed import nights_until, shift_unit, shifted
from ..text.v2.days import WEEKDAYS
from .slots import Ontology, Slot

_UNITS = {"time": "minutes", "date": "days", "number": "count"}
_STAY = re.compile(r"nights|stay|days", re.IGNORECASE)


def can_shift(slot: Slot, key: str) -> bool:
    if shift_unit(key) == "nights":
        return _is_stay(slot)
    return shift_unit(key) == ("days" if is_day(slot) else _UNITS.get(slot.family or "", ""))


def shifted_key(key: str, position: int, source: int, before: Sequence[str], ontology: Ontology) -> str | None:
    """What a slot takes when the shift ``key`` starts from the slot ``source``. ``None`` if it can take nothing.

    ``before`` has each slot's key.
    """
    slot, start = ontology.slots[position], ontology.slots[source]
    if shift_unit(key) == "nights":
        days = [day for other, day in _in_domain(slot, before, ontology) if is_day(other)]
        moved = nights_until(key, days[0]) if days and source == position else None
    elif before[source] and start.family == slot.family:
        stays = (nights for other, nights in _in_domain(start, before, ontology) if _is_stay(other))
        moved = shifted(key, before[source], next(stays, ""))
    else:
        return None
    new_key = moved and ontology.key(moved, slot)
    return new_key if new_key and slot.accepts(new_key) else None


def _in_domain(slot: Slot, keys: Sequence[str], ontology: Ontology) -> Iterator[tuple[Slot, str]]:
    """The filled slots of its domain, with their keys."""
    return ((other, key) for other, key in zip(ontology.slots, keys) if key and other.domain == slot.domain)


def is_day(slot: Slot) -> bool:
    return slot.kind == "date" or all(day in slot.values for day in WEEKDAYS[:5])


def _is_stay(slot: Slot) -> bool:
    return slot.family == "number" and bool(_STAY.search(slot.name))
