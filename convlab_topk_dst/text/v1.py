"""The normaliser of format 1. Its checkpoints depend on these rules, so they never change.

Case, accents, apostrophes, emoji, number words and the ways to write a time all vanish here, before the
model or the search for values sees the text.
"""

from __future__ import annotations

import re
import unicodedata
from datetime import date
from functools import lru_cache
from typing import Iterator, Sequence

from .types import PUNCTUATION, TIME, Form, Mention, Utterance, Word

BEFORE_TIME = ("at", "by", "after", "before", "around", "until", "till", "than")

_MAX_CHARACTERS = 4000
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_NUMBERS = {word: value for value, word in enumerate([*_UNITS.split(), "seventeen", "eighteen", "nineteen"])}
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50}
_DIGIT = "|".join(list(_NUMBERS)[1:10])
_HALF_DAY = r"[ap]\.? ?m\b\.?|in the (?:morning|afternoon|evening)\b|at night\b|tonight\b"
_NUMBER_WORD = re.compile(
    rf"\b(?:({'|'.join(_TENS)})(?:[ -]({_DIGIT}))?|oh ({_DIGIT})|({'|'.join(_NUMBERS)}))\b(?=( (?:{_HALF_DAY}|o ?clock"
    rf"|{'|'.join(_TENS)}|fifteen|oh ))?)"
)
_CLOCK = re.compile(
    rf"(?<![\w£$€])(?<!\d[.:])(?<!tr )(?P<lead>(?:{'|'.join(BEFORE_TIME)}|for) )?"
    r"(?:(?P<part>half|(?:a )?quarter) (?P<side>past|to) )?"
    r"(?P<hour>\d\d?)(?:(?P<mark> ?[:;] ?|[.h ]|)(?P<minute>[0-5]\d)(?::00)?)?(?![.:]?\d)"
    rf"(?P<oclock> ?o ?clock|(?<=\d\d\d) ?(?:hrs|hours)|(?<=:\d\d)hrs)?(?: ?(?P<half>{_HALF_DAY}))?(?!\w)"
    r"(?! ?(?:pounds?|gbp|euros?|dollars?|minutes)\b)"
)
_CLITIC = re.compile(r" ?['’‘`] ?(?=(?:s|t|m|d|ll|re|ve)\b)| (?=n['’]t\b)|['’‘`]")
_WORD = re.compile(r"\d+[:.]\d+|[^\W_]+|[.,?]")
_REPLACEMENTS = str.maketrans({"!": ".", "&": " and ", "´": "'", "ʼ": "'"})
_VARIANTS = {"one": "1", "st": "saint", "center": "centre", "theater": "theatre"}


def read(text: str, today: date | None = None) -> Utterance:
    """This version keeps no offsets and reads no dates."""
    found = words(text)
    return Utterance([Word(word, 0, 0) for word in found], list(_numbers_and_times(found)))


def _numbers_and_times(found: Sequence[str]) -> Iterator[Mention]:
    for at, word in enumerate(found):
        time, stemmed = TIME.fullmatch(word), stem(word)
        if time:
            yield Mention(at, at, stemmed, Form.EXACT)
            if len(time[1]) == 1:
                yield Mention(at, at, f"{int(time[1]) + 12}:{time[2]}", Form.AFTERNOON)
        elif stemmed.isdecimal() and len(stemmed) <= 3:
            yield Mention(at, at, stemmed, Form.EXACT)
            hour = int(stemmed)
            if at and found[at - 1] in BEFORE_TIME and 1 <= hour <= 24:
                yield Mention(at, at, f"{hour:02d}:00", Form.BARE_HOUR)
                if hour < 10:
                    yield Mention(at, at, f"{hour + 12}:00", Form.AFTERNOON)


def words(text: str) -> list[str]:
    """Split text into lower-case words and ``. , ?``. Of a very long text, only the two ends are read.

    A time becomes one word: ``HH:MM``, or ``H:MM`` where the text leaves the half of the day open.
    """
    if len(text) > _MAX_CHARACTERS:
        text = f"{text[: _MAX_CHARACTERS // 2]} {text[-_MAX_CHARACTERS // 2 :]}"
    text = text.translate(_REPLACEMENTS)
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c) not in ("Mn", "Cf"))
    text = _CLITIC.sub("", " ".join(text.lower().split()))
    text = re.sub(r"\b(?:12 )?(noon|midday|midnight)\b", lambda m: "00:00" if m[1] == "midnight" else "12:00", text)
    text = _CLOCK.sub(_write_time, _NUMBER_WORD.sub(_write_number, text))
    result: list[str] = []
    for word in _WORD.findall(text):
        if word not in PUNCTUATION or (result and result[-1] not in PUNCTUATION):
            result.append(word)
    return result


def _write_number(match: re.Match[str]) -> str:
    tens, unit, after_oh, single, clock_follows = match.groups()
    if tens:
        return str(_TENS[tens] + _NUMBERS.get(unit, 0))
    if after_oh:
        return f"0{_NUMBERS[after_oh]}"
    # "one" is mostly a pronoun, which the encoder should still see.
    return single if single == "one" and not clock_follows else str(_NUMBERS[single])


def _write_time(match: re.Match[str]) -> str:
    hour, minute, half = int(match["hour"]), int(match["minute"] or 0), match["half"]
    if not (half or match["oclock"] or match["part"]):
        house_number = len(match["hour"]) == 1 and match["mark"] == "" and (minute % 5 or not match["lead"])
        if not match["minute"] or house_number:
            return match[0]
    if hour > 24:
        return match[0]
    if half and hour <= 12:
        hour = hour % 12 + (0 if re.match(r"a\.? ?m|in the m", half) else 12)
    if match["part"]:
        offset = 30 if match["part"] == "half" else 15
        hour, minute = divmod((hour * 60 + (offset if match["side"] == "past" else -offset)) % 1440, 60)
    settled = half or hour == 0 or match["hour"].startswith("0")
    return f"{match['lead'] or ''}{hour:0{2 if settled else 1}d}:{minute:02d} "


def stem(word: str) -> str:
    """The form in which a word is compared with values: no plural or possessive, one regional spelling."""
    if len(word) > 3 and word.endswith("s"):
        word = word[:-1]
    return word.zfill(5) if TIME.fullmatch(word) else _VARIANTS.get(word, word)


def stems(value: str) -> list[str]:
    """The stems of a value's words, without a leading "the"."""
    found = [stem(word) for word in words(value) if word not in PUNCTUATION]
    return found[1:] if found[:1] == ["the"] and len(found) > 1 else found


def long_stems(value: str) -> list[str]:
    """The stems towards which typing mistakes are corrected."""
    return [word for word in stems(value) if word.isalpha() and len(word) > 3]


@lru_cache(maxsize=65536)
def value_key(value: str) -> str:
    """What all spellings of a value share: "The King's Arms" and "kings arms" have one key."""
    return "".join(stems(value)) or value.strip().lower()


def time_key(value: str) -> str | None:
    key = value_key(value)
    return key if TIME.fullmatch(key) else None
