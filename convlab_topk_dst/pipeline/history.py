"""Exchanges from ``state["history"]``, in each layout that ConvLab's callers give it."""

from __future__ import annotations

import json
import zlib
from typing import Any, Sequence

from ..data.dialogues import SYSTEM_SPEAKERS, USER_SPEAKERS, Exchange
from .acts import describe_acts

_CHECKED_ENTRIES = 64


def read_exchanges(history: Sequence[Any], start: int) -> tuple[list[Exchange], str]:
    """The exchanges from entry ``start`` on, and what the system has said since the last of them."""
    exchanges: list[Exchange] = []
    system: list[str] = []
    for place in range(start, len(history)):
        speaker, content = _entry(history, place)
        if speaker in USER_SPEAKERS:
            if not _is_echo(history, place):
                exchanges.append(Exchange(" ".join(system), content if isinstance(content, str) else ""))
            system = []
        elif content and (place, content) != (0, "null"):
            system.append(content if isinstance(content, str) else describe_acts(content))
    return exchanges, " ".join(system)


def ends_with_user(history: Sequence[Any], action: Any) -> bool:
    """Whether the last entry is the user's turn for which ``update`` was given ``action``."""
    speaker, content = _entry(history, len(history) - 1) if history else ("", None)
    return speaker in USER_SPEAKERS and (not isinstance(action, str) or action == content)


def checksum(history: Sequence[Any], length: int) -> int:
    """Of the first ``length`` entries. Only their end counts, so that its cost is flat in a long dialogue."""
    return zlib.crc32(json.dumps(history[max(length - _CHECKED_ENTRIES, 0) : length], default=str).encode())


def _entry(history: Sequence[Any], place: int) -> tuple[str, Any]:
    """A speaker and what they said. Entries without a speaker alternate, the user's first."""
    entry = history[place]
    if isinstance(entry, (list, tuple)) and len(entry) == 2 and isinstance(entry[0], str):
        speaker = entry[0].lower()
        return speaker if speaker in USER_SPEAKERS else SYSTEM_SPEAKERS[0], entry[1]
    return (SYSTEM_SPEAKERS if place % 2 else USER_SPEAKERS)[0], entry


def _is_echo(history: Sequence[Any], place: int) -> bool:
    """The RL environment writes each exchange twice: as sys and user, and again as sys and usr."""
    speaker, content = _entry(history, place)
    return speaker == "usr" and place >= 2 and _entry(history, place - 2) == ("user", content)
