"""Typed text, as a speech recogniser would give it had it been said."""

from __future__ import annotations

import random
import re

from ..text.v2.line import vocabulary
from ..text.v2.numbers import in_words

_PIECE = re.compile(
    r"(?P<hour>\b(?:[01]?\d|2[0-4]))(?: ?: ?|\.(?=\d\d ?[ap]\.?m\b))(?P<minute>[0-5]\d)(?!\d)"
    r"(?: ?(?P<half>[ap])\.?m\b| ?(?:hours|hrs)\b)?"
    r"|(?:(?<=\bat )|(?<=\bby )|(?<=\bafter ))(?P<led_hour>[01]?\d|2[0-4])\.(?P<led_minute>[0-5]\d)\b"
    r"|(?P<currency>[£$€])?(?P<number>\d+)(?:\.(?P<fraction>\d+))?(?: ?(?P<hour_half>[ap])\.?m)?\b"
    r"|(?P<dash>(?<=\d) ?[-–] ?(?=\d\d?\b|\d\d?[ap]m))"
    r"|(?P<word>[^\W_]+(?:['’][^\W_]+)*|[&+%@])"
)
_SIGNS = {"&": "and", "+": "plus", "%": "percent", "@": "at", "£": "pounds", "$": "dollars", "€": "euros"}
_FILLERS = ("um", "uh", "er", "erm")
# A name or a time seldom holds one of these words, so hesitating beside one splits neither.
_HESITATE_AFTER = vocabulary("need want prefer looking find leaving departing arriving called also actually maybe")
_SUBJECTS = vocabulary("i im id ill we")
_OPENING = _SUBJECTS | vocabulary("can could would you am are is it need want like also what please do does have")


def as_recognised(text: str, rng: random.Random) -> str:
    """No case or punctuation, numbers and times in words, and now and then a filler, a repeat or a restart.

    The meaning stays. Codes and numbers of over two digits keep their digits.
    """
    pieces: list[str] = []
    after_number = False
    for match in _PIECE.finditer(text.lower()):
        is_number = not (match["word"] or match["dash"])
        if is_number and after_number and match.string[match.start() - 2 : match.start()] in (", ", ". "):
            pieces.append("and")  # "20, 2 nights" is not "twenty two nights".
        pieces.append(_said(match, rng))
        after_number = is_number
    return " ".join(_with_hesitation(pieces, rng))


def _said(match: re.Match[str], rng: random.Random) -> str:
    if match["word"]:
        return _SIGNS.get(match["word"]) or re.sub("['’]", "", match["word"])
    if match["dash"]:
        return "to"
    if not match["number"]:
        hour, minute = match["hour"] or match["led_hour"], match["minute"] or match["led_minute"]
        return _time(hour, int(minute), match["half"], rng)
    number = match["number"]
    words = [in_words(int(number)) if len(number) <= 2 else number]
    if match["fraction"]:
        words += ["point", *(in_words(int(digit)) for digit in match["fraction"])]
    if match["currency"]:
        words.append(_SIGNS[match["currency"]])
    if match["hour_half"]:
        words.append(_letters(match["hour_half"], rng))
    return " ".join(words)


def _letters(half: str, rng: random.Random) -> str:
    return rng.choice((f"{half} m", f"{half}m"))


def _time(typed_hour: str, minute: int, half: str | None, rng: random.Random) -> str:
    """A time is said with its half of the day just if it was typed with one."""
    hour = int(typed_hour)
    if hour == 24 or (hour > 12 and rng.random() < 0.35):
        return f"{in_words(hour)} {_minutes(minute) or 'hundred hours'}"
    if hour > 12 or (not half and typed_hour.startswith("0")):
        half = "p" if hour > 12 else "a"
    hour = hour % 12 or 12
    said = f"{in_words(hour)} {_minutes(minute)}".strip()
    if rng.random() < 0.3 and (minute in (15, 30) or (minute == 45 and hour < 11)):
        offset = {15: "quarter past", 30: "half past", 45: "quarter to"}[minute]
        said = f"{offset} {in_words(hour + (minute == 45))}"
    if not half:
        return said if minute else f"{said} oclock"
    if hour < 12 and rng.random() < 0.3:
        return f"{said} in the {'morning' if half == 'a' else 'afternoon' if hour < 6 else 'evening'}"
    return f"{said} {_letters(half, rng)}"


def _minutes(minute: int) -> str:
    return "" if not minute else f"oh {in_words(minute)}" if minute < 10 else in_words(minute)


def _with_hesitation(pieces: list[str], rng: random.Random) -> list[str]:
    said = [rng.choice(_FILLERS)] if pieces and rng.random() < 0.25 else []
    if len(pieces) > 3 and _OPENING.issuperset(pieces[:2]) and rng.random() < 0.15:
        said += [*pieces[:2], rng.choice(_FILLERS)]
    for piece in pieces:
        said.append(piece)
        if (piece in _SUBJECTS or piece in _HESITATE_AFTER) and rng.random() < 0.08:
            said.append(piece)
        elif piece in _HESITATE_AFTER and rng.random() < 0.2:
            said.append(rng.choice(_FILLERS))
    return said
