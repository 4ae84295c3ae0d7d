"""Different values whose words give one key: "Anchor" and "Anchors", or "Unit 1, 23" and "Unit 12, 3".

A key drops plurals and the gaps between words, and stored checkpoints depend on that. So the value that came first
keeps the plain key, a later one gets the plain key with its exact words appended, and spellings tell them apart.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Iterable, Mapping, Sequence

from ..text.v2.keys import exact_key, number_gaps, same_numbers, value_key

if TYPE_CHECKING:
    from .slots import Slot

_SEPARATOR = "\t"
"""No plain key holds one."""


def plain_key(key: str) -> str:
    return key.partition(_SEPARATOR)[0]


def spellings(key: str, slots: Iterable[Slot]) -> set[str]:
    return {listed[key] for slot in slots for listed in (slot.values, slot.database) if key in listed}


def is_spelled(text: str, known: Iterable[str]) -> bool:
    """Whether a text is one of the known spellings, plurals and numbers included."""
    return any(exact_key(text) == exact_key(spelling) and same_numbers(text, spelling) for spelling in known)


def meant_key(key: str, text: str, slots: Sequence[Slot]) -> str:
    """The key of the value that a text means, given its plain key. With other numbers it is no listed value."""
    look_alike = _look_alike_key(key, text)
    if any(slot.knows(look_alike) for slot in slots):
        return look_alike
    known = spellings(key, slots)
    if known and not any(same_numbers(text, spelling) for spelling in known):
        return " ".join(text.lower().split())
    return key


def key_to_add(key: str, text: str, slots: Sequence[Slot], added: Mapping[str, str], plurals_differ: bool) -> str:
    """The key for a new value, given its plain key. ``added`` has the spellings that are not in the slots yet."""
    look_alike = _look_alike_key(key, text)
    if look_alike in added or any(slot.knows(look_alike) for slot in slots):
        return look_alike
    known = {spelling for spelling in spellings(key, slots) if value_key(spelling) == key}
    if key in added:
        known.add(added[key])
    same = is_spelled(text, known) if plurals_differ else any(same_numbers(text, spelling) for spelling in known)
    return key if same or not known else look_alike


def _look_alike_key(key: str, text: str) -> str:
    return _SEPARATOR.join([key, exact_key(text), *map(str, sorted(number_gaps(text).all))])
