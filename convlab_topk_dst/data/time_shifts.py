"""Move all the clock times of a dialogue by the same number of minutes."""

from __future__ import annotations

import random
import re
from dataclasses import replace
from typing import Collection, NamedTuple

from ..ontology.slots import DONTCARE, Ontology, State
from .dialogues import Dialogue, Exchange

_MAX_SHIFT = 180
_NOON = 720
_HALF = r"[ap]\.? ?m\b|in the (?:morning|afternoon|evening)\b|at night\b|tonight\b"
_CLOCK = re.compile(
    r"(?<![\w£$€])(?<!\d[.:])(?P<hour>\d\d?)(?:(?P<mark>: ?|[;.]|)(?P<minute>[0-5]\d))?(?![.:]?\d)"
    rf"(?P<tail>(?P<oclock> ?o['’ ]?clock)?(?: ?(?P<half>{_HALF}))?)(?!\w)",
    re.IGNORECASE,
)
_IN_WORDS = re.compile(
    r"\b(?:noon|midday|midnight|(?:half|quarter) (?:past|to)|(?:one|two|three|four|five|six|seven|eight|nine|ten"
    rf"|eleven|twelve)[ -](?:{_HALF}|o['’ ]?clock|fifteen|thirty|forty))\b",
    re.IGNORECASE,
)


class _Time(NamedTuple):
    match: re.Match[str]
    minutes: int
    """Since midnight, by the earlier reading where the half of the day is left open."""

    @property
    def twelve_hour(self) -> bool:
        return bool(self.match["half"] or self.match["oclock"]) and 1 <= int(self.match["hour"]) <= 12

    @property
    def either_half(self) -> bool:
        return not self.match["half"] and (self.twelve_hour or len(self.match["hour"]) == 1)

    def agrees(self, other: _Time) -> bool:
        return (self.minutes - other.minutes) % (_NOON if self.either_half or other.either_half else 2 * _NOON) == 0

    def room(self) -> tuple[int, int]:
        """The least and the greatest shift that keep its half of the day and its style."""
        first, last = (0, _NOON - 1) if self.minutes < _NOON else (_NOON, 2 * _NOON - 1)
        if self.either_half and 60 <= self.minutes < 600:
            first, last = 60, 599
        return first - self.minutes, last - self.minutes

    def shifted(self, shift: int) -> str:
        hour, minute = divmod(self.minutes + shift, 60)
        old = self.match["hour"]
        hour, width = (hour % 12 or 12, 1 + old.startswith("0")) if self.twelve_hour else (hour, len(old))
        minutes = f"{self.match['mark']}{minute:02d}" if self.match["minute"] else ""
        return f"{hour:0{width}d}{minutes}{self.match['tail']}"


def shift_times(dialogue: Dialogue, ontology: Ontology, rng: random.Random) -> Dialogue:
    """Shift the text's times and the time slots' labels, unless a labelled time is not in the text as digits."""
    time_labels = {slot.label for slot in ontology.slots if slot.kind == "time"}
    labels: dict[str, _Time] = {}
    first_turns: dict[str, int] = {}
    for turn, state in enumerate(dialogue.states):
        for domain, slots in (state or {}).items():
            for name, label in slots.items():
                if label and f"{domain}/{name}" in time_labels and ontology.key(label) != DONTCARE:
                    for value in filter(None, label.split("|")):
                        first_turns.setdefault(value, turn)
    for value in first_turns:
        match = _CLOCK.fullmatch(value.strip())
        if not match or not (match["minute"] or match["tail"]):
            return dialogue
        labels[value] = _read(match)

    texts = [text for exchange in dialogue.exchanges for text in exchange]
    said = [_find(text, labels.values()) for text in texts]
    times = [*labels.values(), *(time for found in said for time in found)]
    if not times or any(time.minutes >= 2 * _NOON for time in times) or _IN_WORDS.search("\n".join(texts)):
        return dialogue
    for value, turn in first_turns.items():
        if not any(time.agrees(labels[value]) for found in said[: 2 * turn + 2] for time in found):
            return dialogue

    rooms = [(-_MAX_SHIFT, _MAX_SHIFT), *(time.room() for time in times)]
    step = rng.choice((1, 5, 15)) if all(time.match["minute"] for time in times) else 60
    allowed = range(max(room[0] for room in rooms), min(room[1] for room in rooms) + 1)
    shifts = [shift for shift in allowed if shift and shift % step == 0]
    if not shifts:
        return dialogue
    shift = rng.choice(shifts)
    for at, found in enumerate(said):
        for time in reversed(found):
            texts[at] = texts[at][: time.match.start()] + time.shifted(shift) + texts[at][time.match.end() :]
    moved = {value: time.shifted(shift) for value, time in labels.items()}
    return rewritten(dialogue, texts, time_labels, moved)


def rewritten(dialogue: Dialogue, texts: list[str], labels: Collection[str], values: dict[str, str]) -> Dialogue:
    """A copy with these texts, the system's and the user's in turn, and with ``values`` changed in these slots."""

    def change(state: State) -> State:
        changed = {domain: dict(slots) for domain, slots in state.items()}
        for domain, slots in changed.items():
            for name, label in slots.items():
                if label and f"{domain}/{name}" in labels:
                    slots[name] = "|".join(dict.fromkeys(values.get(value, value) for value in label.split("|")))
        return changed

    exchanges = [Exchange(*pair) for pair in zip(texts[::2], texts[1::2])]
    return replace(dialogue, exchanges=exchanges, states=[state and change(state) for state in dialogue.states])


def _read(match: re.Match[str]) -> _Time:
    hour = int(match["hour"])
    if match["half"] and hour <= 12:
        hour = hour % 12 + (0 if re.match(r"a\.? ?m|in the m", match["half"].lower()) else 12)
    return _Time(match, 60 * hour + int(match["minute"] or 0))


def _find(text: str, labelled: Collection[_Time]) -> list[_Time]:
    """The text's times. "1830" and "10.15" could be a house and a price, so they count only where they are labelled."""
    found = []
    for match in _CLOCK.finditer(text):
        time = _read(match)
        if match["tail"] or (match["minute"] and (":" in match["mark"] or any(map(time.agrees, labelled)))):
            found.append(time)
    return found
