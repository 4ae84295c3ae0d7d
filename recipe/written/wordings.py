"""Other names and descriptions for the slots of the written schemas."""

from __future__ import annotations

from typing import Dict, List, Tuple

from .dialogues import FOLDER

Wordings = Dict[str, List[Tuple[str, str]]]
"""By label, a slot's other names, each with its description."""


def read_wordings() -> dict[str, Wordings]:
    """By the name of the schema's file."""
    schemas: dict[str, Wordings] = {}
    for path in sorted((FOLDER / "wordings").glob("*.txt")):
        for block in path.read_text("utf-8").split("\n# "):
            name, *lines = filter(None, block.lstrip("# ").splitlines())
            schemas[name] = dict(map(_parse_slot, lines))
    return schemas


def _parse_slot(line: str) -> tuple[str, list[tuple[str, str]]]:
    label, listed = line.split(" = ", 1)
    parts = (wording.partition(": ") for wording in listed.split(" | "))
    return label, [(name, description) for name, _, description in parts]
