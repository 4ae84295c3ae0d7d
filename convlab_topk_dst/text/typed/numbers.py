"""The numbers that a slot may take from some amounts: each as it stands, in other units, and run together."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Iterator

from ..types import Form, Mention
from ..v2.days import NTH
from ..v2.line import Line
from .amounts import Amount, ordinal
from .keys import number_key

_CONVERSIONS = {
    "minute": [(1, 60, Form.ALTERNATIVE)],
    "hour": [(60, 1, Form.SUM)],
    "day": [(1, 7, Form.ALTERNATIVE)],
    "week": [(7, 1, Form.SUM)],
    "fortnight": [(14, 1, Form.SUM), (2, 1, Form.ALTERNATIVE)],
    "month": [(1, 12, Form.ALTERNATIVE), (30, 1, Form.SUM)],
    "year": [(12, 1, Form.SUM)],
    "decade": [(10, 1, Form.SUM)],
    "metre": [(100, 1, Form.SUM), (1000, 1, Form.ALTERNATIVE)],
    "foot": [(12, 1, Form.SUM)],
    "kilogram": [(1000, 1, Form.SUM)],
    "tonne": [(1000, 1, Form.SUM)],
    "stone": [(14, 1, Form.SUM)],
}
"""By unit: a multiplier and a divisor that give another unit, and the form of that reading."""
_SUFFIXES = {"m": 10**6, "l": 10**5}
"""These are more often metres and litres."""
_ORDINAL = re.compile(rf" {NTH}(?= )")
_THOUSANDS_BY_POINTS = re.compile(r" [1-9]\d{0,2}(?:\.\d{3})+(?= )")
_SPOKEN = re.compile(
    r" (?P<digits>(?:\d|one)(?: (?:\d|0\d|one|oh))+)(?: point (?P<decimals>\d+|one))?(?= )"
    r"| (?P<high>[1-9]\d?|one) (?P<low>\d\d)(?= )"
    r"| (?P<round>\d+00)(?: and)? (?P<rest>\d\d?)(?= )"
    r"| (?P<pounds>\d{1,9}|one) (?:pounds?|quid|dollars?|bucks|euros?)(?: and)? (?P<pence>\d\d)(?= )"
)
_RANGE_JOINS = ("and", "to", "or", "-")


def number_readings(line: Line, amounts: list[Amount]) -> Iterator[Mention]:
    for amount in amounts:
        if amount.duration == amount.value:
            yield Mention(amount.first, amount.last, number_key(amount.value), amount.form)
        elif _is_short(amount.duration):
            yield Mention(amount.first, amount.unit_last, number_key(amount.duration), Form.EXACT)
        if amount.unit:
            yield from _conversions(amount)
        if line.at(amount.first) in ("minus", "negative"):
            yield Mention(amount.first + 1, amount.last, number_key(-amount.value), amount.form)
        scale = _SUFFIXES.get(line.at(amount.last + 1))
        if scale:
            yield Mention(amount.first, amount.last + 1, number_key(amount.value * scale), Form.SUM)
    for match in _ORDINAL.finditer(line.text):
        yield Mention(*line.run(*match.span()), str(ordinal(match[0])), Form.PART)
    for match in _THOUSANDS_BY_POINTS.finditer(line.text):
        yield Mention(*line.run(*match.span()), match[0].strip().replace(".", ""), Form.ALTERNATIVE)
    if len(amounts) > 1:
        yield from _spoken_numbers(line)
        for amount, following in zip(amounts, amounts[1:]):
            yield from _with_neighbour(line, amount, following)


def _conversions(amount: Amount) -> Iterator[Mention]:
    for multiplier, divisor, form in _CONVERSIONS[amount.unit]:
        converted = round(amount.duration * multiplier / divisor, 6)
        if converted and _is_short(converted):
            yield Mention(amount.first, amount.unit_last, number_key(converted), form)


def _is_short(number: Decimal) -> bool:
    """Whether it has two decimals at most, as a third of an hour has not."""
    return number * 100 == int(number * 100)


def _spoken_numbers(line: Line) -> Iterator[Mention]:
    """As in "eight eight one five", "nineteen eighty", "twelve hundred and fifty" and "seven pounds fifty"."""
    for match in _SPOKEN.finditer(line.text):
        first, last = line.run(*match.span())
        parts = {name: _as_digits(words or "") for name, words in match.groupdict().items()}
        if parts["digits"]:
            number = Decimal(f"{parts['digits']}.{parts['decimals']}")
        elif parts["round"]:
            number = Decimal(parts["round"]) + Decimal(parts["rest"])
        elif parts["pounds"]:
            number = Decimal(f"{parts['pounds']}.{parts['pence']}")
        else:
            number = Decimal(parts["high"] + parts["low"])
            yield Mention(first, last, number_key(number / 100), Form.ALTERNATIVE)
        yield Mention(first, last, number_key(number), Form.SUM)


def _as_digits(words: str) -> str:
    return words.replace("one", "1").replace("oh", "0").replace(" ", "")


def _with_neighbour(line: Line, amount: Amount, following: Amount) -> Iterator[Mention]:
    """As in "thirty to forty thousand", "one million two hundred thousand" and "five foot ten"."""
    between = line.texts[amount.unit_last + 1 : following.first]
    if len(between) == 1 and between[0] in _RANGE_JOINS:
        for scale in (1000, 10**6):
            is_round = following.value % (scale // 10) == 0
            if is_round and amount.value * scale < following.value < amount.value * scale * 10:
                yield Mention(amount.first, amount.last, number_key(amount.value * scale), Form.SUM)
    if between in ([], ["and"]) and following.form == Form.EXACT:
        if amount.unit in ("foot", "stone"):
            total = amount.value * _CONVERSIONS[amount.unit][0][0] + following.value
            yield Mention(amount.first, following.last, number_key(total), Form.SUM)
        elif amount.last > amount.first and amount.value >= 1000 and amount.value > following.value:
            yield Mention(amount.first, following.last, number_key(amount.value + following.value), Form.SUM)
