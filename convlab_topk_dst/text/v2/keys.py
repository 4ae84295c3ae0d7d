"""Keys: what all spellings of one value share, and no other value has."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from ..types import PUNCTUATION, TIME, Form
from .numbers import in_digits
from .reading import read
from .tokens import split

_VARIANTS = {"one": "1", "st": "saint", "center": "centre", "theater": "theatre"}
_SHORTEST_PHONE_NUMBER = 7


class NumberGaps(NamedTuple):
    """A value's digits, and the positions among them where one number ends and the next starts."""

    digits: str
    all: frozenset[int]
    marked: frozenset[int]
    """Those with more than a space: a comma, a dash or a slash."""


def stem(word: str) -> str:
    """The form in which a word is compared with values: no plural or possessive, one regional spelling."""
    if not word.isalpha():
        return word.zfill(5) if TIME.fullmatch(word) else word
    if len(word) > 3 and word.endswith("s"):
        word = word[:-1]
    return _VARIANTS.get(word, word)


def stems(value: str) -> list[str]:
    """The stems of a value's words, without a leading "the"."""
    found = [stem(word.text) for word in in_digits(split(value)) if word.text not in PUNCTUATION]
    return found[1:] if found[:1] == ["the"] and len(found) > 1 else found


def long_stems(value: str) -> list[str]:
    """The stems towards which typing mistakes are corrected."""
    return [word for word in stems(value) if word.isalpha() and len(word) > 3]


@lru_cache(maxsize=65536)
def value_key(value: str) -> str:
    """One key for "The King's Arms" and "kings arms", and two for "C++" and "C#". No time rule is applied."""
    found = stems(value)
    # Run together, "1/2" and "1-2" would both be 12.
    if not found or (len(found) > 1 and all(word.isdecimal() and len(word) <= 2 for word in found)):
        return " ".join(value.lower().split())
    return "".join(found)


@lru_cache(maxsize=65536)
def exact_key(value: str) -> str:
    """Like ``value_key``, but "Anchor" and "Anchors" have two."""
    words = [word.text for word in in_digits(split(value)) if word.text not in PUNCTUATION]
    return "".join(_VARIANTS.get(word, word) for word in words[words[:1] == ["the"] :])


@lru_cache(maxsize=65536)
def number_gaps(value: str) -> NumberGaps:
    """A phone number has none, since people group its digits as they like."""
    words = [word for word in in_digits(split(value)) if word.text not in PUNCTUATION]
    digits, gaps, marked = "", set(), set()
    for before, word in zip([None, *words], words):
        if before and stem(before.text)[-1].isdecimal() and stem(word.text)[0].isdecimal():
            gaps.add(len(digits))
            if value[before.end : word.start].strip():
                marked.add(len(digits))
        digits += re.sub(r"\D", "", stem(word.text))
    if len(digits) >= _SHORTEST_PHONE_NUMBER and not re.search("[a-z]", exact_key(value)):
        return NumberGaps(digits, frozenset(), frozenset())
    return NumberGaps(digits, frozenset(gaps), frozenset(marked))


def same_numbers(one: str, other: str) -> bool:
    """False if two spellings cut the same digits into other numbers. "Two two" may be 22, but "2, 2" may not."""
    first, second = number_gaps(one), number_gaps(other)
    if first.digits != second.digits:
        return True
    nested = first.all <= second.all or second.all <= first.all
    return nested and first.marked <= second.all and second.marked <= first.all


@lru_cache(maxsize=65536)
def time_key(value: str) -> str | None:
    """``HH:MM`` for the label of a slot that holds times, if it names one time. An open one is taken as it stands."""
    # After "at", figures that could be something else are a time.
    readings = [time for time in read(f"at {value}").readings if ":" in time.key and time.form != Form.AFTERNOON]
    return readings[0].key if len(readings) == 1 else None
