"""Turns from ``state["history"]``, in each layout that ConvLab's callers give it."""

from __future__ import annotations

import json
import reprlib
import zlib
from typing import Any, Mapping, NamedTuple, Sequence

from ..data.dialogues import SYSTEM_SPEAKERS, USER_SPEAKERS, Exchange
from ..errors import TrackerError
from .acts import describe_acts

CHECKED_ENTRIES = 64
"""Only so many of the newest entries are watched for changes, so that a turn's cost is flat in a long dialogue."""

_SPEAKERS = (*USER_SPEAKERS, *SYSTEM_SPEAKERS, "assistant")
_SPEAKER_KEYS, _CONTENT_KEYS = ("speaker", "role"), ("utterance", "content", "text")


class Turn(NamedTuple):
    """An exchange, which the entries from ``start`` up to ``end`` hold."""

    start: int
    end: int
    exchange: Exchange
    acts: Any = None
    """The user's, where they stand in place of words or an NLU gives them."""


class History(NamedTuple):
    entries: Sequence[Any]
    dropped: int = 0
    """How many older entries the caller has removed."""

    def turns(self, start: int) -> tuple[list[Turn], int, str]:
        """The turns from entry ``start`` on, where the last of them ends, and what the system has said since."""
        turns: list[Turn] = []
        system: list[str] = []
        for place in range(start, len(self.entries)):
            speaker, content = self._entry(place)
            if speaker in USER_SPEAKERS:
                if not self._is_echo(place):
                    text, acts = (content, None) if isinstance(content, str) else ("", content)
                    turns.append(Turn(start, place + 1, Exchange(" ".join(system), text), acts))
                start, system = place + 1, []
            elif self.has_words(place):
                system.append(content if isinstance(content, str) else describe_acts(content))
        return turns, start, " ".join(system)

    def ends_with(self, utterance: str) -> bool:
        """Whether the last entry is the user's, and holds these words."""
        last = len(self.entries) - 1
        return last >= 0 and self.is_users(last) and self._entry(last)[1] == utterance

    def last_utterance(self) -> str:
        """The user's newest words."""
        places = (place for place in reversed(range(len(self.entries))) if self.is_users(place))
        content = next((self._entry(place)[1] for place in places), None)
        return content if isinstance(content, str) else ""

    def is_users(self, place: int) -> bool:
        return self._entry(place)[0] in USER_SPEAKERS

    def has_words(self, place: int) -> bool:
        """``PipelineAgent`` opens a history with the system's "null"."""
        content = self._entry(place)[1]
        return bool(content) and (place, content) != (0, "null")

    def checksum(self, end: int) -> int:
        """Of the watched entries before ``end``."""
        return _digest(self.entries[max(end - CHECKED_ENTRIES, 0) : end])

    def marks(self, start: int, end: int | None = None) -> list[int]:
        """A checksum for each entry."""
        return [_digest(entry) for entry in self.entries[start:end]]

    def _entry(self, place: int) -> tuple[str, Any]:
        """A speaker and what they said. Entries without a speaker alternate, the user's first."""
        entry = content = self.entries[place]
        speaker = (SYSTEM_SPEAKERS if (self.dropped + place) % 2 else USER_SPEAKERS)[0]
        if isinstance(entry, Mapping):
            speakers, contents = ([entry[k] for k in keys if k in entry] for keys in (_SPEAKER_KEYS, _CONTENT_KEYS))
            if not speakers or not contents:
                raise _unclear(place, entry, "a dict needs 'role' and 'content', or 'speaker' and 'utterance'")
            speaker, content = speakers[0], contents[0]
        elif isinstance(entry, (list, tuple)) and len(entry) == 2 and not isinstance(entry[0], (list, tuple)):
            speaker, content = entry
        speaker = str(speaker).strip().lower()
        if speaker not in _SPEAKERS:
            raise _unclear(place, entry, f"the speaker must be one of {', '.join(_SPEAKERS)}")
        # A policy's answer may be of any type. No other entry may be passed over.
        must_read = speaker in USER_SPEAKERS or isinstance(entry, Mapping) or content is entry
        if must_read and content and not isinstance(content, str) and not _are_acts(content):
            raise _unclear(place, entry, "a turn is text, None, or a list of [intent, domain, slot, value]")
        return speaker, content

    def _is_echo(self, place: int) -> bool:
        """The RL environment writes each exchange twice: as sys and user, and again as sys and usr."""
        speaker, content = self._entry(place)
        return speaker == "usr" and place >= 2 and self._entry(place - 2) == ("user", content)


def _are_acts(content: Any) -> bool:
    return isinstance(content, (list, tuple)) and all(isinstance(act, (list, tuple)) for act in content)


def _unclear(place: int, entry: Any, rule: str) -> TrackerError:
    return TrackerError(f'cannot read state["history"][{place}], which is {reprlib.repr(entry)}: {rule}')


def _digest(content: Any) -> int:
    return zlib.crc32(json.dumps(content, default=str, sort_keys=True).encode())
