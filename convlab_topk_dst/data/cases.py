"""Cases: short dialogues, each with a kind and the state that must hold at its end."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import TrackerError
from .dialogues import Exchange, parse_dialogue
from .reading import parse_json_lines, read_bytes

_REQUIRED = ("kind", "turns", "state")
_FIELDS = (*_REQUIRED, "requests")


@dataclass(frozen=True)
class Case:
    kind: str
    turns: list[str]
    """The utterances, with the user's first and last."""
    state: dict[str, str]
    """Values by ``domain/slot``. Other slots must be empty. ``a|b`` accepts either, and ``a|`` also no value."""
    requests: frozenset[str] | None = None
    """Exactly what the last turn asks for, as ``domain/slot``. With ``None``, requests are not scored."""
    where: str = "a case"
    """Its line and file, for messages."""

    @property
    def exchanges(self) -> list[Exchange]:
        return parse_dialogue(self.turns, self.where).exchanges


def read_cases(path: str | os.PathLike[str]) -> list[Case]:
    """Read JSON Lines with ``kind``, ``turns``, ``state`` and, optionally, ``requests``."""
    return [_parse_case(raw, where) for where, raw in parse_json_lines(read_bytes(Path(path).expanduser()), path)]


def _parse_case(raw: Any, where: str) -> Case:
    if not isinstance(raw, dict):
        raise TrackerError(f"{where} must be an object with 'kind', 'turns' and 'state'")
    for name in _REQUIRED:
        if name not in raw:
            raise TrackerError(f"{where} has no {name!r}")
    for name in raw:
        # A misspelt 'requests' would otherwise go unscored without a word.
        if name not in _FIELDS:
            raise TrackerError(f"{where} has the unknown field {name!r}; the fields are {', '.join(_FIELDS)}")
    kind = raw["kind"]
    if not isinstance(kind, str) or not kind.strip():
        raise TrackerError(f"{where} has {kind!r} for 'kind'; a kind is a name, such as \"negation\"")
    turns, state = _parse_turns(raw["turns"], where), _parse_state(raw["state"], where)
    return Case(kind.strip(), turns, state, _parse_requests(raw.get("requests"), where), where)


def _parse_turns(raw: Any, where: str) -> list[str]:
    if not isinstance(raw, list) or not all(isinstance(turn, str) for turn in raw):
        raise TrackerError(f"{where} has 'turns' that are not a list of strings")
    parse_dialogue(raw, where)
    if len(raw) % 2 == 0:
        raise TrackerError(f"{where} has {len(raw)} turns; the user speaks first and last, so their number is odd")
    return raw


def _parse_state(raw: Any, where: str) -> dict[str, str]:
    if not isinstance(raw, dict):
        raise TrackerError(f'{where} has a state that is not of the form {{"domain/slot": "value"}}')
    for label, value in raw.items():
        _check_label(label, where)
        if not isinstance(value, str):
            raise TrackerError(f'{where} has {value!r} for {label}; a value is a string, "" when empty')
    return raw


def _parse_requests(raw: Any, where: str) -> frozenset[str] | None:
    if raw is None:
        return None
    if not isinstance(raw, list):
        raise TrackerError(f"{where} has 'requests' that are not a list, such as [\"restaurant/phone\"]")
    for label in raw:
        _check_label(label, where)
    return frozenset(raw)


def _check_label(label: Any, where: str) -> None:
    if not isinstance(label, str) or not all(label.partition("/")):
        raise TrackerError(f'{where} names the slot {label!r}; write it as "domain/slot"')
