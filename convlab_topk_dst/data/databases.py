"""A user's database, read strictly: each row's values for a domain's slots."""

from __future__ import annotations

import os
import re
from numbers import Real
from pathlib import Path
from typing import Any, Collection, Iterable, Mapping

from ..errors import TrackerError
from ..ontology.slots import DONTCARE, Ontology, Slot
from .reading import cell_text, read_bytes
from .tables import read_table, squash

_NOT_KNOWN = ("na", "nan", "none", "null", "unknown")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_YES = ("yes", "true", "y", "t", "1", "free", "available", "included", "✓", "✔")
_NO = ("no", "false", "n", "f", "0", "unavailable", "not available", "✗", "✘")


def read_database(source: Any, ontology: Ontology, domain: str) -> dict[str, dict[str, str]]:
    """The rows of a list or of a JSON, CSV or xlsx file, each under the words by which a message names it.

    A column counts if it has a slot's name, whatever its case, spaces and punctuation.
    """
    ontology.scope([domain])
    slots = {squash(slot.name): slot for slot in ontology.slots if slot.domain == domain}
    name, rows = "the database", source
    if isinstance(source, (str, os.PathLike)):
        name, rows = str(source), read_table(read_bytes(Path(source).expanduser()), str(source), slots, domain)
    if isinstance(rows, (str, Mapping)) or not isinstance(rows, Iterable):
        raise TrackerError(f'{name} must be a list of rows, such as [{{"name": "Blue Door", "area": "north"}}]')
    numbered = {f"row {number} of {name}": row for number, row in enumerate(rows, 1)}
    if not numbered:
        raise TrackerError(f"{name} has no rows")
    result = {where: _read_row(row, slots, where, ontology) for where, row in numbered.items()}
    if not any(result.values()):
        names = ", ".join(slot.name for slot in slots.values())
        raise TrackerError(f"{name} has no value in a column that is named as a slot of {domain}: {names}")
    return result


def _read_row(row: Any, slots: Mapping[str, Slot], where: str, ontology: Ontology) -> dict[str, str]:
    if not isinstance(row, Mapping):
        raise TrackerError(f"{where} must be an object of columns and their values")
    values: dict[str, str] = {}
    for column, raw in row.items():
        slot = slots.get(squash(str(column)))
        if slot is None or raw is None:
            continue
        if not isinstance(raw, (str, Real)):
            raise TrackerError(f"{where} has {raw!r} for {column!r}; give one text or number, and a row for each")
        text = _spell(raw, slot, where, ontology)
        if text and values.setdefault(slot.name, text) != text:
            raise TrackerError(f"{where} has two columns for {slot.label}, with {values[slot.name]!r} and {text!r}")
    return values


def _spell(raw: str | Real, slot: Slot, where: str, ontology: Ontology) -> str:
    known = {value.lower() for value in (*slot.values.values(), *slot.database.values())}
    text = cell_value(raw, slot.name, known)
    if slot.kind in ("number", "integer"):  # As in "4.0", "4*" or "4 stars".
        text = re.sub(rf"(?i)^(\d+)(?:[.,]00?)?[ -]?(?:[*★]|{re.escape(slot.name.rstrip('s'))}s?)?$", r"\1", text)
        if text and not re.fullmatch(r"\d+[.,]\d+", text) and not slot.accepts(ontology.key(text)):
            raise TrackerError(f"{where} has {text!r} for {slot.label}; write a number, or add it with add_values")
    if _is_yes_or_no(known) and text.lower() not in {"", "yes", "no", *known}:
        raise TrackerError(f"{where} has {text!r} for {slot.label}; write yes or no, or add it with add_values")
    return text


def cell_value(raw: object, slot_name: str, known: Collection[str]) -> str:
    """Empty where the row does not know the value. ``known`` are the slot's values, in lower case."""
    text = yes_or_no(cell_text(raw), known)
    bare = "" if _SPREADSHEET_ERROR.fullmatch(text) else squash(text)
    # A restaurant may be called "Nan", and a slot may list "none".
    literal = bare in known or (slot_name == "name" and isinstance(raw, str))
    return "" if bare in ("", DONTCARE) or (bare in _NOT_KNOWN and not literal) else text


def yes_or_no(text: str, known: Collection[str]) -> str:
    """A table's ``Y``, ``1`` or ``free``, as a slot with these ``known`` values, in lower case, spells it."""
    word = text.lower()
    for words in (_YES, _NO):
        spellings = [spelling for spelling in words[:2] if spelling in known]
        if word in words and _is_yes_or_no(known):
            return [*spellings, "yes" if words is _YES else "no"][0]
        if word in words and word not in known and spellings:
            return spellings[0]
    return text


def _is_yes_or_no(known: Collection[str]) -> bool:
    """MultiWOZ's labels also have ``free``, for what its databases call ``yes``."""
    values = set(known) - {"free", DONTCARE}
    return bool(values) and values <= {"yes", "no", "true", "false"}
