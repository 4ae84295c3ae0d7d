"""Readings for the typed slots of any schema: dates, numbers, times, and shifts of a slot's value.

The words are those of ``v2``. A network does not see a reading's key, so the readings that one slot could take from
one run of words differ in their ``Form``.
"""

from .keys import nights_until, reading_type, shift_unit, shifted
from .reading import read_typed

__all__ = ["nights_until", "read_typed", "reading_type", "shift_unit", "shifted"]
