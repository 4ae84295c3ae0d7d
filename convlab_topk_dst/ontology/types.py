"""The types that a slot may have, and the one spelling of each value of a type."""

from __future__ import annotations

import re
from decimal import Decimal

from ..text import Normaliser
from ..text.types import TIME

KINDS = ("text", "boolean", "list", "item", "time", "date", "integer", "decimal")
"""Those of a typed ontology's rows."""
NUMERIC = ("integer", "decimal")
YES_OR_NO = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
_PATTERNS = {
    "time": TIME,
    "number": re.compile(r"\d+"),
    "date": re.compile(r"\d{4}-\d\d-\d\d"),
    "integer": re.compile(r"-?\d+"),
    "decimal": re.compile(r"-?\d+(?:\.\d+)?"),
}


def has_type(key: str, kind: str) -> bool:
    return kind in _PATTERNS and bool(_PATTERNS[kind].fullmatch(key))


def canonical(value: str, kind: str, text: Normaliser) -> str:
    """A label as the tracker would give it: ``4.5`` for "4.50", ``15:30`` for "3:30 pm". Else it stays as it is."""
    if kind == "time":
        return text.time_key(value) or value
    if kind in NUMERIC and has_type(value, "decimal"):
        return f"{Decimal(value).normalize():f}"
    return value
