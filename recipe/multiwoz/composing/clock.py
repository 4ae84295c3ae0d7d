"""Times of day, in minutes since midnight, and the ways to say them."""

from __future__ import annotations

from random import Random
from typing import Collection

from .things import in_words

NOON, DAY = 720, 1440
PARTS = {"morning": (6, 11), "afternoon": (12, 17), "evening": (18, 22)}
_MEALS = (11, 12, 12, 13, 13, 14, 15, 16, 17, 17, 18, 18, 18, 19, 19, 19, 20, 20, 21, 22)
_JOURNEYS = (*range(24), *range(5, 24), *range(6, 22), *range(7, 21))


def draw_time(rng: Random, meal: bool, styles: Collection[str]) -> int:
    part = next((PARTS[style] for style in styles if style in PARTS), None)
    hour = rng.randint(*part) if part else rng.choice(_MEALS if meal else _JOURNEYS)
    step = 60 if "hour" in styles else rng.choices((60, 30, 15, 5, 1), (12, 20, 36, 25, 7))[0]
    return hour * 60 + rng.randrange(0, 60, step)


def write_time(minutes: int) -> str:
    return "{:02d}:{:02d}".format(*divmod(minutes % DAY, 60))


def read_time(label: str) -> int | None:
    """The first time of a label, if it is one."""
    hour, _, minute = label.partition("|")[0].partition(":")
    valid = hour.isdecimal() and minute.isdecimal() and int(hour) < 24 and int(minute) < 60
    return int(hour) * 60 + int(minute) if valid else None


def either_half(minutes: int) -> str:
    """The label of a time whose half of the day is open. The one between 06:00 and 18:00 comes first."""
    first = (minutes - NOON // 2) % NOON + NOON // 2
    return f"{write_time(first)}|{write_time(first + NOON)}"


def is_mealtime(minutes: int) -> bool:
    """Whether a restaurant would take this time for what is meant, without am or pm."""
    return 11 * 60 <= minutes <= 22 * 60 + 30


def say_hour(rng: Random, minutes: int) -> str:
    return _number(rng, _hour(minutes), 0.5)


def say_open(rng: Random, minutes: int, spoken: bool = False) -> str:
    """A time on the twelve-hour clock, without its half of the day."""
    hour, minute = _hour(minutes), minutes % 60
    if not spoken and rng.random() < 0.5:
        return f"{hour}{rng.choice(':::.')}{minute:02d}" if minute or rng.random() < 0.4 else say_hour(rng, minutes)
    said, following = _number(rng, hour, 0.75), _number(rng, hour % 12 + 1, 0.75)
    if not minute:
        return said + rng.choice((" o'clock", " o'clock", " oclock", " o clock"))
    forms = [f"{in_words(hour)} {'oh ' * (minute < 10)}{in_words(minute)}"]
    gap, side = (minute, f"past {said}") if minute <= 30 else (60 - minute, f"to {following}")
    if gap == 30:
        forms += [f"half {side}", f"half {side}", f"half {said}"]
    elif gap == 15:
        forms += [f"quarter {side}", f"quarter {side}", f"a quarter {side}"]
    else:
        forms.append(f"{_number(rng, gap, 0.7)} minutes {side}" if gap % 5 else f"{_number(rng, gap, 0.7)} {side}")
        forms += [f"{in_words(gap)} {side}"] * (2 if gap % 5 == 0 else 0)
    return rng.choice(forms)


def say_settled(rng: Random, minutes: int, spoken: bool = False) -> str:
    """A time that cannot be taken for the one twelve hours later."""
    hour, minute = divmod(minutes, 60)
    chance = rng.random()
    if minutes in (0, NOON) and chance < 0.5:
        return rng.choice(("noon", "midday", "12 noon")) if minutes else "midnight"
    if hour > 12 and rng.random() < (0.15 if spoken else 0.03):
        return f"{in_words(hour)} {'oh ' * (0 < minute < 10)}{in_words(minute) if minute else 'hundred'}"
    if spoken or chance > 0.8:
        return f"{say_open(rng, minutes, spoken=True)} {_half(rng, hour, 0.5)}"
    if chance < 0.4:
        mark = rng.choices((":", ".", "", "h"), (84, 10, 5, 1))[0]
        return f"{hour:02d}{mark}{minute:02d}{rng.choice(('', ' hours', 'hrs')) if not mark else ''}"
    digits = f"{_hour(minutes)}{rng.choice(':::.')}{minute:02d}" if minute or chance < 0.47 else str(_hour(minutes))
    half = _half(rng, hour, 0.15)
    return f"{digits}{' ' if ' ' in half or rng.random() < 0.45 else ''}{half}"


def _half(rng: Random, hour: int, in_full: float) -> str:
    if hour and rng.random() < in_full:
        late = "at night" if hour > 21 else "in the evening"
        return "in the morning" if hour < 12 else "in the afternoon" if hour < 18 else late
    return rng.choice(("{}m", "{}m", "{}m", "{}m", "{}.m.")).format("a" if hour < 12 else "p")


def _hour(minutes: int) -> int:
    return minutes // 60 % 12 or 12


def _number(rng: Random, number: int, worded: float) -> str:
    return in_words(number) if rng.random() < worded else str(number)
