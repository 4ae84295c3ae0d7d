"""What a caller has done to the entries of a history that were already tracked."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from .history import History


class Change(NamedTuple):
    dropped: int
    """How many of the oldest entries were removed."""
    edited: int | None
    """The first place that no longer holds what was read there."""
    known: int
    """The entries from this place on were added since."""


def find_change(marks: Sequence[int], read: int, history: History) -> Change | None:
    """``marks`` are those of the last of the ``read`` entries. ``None`` says that this is another dialogue."""
    old, now = dict(enumerate(marks, read - len(marks))), history.marks(0)
    users = [place for place in range(len(now)) if history.is_users(place)]
    places: dict[int, list[int]] = {}
    for place in filter(history.has_words, users):
        places.setdefault(now[place], []).append(place)
    shifts = {was - place for was, mark in old.items() for place in places.get(mark, ())}
    if not old or not now:
        return None
    # A server that keeps the newest exchange alone leaves nothing to recognise, but that the system speaks first.
    asked = min(users, default=len(now)) - 1
    goes_on = len(users) <= 1 and asked >= 0 and history.has_words(asked)
    if goes_on and not shifts and (history.dropped or now[asked] != old.get(asked)):
        return Change(read, None, 0)

    def compare(shift: int) -> tuple[list[int], list[int]]:
        """The places that agree and those that differ, had ``shift`` entries been dropped."""
        first = users[0] if shift > 0 else 0  # A server may pin the system's opening while it drops what follows.
        same = {was - shift: now[was - shift] == mark for was, mark in old.items() if first <= was - shift < len(now)}
        return [place for place in same if same[place]], [place for place in same if not same[place]]

    def rank(shift: int) -> tuple[bool, int, int, int]:
        same, other = compare(shift)
        return bool(same) and not other, len(same), -abs(shift), shift

    shift = max({0, *shifts}, key=rank)
    same, other = compare(shift)
    if len(same) < len(other) or not any(map(history.has_words, same)):
        return None
    ends = [place + 1 for place in places.get(marks[-1], ())]
    known = min(ends, key=lambda end: abs(read - shift - end), default=read - shift)
    if other or shift < 0:
        in_place, moved = compare(0)
        if shift < 0 or any(place < min(moved, default=read) and history.is_users(place) for place in in_place):
            shift, other = 0, moved  # Entries were put in or taken out in the middle.
    if len(now) < read - shift:
        other = [*other, len(now)]
    edited = min(other, default=None)
    # Where the oldest of the watched entries differs, those before it may too.
    return Change(shift, 0 if edited == min(old) - shift else edited, known)
