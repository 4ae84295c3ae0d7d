"""Cases: dialogues with the state that must hold at their end, or after each of their turns."""

from __future__ import annotations

import os
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Sequence

from ..errors import TrackerError
from .dialogues import Exchange, read_exchanges
from .reading import parse_json_lines, read_bytes

_FIELDS = ("kind", "turns", "state", "states", "requests", "today")


@dataclass(frozen=True)
class Case:
    kind: str
    turns: list[Any]
    state: dict[str, str]
    """Values by ``domain/slot``. Other slots must be empty. ``a|b`` accepts either, and ``a|`` also no value."""
    requests: frozenset[str] | None = None
    """Exactly what the last turn asks for, as ``domain/slot``. With ``None``, requests are not scored."""
    where: str = "a case"
    """Its line and file, for messages."""
    earlier_states: Sequence[dict[str, str]] = ()
    """Those after the user's other turns, if these are scored too."""
    today: str | None = None

    @property
    def exchanges(self) -> list[Exchange]:
        return read_exchanges({"turns": self.turns, "today": self.today}, self.where)

    @property
    def states(self) -> list[dict[str, str]]:
        return [*self.earlier_states, self.state]


def read_cases(path: str | os.PathLike[str]) -> list[Case]:
    """Read JSON Lines with ``turns``, ``state`` or ``states`` and, optionally, ``kind``, ``requests`` and ``today``."""
    return [_parse_case(raw, where) for where, raw in parse_json_lines(read_bytes(Path(path).expanduser()), path)]


def _parse_case(raw: Any, where: str) -> Case:
    if not isinstance(raw, dict):
        raise TrackerError(f"{where} must be an object with 'turns', and 'state' or 'states'")
    fields = {name: value for name, value in raw.items() if value is not None}
    _check_names(fields, where)
    kind, turns = fields.get("kind", "conversation" if "states" in fields else "other"), fields["turns"]
    if not isinstance(kind, str) or not kind.strip():
        raise TrackerError(f"{where} has {kind!r} for 'kind'; a kind is a name, such as \"negation\"")
    user_turns, states = len(read_exchanges({"turns": turns}, where)), fields.get("states", [fields.get("state")])
    if "states" in fields and (not isinstance(states, list) or len(states) != user_turns):
        raise TrackerError(f"{where} has {user_turns} user turns, so its 'states' must be a list of as many")
    if "states" not in fields and len(turns) % 2 == 0 and all(isinstance(turn, str) for turn in turns):
        raise TrackerError(f"{where} has {len(turns)} turns; the user speaks first and last, so their number is odd")
    *earlier, last = (_parse_state(state, where) for state in states)
    requests = _parse_requests(fields.get("requests"), where)
    return Case(kind.strip(), turns, last, requests, where, earlier, fields.get("today"))


def _check_names(fields: dict[str, Any], where: str) -> None:
    """Unknown fields are passed over. A misspelt 'requests', though, would go unscored without a word."""
    has_state = "state" in fields or "states" in fields
    absent = [name for name in _FIELDS if name not in fields and not (has_state and name.startswith("state"))]
    for name in fields:
        meant = [] if name in _FIELDS else get_close_matches(name.strip().lower(), absent, 1, 0.8)
        if meant:
            raise TrackerError(f"{where} has the unknown field {name!r}; did you mean {meant[0]!r}?")
    if "turns" in absent or not has_state:
        raise TrackerError(f"{where} has no {'turns' if has_state else 'state'!r}")


def _parse_state(raw: Any, where: str) -> dict[str, str]:
    if not isinstance(raw, dict):
        raise TrackerError(f'{where} has a state that is not of the form {{"domain/slot": "value"}}')
    state = {label: value for label, value in raw.items() if value is not None}
    for label, value in state.items():
        _check_label(label, where)
        if not isinstance(value, str):
            raise TrackerError(f'{where} has {value!r} for {label}; a value is a string, "" when empty')
    return state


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
