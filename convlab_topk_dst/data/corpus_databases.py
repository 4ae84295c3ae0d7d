"""The databases that come with a data set. Unlike a user's added one, they may hold more than rows of plain values."""

from __future__ import annotations

import logging
from pathlib import PurePath
from typing import Any, Collection, Mapping

from .databases import cell_value
from .tables import SUFFIXES, read_table, squash

PATTERNS = tuple(f"*[dD][bB]{suffix}" for suffix in SUFFIXES)
_UNTRACKED_IN_MULTIWOZ = ("bus_db.json", "police_db.json")
_Known = Mapping[str, Collection[str]]
"""A domain's slots, each with its known values in lower case."""


def read_databases(files: Mapping[str, bytes], domains: Mapping[str, _Known]) -> dict[str, list[dict[str, str]]]:
    """``<domain>_db`` is that domain's. A file such as ``db.json`` goes to the domain whose slots it has most of."""
    databases: dict[str, list[dict[str, str]]] = {domain: [] for domain in domains}
    for name, content in sorted(files.items()):
        if name == "taxi_db.json" and b"taxi_colors" in content:  # MultiWOZ's has no rows, and is not valid JSON.
            continue
        stem = PurePath(name).stem.lower()
        candidates = [domain for domain in domains if stem == f"{domain.lower()}_db" or not stem.endswith("_db")]
        slots = [slot for domain in candidates for slot in domains[domain]]
        rows = _unwrapped(read_table(content, name, slots, stem[: -len("_db")])) if candidates else []
        found = {domain: [_values(row, domains[domain]) for row in rows] for domain in candidates}
        columns = {domain: len(set().union(*found[domain])) for domain in candidates}
        best = [domain for domain in candidates if 0 < columns[domain] == max(columns.values())]
        if len(best) == 1:
            databases[best[0]] += found[best[0]]
        elif candidates or name not in _UNTRACKED_IN_MULTIWOZ:
            logging.getLogger(__name__).warning(
                f"warning: {name} is not used. A database is named DOMAIN_db, for one of {', '.join(domains)}, "
                "and has columns that are named as that domain's slots"
            )
    return databases


def _values(row: dict[str, Any], slots: _Known) -> dict[str, str]:
    names = {squash(slot): slot for slot in slots}
    cells = {names[squash(column)]: cell for column, cell in row.items() if squash(column) in names}
    plain = {slot: cell for slot, cell in cells.items() if isinstance(cell, (str, int, float))}
    return {slot: value for slot, cell in plain.items() if (value := cell_value(cell, slot, slots[slot]))}


def _unwrapped(content: Any) -> list[dict[str, Any]]:
    """Exports may wrap the list of rows in an object, or key the rows by id."""
    if isinstance(content, dict):
        content = [row for part in content.values() for row in (part if isinstance(part, list) else [part])]
    return [row for row in content if isinstance(row, dict)] if isinstance(content, list) else []
