"""Write number words as digits."""

from __future__ import annotations

import re

from ..types import Word
from .line import COUNTED, Line

_NAMES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS_NAMES = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {name: value for value, name in enumerate(_NAMES.split())}
_TENS = {"fourty": 40, **{name: 10 * value for value, name in enumerate(_TENS_NAMES.split(), 2)}}
_VALUES = {**_SMALL, **_TENS}
_DIGITS = {name: value for name, value in _SMALL.items() if 0 < value < 10}
_ROUGHLY = {f"{name}ish": str(value) for name, value in _SMALL.items()}
_NOUGHT = ("oh", "o", "zero")
_SCALES = {"hundred": 100, "thousand": 1000}
_STARTS = frozenset([*_VALUES, *_ROUGHLY, *_SCALES])
_COUNTED = re.compile(f" {COUNTED}")


def in_digits(words: list[Word]) -> list[Word]:
    """Each number becomes one word. "one" alone stays: it is mostly a pronoun, which the encoder should still see."""
    if _STARTS.isdisjoint([word[0] for word in words]):
        return words
    line = Line(words)
    written: list[Word] = []
    at = 0
    while at < len(words):
        word = words[at]
        digits, after = word.text, at + 1
        if digits in _ROUGHLY:
            written.append(Word(_ROUGHLY[digits], word.start, max(word.end - 3, word.start + 1)))
            written.append(Word("ish", max(word.end - 3, word.start), word.end))
            at = after
            continue
        if digits in _NOUGHT and _is_leading_zero(line, at):
            hundred = line.at(at + 2) == "hundred"
            digits, after = f"0{_DIGITS[line.at(at + 1)]}{'00' * hundred}", at + 2 + hundred
        elif digits in _VALUES or (digits == "a" and line.at(after) in _SCALES):
            value, after = _number(line, at)
            digits = digits if digits == "one" and after == at + 1 else str(value)
        written.append(word if digits == word.text else Word(digits, word.start, words[after - 1].end))
        at = after
    return written


def _is_number(word: str) -> bool:
    return word in _VALUES or word.isdecimal()


def _is_leading_zero(line: Line, at: int) -> bool:
    """As in "seven oh five" and "oh nine thirty", but not in "oh, five people" or digits that are read out."""
    if line.at(at + 1) not in _DIGITS:
        return False
    following = line.at(at + 2)
    if not _is_number(line.at(at - 1)):
        return following in ("hundred", "oh") or 10 <= _VALUES.get(following, 0) < 60
    if line.at(at) == "zero":
        return not _is_number(line.at(at - 2)) and not _is_number(following)
    return not _COUNTED.match(line.text, line.space_before(at + 2))


def _number(line: Line, at: int, scale: int = 1000) -> tuple[int, int]:
    """The number that starts at a word, using no scale word above ``scale``, and the position after it."""
    if scale == 10:
        return _below_hundred(line, at)
    value, after = _number(line, at, scale // 10)
    if _SCALES.get(line.at(after)) != scale:
        return value, after
    rest = after + 1 + (line.at(after + 1) == "and")
    # "nineteen hundred" is a time, and what follows it is another number.
    if line.at(rest) not in _VALUES or (scale == 100 and value > 9):
        return value * scale, after + 1
    more, after = _number(line, rest, scale // 10)
    return value * scale + more, after


def _below_hundred(line: Line, at: int) -> tuple[int, int]:
    word, unit = line.at(at), _DIGITS.get(line.at(at + 1))
    if word not in _TENS or not unit:
        return _VALUES.get(word, 1), at + 1
    # "seven thirty two people" is a time and a count.
    if line.at(at - 1) in _VALUES and _COUNTED.match(line.text, line.space_before(at + 2)):
        return _TENS[word], at + 1
    return _TENS[word] + unit, at + 2


def in_words(number: int) -> str:
    """A number below 100, as it is said."""
    names = _NAMES.split()
    if number < 20:
        return names[number]
    tens = _TENS_NAMES.split()[number // 10 - 2]
    return f"{tens} {names[number % 10]}" if number % 10 else tens
