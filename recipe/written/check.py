"""``python -m recipe.written.check [FILE ...]`` verifies each label that can be verified, and counts the dialogues."""

from __future__ import annotations

import re
import sys
from datetime import date
from pathlib import Path
from typing import Iterator, Sequence

from .dialogues import FOLDER, WEEKDAYS, Mark, WrittenFile, WrittenTurn, read_file
from .schemas import FormatError, WrittenSlot

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def faults(written: WrittenFile) -> Iterator[str]:
    """What the parser lets through, and the words contradict."""
    seen = set()
    for turns in written.dialogues:
        text = tuple(turn.text for turn in turns)
        if text in seen:
            yield f"the dialogue stands twice, in: {text[0]}"
        seen.add(text)
        for number, turn in enumerate(turns):
            for mark in turn.marks:
                is_moved = mark.label in turn.references
                if not is_moved and not _agrees(turn.text[mark.start : mark.end], mark, written.slots[mark.label]):
                    yield f"the words of a mark do not give {mark.value}, in: {turn.text}"
            for value in _unmarked(turns[: number + 1], written.slots):
                yield f"the text value {value!r} is not marked, letter for letter, in or before: {turn.text}"


def _agrees(words: str, mark: Mark, slot: WrittenSlot) -> bool:
    words = words.lower()
    if mark.value == "dontcare":
        return True
    if slot.type in ("integer", "number") and re.fullmatch(r"\d+", words):
        return float(words) == float(mark.value)
    if slot.type == "time":
        clock = re.fullmatch(r"(\d\d?)(?:[:.](\d\d))? ?([ap]m)?", words)
        hour, minute = map(int, mark.value.split(":"))
        if not clock:
            return True
        right_half = not clock[3] or (clock[3] == "pm") == (hour >= 12)
        return right_half and int(clock[1]) % 12 == hour % 12 and int(clock[2] or 0) == minute
    return slot.type != "date" or _agrees_with_date(words, date.fromisoformat(mark.value))


def _agrees_with_date(words: str, day: date) -> bool:
    if re.search(r"\b(before|after|from)\b", words):
        return True
    weekdays = [name for name in WEEKDAYS if re.search(rf"\b{name[:3]}({name[3:]})?\b", words)]
    months = [name for name in _MONTHS if re.search(rf"\b{name}", words)]
    ordinal = re.search(r"\b(\d\d?)(st|nd|rd|th)\b", words)
    return (
        weekdays in ([], [WEEKDAYS[day.weekday()]])
        and months in ([], [_MONTHS[day.month - 1]])
        and (not ordinal or int(ordinal[1]) == day.day)
    )


def _unmarked(turns: Sequence[WrittenTurn], slots: dict[str, WrittenSlot]) -> set[str]:
    """The last turn's new text values that no mark so far has."""
    old = set(turns[-2].state.values()) if len(turns) > 1 else set()
    marked = {mark.value for turn in turns for mark in turn.marks}
    return (
        {value for label, value in turns[-1].state.items() if slots[label].type == "text"} - old - marked - {"dontcare"}
    )


def main(paths: Sequence[Path]) -> int:
    found, dialogues, user_turns = [], 0, 0
    for path in paths:
        try:
            written = read_file(path)
        except FormatError as fault:
            found.append(str(fault))
            continue
        found += [f"{path}: {fault}" for fault in faults(written)]
        dialogues += len(written.dialogues)
        user_turns += sum(turn.is_user for turns in written.dialogues for turn in turns)
    print(*found, f"{len(paths)} files, {dialogues} dialogues, {user_turns} user turns", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]] or sorted(FOLDER.glob("*/*/*.txt"))))
