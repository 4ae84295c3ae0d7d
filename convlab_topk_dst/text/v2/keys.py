"""Keys: what all spellings of one value share, and no other value has."""

from __future__ import annotations

from functools import lru_cache

from ..types import PUNCTUATION, TIME, Form
from .numbers import in_digits
from .reading import read
from .tokens import split

_VARIANTS = {"one": "1", "st": "saint", "center": "centre", "theater": "theatre"}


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
def time_key(value: str) -> str | None:
    """``HH:MM`` for the label of a slot that holds times, if it names one time. An open one is taken as it stands."""
    # After "at", figures that could be something else are a time.
    readings = [own for own in read(f"at {value}").readings if ":" in own.key and own.form != Form.AFTERNOON]
    return readings[0].key if len(readings) == 1 else None
