"""The values that a caller writes into the state, or gives as acts."""

from __future__ import annotations

import math
import reprlib
from typing import Any, Collection, Mapping

from ..data.acts import well_formed
from ..errors import TrackerError
from ..ontology.slots import EMPTY, Ontology, Slot

_NO_VALUE = ("", "none", "not mentioned", "?")


def written_values(ontology: Ontology, keys: list[str], given: Mapping[str, Mapping[str, Any]]) -> dict[str, str]:
    """By slot, the keys of the values in ``given`` that are not the tracker's ``keys``."""
    foreign = [
        f"{domain}/{slot}"
        for domain, slots in given.items()
        for slot, value in slots.items()
        if f"{domain}/{slot}" not in ontology.index and value not in (None, EMPTY)
    ]
    if foreign:
        raise TrackerError(
            f"the state has values for {', '.join(foreign)}, and this checkpoint has no such slots. "
            "Give a cached state to a checkpoint with the same slots, or call init_session()"
        )
    edits = {}
    for slot, key in zip(ontology.slots, keys):
        value = given.get(slot.domain, {}).get(slot.name, EMPTY)
        if not isinstance(value, str) or (value != slot.spell(key, database=True) and value != slot.spell(key)):
            edits[slot.label] = _key(ontology, slot, value)
    return edits


def informed_values(ontology: Ontology, acts: Any) -> dict[str, str]:
    """What a user who speaks in acts alone has said."""
    informs = [act for act in acts or () if len(act) == 4 and str(act[0]).lower() == "inform"]
    values = {f"{domain}/{slot}": act[3] for act, (_, domain, slot, _) in zip(informs, well_formed(informs, ontology))}
    return {slot.label: _key(ontology, slot, values[slot.label]) for slot in ontology.slots if slot.label in values}


def _key(ontology: Ontology, slot: Slot, value: Any) -> str:
    """A value that the slot does not know is its own key, and so keeps its spelling."""
    text = _text(slot, value.item() if getattr(value, "shape", None) == () else value)
    key = ontology.key(text, slot)
    if text.lower() in _NO_VALUE and not (ontology.typed and slot.knows(key)):
        return EMPTY
    return key if slot.accepts(key) else text


def _text(slot: Slot, value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        literal = str(value).lower()  # SGD's slots list True and False.
        return literal if slot.knows(literal) else "yes" if value else "no"
    if isinstance(value, Collection) or (isinstance(value, float) and not math.isfinite(value)):
        raise TrackerError(f'{slot.label} was given {reprlib.repr(value)}; write text, a number, or "" for no value')
    return f"{value:.15g}" if isinstance(value, float) else str(value)
