"""The one reader of turns: plain strings, ``[speaker, text]`` pairs, chat messages and the unified format's."""

from __future__ import annotations

import reprlib
from typing import Any, Mapping, NamedTuple, Sequence

from ..errors import TrackerError
from .acts import are_acts, describe_acts

MAX_UTTERANCE_CHARACTERS = 100_000
_USER, _SYSTEM = ("user", "usr"), ("system", "sys", "assistant")
_NOT_SPEECH = ("system", "developer", "tool", "function")
"""The roles of a chat's instructions and its tools' results."""
_TEXT_PARTS = (None, "text", "input_text", "output_text")


class Exchange(NamedTuple):
    """What the system said, which may be nothing, and the user's answer."""

    system: str
    user: str


class HistoryTurn(NamedTuple):
    end: int
    """The place after the user's entry."""
    exchange: Exchange
    acts: Any = None
    """The user's, where they stand in place of words or an NLU gives them."""


class History(NamedTuple):
    entries: Sequence[Any]
    system_first: bool = False
    """Entries without a speaker alternate. The user's is first, unless a caller has dropped it."""
    where: str = 'state["history"]'

    def turns(self, start: int = 0) -> list[HistoryTurn]:
        """The user's turns from entry ``start`` on, each with all that the system said before it."""
        turns, system = [], []
        for place in range(start, len(self.entries)):
            speaker, content = self._entry(place)
            if speaker not in _USER:
                system.append(_words(place, content))
                continue
            if not self._is_echo(place, speaker, content):
                text, acts = (content, None) if isinstance(content, str) else ("", content)
                turns.append(HistoryTurn(place + 1, Exchange(_joined(system), text), acts))
            system = []
        return turns

    def unanswered(self, start: int) -> tuple[int, str]:
        """The place after the user's last entry, at least ``start``, and what the system has said from there on."""
        end = len(self.entries)
        while end > start and not self.is_users(end - 1):
            end -= 1
        return end, _joined([_words(place, self.content(place)) for place in range(end, len(self.entries))])

    def last_utterance(self) -> str:
        """The user's newest words."""
        end, _ = self.unanswered(0)
        content = self.content(end - 1) if end else None
        return content if isinstance(content, str) else ""

    def is_users(self, place: int) -> bool:
        return self._entry(place)[0] in _USER

    def content(self, place: int) -> Any:
        """Text, acts or ``None``."""
        return self._entry(place)[1]

    def _entry(self, place: int) -> tuple[str, Any]:
        entry = self.entries[place]
        try:
            return read_entry(entry, "system" if (place + self.system_first) % 2 else "user")
        except TrackerError as error:
            raise TrackerError(f"{self.where}, turn {place + 1}, which is {reprlib.repr(entry)}, {error}") from None

    def _is_echo(self, place: int, speaker: str, content: Any) -> bool:
        """ConvLab's RL environment writes each exchange twice: as sys and user, and again as sys and usr."""
        return speaker == "usr" and place >= 2 and self._entry(place - 2) == ("user", content)


def read_entry(entry: Any, default_speaker: str) -> tuple[str, Any]:
    """A speaker, and text, acts or ``None``. What is not speech counts as a system's turn without words."""
    speaker, content = default_speaker, entry
    is_pair = isinstance(entry, (list, tuple)) and len(entry) == 2 and not isinstance(entry[0], (list, tuple))
    if is_pair:
        speaker, content = entry
    # An agent that is given a message writes it down as the second of a pair.
    if isinstance(content, Mapping) and (not is_pair or "role" in content):
        speaker, content = _read_message(content)
    name = str(speaker).strip().lower()
    if name not in _USER + _SYSTEM:
        raise TrackerError(f"has the speaker {speaker!r}; use 'user', and 'system' or 'assistant'")
    if isinstance(content, str):
        if len(content) > MAX_UTTERANCE_CHARACTERS:
            raise TrackerError(f"has {len(content):,} characters; the limit is {MAX_UTTERANCE_CHARACTERS:,}")
    elif content is not None and not are_acts(content):
        if not is_pair or name in _USER:
            raise TrackerError("has no text: its utterance must be a string, None, or a list of acts")
        content = None  # ConvLab writes down a policy's answer, which may be of any type.
    return name, content


def _read_message(message: Mapping[str, Any]) -> tuple[Any, Any]:
    speaker, role = message.get("speaker"), str(message.get("role")).strip().lower()
    fields = [message[key] for key in ("utterance", "content", "text") if key in message]
    content = next((field for field in fields if field is not None), None)
    if speaker is None:
        speaker = message.get("role")
        if role in _NOT_SPEECH and message.get("utterance") is None:
            return "system", None
    if speaker is None:
        raise TrackerError("has no speaker: an object needs 'role' and 'content', or 'speaker' and 'utterance'")
    if not fields and not message.get("tool_calls"):
        raise TrackerError("has no text: an object needs 'role' and 'content', or 'speaker' and 'utterance'")
    if content and isinstance(content, list) and all(isinstance(part, (str, Mapping)) for part in content):
        parts = [{"text": part} if isinstance(part, str) else part for part in content]
        if all(part.get("type") == "tool_result" for part in parts):
            return "system", None
        texts = [part.get("text") for part in parts if part.get("type") in _TEXT_PARTS]
        if all(isinstance(text, str) for text in texts):
            content = _joined(texts)
    return speaker, content


def _words(place: int, content: Any) -> str:
    """The system's. ``PipelineAgent`` opens a history with "null"."""
    if isinstance(content, str):
        return "" if (place, content) == (0, "null") else content
    return describe_acts(content)


def _joined(texts: Sequence[Any]) -> str:
    return " ".join(filter(None, texts))
