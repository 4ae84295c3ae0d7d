"""Amounts of any size, and durations in each unit that a slot may count in."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Iterator, NamedTuple

from ..types import PUNCTUATION, Form, Mention
from ..v2.days import NTH, ORDINALS
from ..v2.line import Line, either, vocabulary
from .keys import number_key

_SCALES = {
    "dozen": 12,
    "hundred": 100,
    **dict.fromkeys(("k", "grand", "thousand"), 1000),
    **dict.fromkeys(("million", "mil", "mill"), 10**6),
    **dict.fromkeys(("billion", "bn"), 10**9),
}
_NAMED = {
    **dict.fromkeys(("one", "once", "a single", "single"), "1"),
    **dict.fromkeys(("a couple of", "a couple", "couple of", "couple", "a pair of", "a pair", "twice", "both"), "2"),
    **dict.fromkeys(("half a", "half an", "half of a", "half of an", "a half", "half"), "0.5"),
    **dict.fromkeys(("a quarter of a", "a quarter of an", "quarter of a", "quarter of an", "a quarter"), "0.25"),
    **dict.fromkeys(("3 quarters of a", "3 quarters of an", "3 quarters"), "0.75"),
    **{"a fiver": "5", "a tenner": "10", "a bakers dozen": "13"},
}
_IMPLIED = {**dict.fromkeys(("a", "an", "another"), "1"), **dict.fromkeys(("no", "none", "nothing", "nil"), "0")}
_FRACTIONS = {"a half": "0.5", "half": "0.5", "1 / 2": "0.5", "a quarter": "0.25", "3 quarters": "0.75"}
_UNITS = {
    **dict.fromkeys(("minute", "minutes", "min", "mins"), "minute"),
    **dict.fromkeys(("hour", "hours", "hr", "hrs", "h"), "hour"),
    **dict.fromkeys(("day", "days", "night", "nights"), "day"),
    **dict.fromkeys(("week", "weeks", "wk", "wks"), "week"),
    **dict.fromkeys(("fortnight", "fortnights"), "fortnight"),
    **dict.fromkeys(("month", "months", "mths"), "month"),
    **dict.fromkeys(("year", "years", "yr", "yrs"), "year"),
    **dict.fromkeys(("decade", "decades"), "decade"),
}
_CONVERSIONS = {
    "minute": [(1, 60, Form.ALTERNATIVE)],
    "hour": [(60, 1, Form.SUM)],
    "day": [(1, 7, Form.ALTERNATIVE)],
    "week": [(7, 1, Form.SUM)],
    "fortnight": [(14, 1, Form.SUM), (2, 1, Form.ALTERNATIVE)],
    "month": [(1, 12, Form.ALTERNATIVE), (30, 1, Form.SUM)],
    "year": [(12, 1, Form.SUM)],
    "decade": [(10, 1, Form.SUM)],
}
"""By unit: a multiplier and a divisor that give another unit, and the form of that reading."""
_NOT_COUNTED = vocabulary("bit lot few little while problem worries thanks thank idea i its im we that sorry") | {
    "",
    *PUNCTUATION,
}
_FRACTION = either(_FRACTIONS)
_AMOUNT = re.compile(
    r" (?:(?P<minus>minus|negative) )?"
    r"(?:(?P<named>" + "|".join(sorted(_NAMED, key=len, reverse=True)) + ")"
    rf"|(?P<digits>[-+]?\d{{1,15}}(?:\.\d{{1,9}})?)|(?P<implied>{either(_IMPLIED)})|(?=(?:{either(_SCALES)}) ))"
    r"(?: point(?P<decimals>(?: (?:\d+|one|oh)){1,4}))?"
    rf"(?:(?: and| (?=1 /)) ?(?P<fraction>{_FRACTION}))?"
    rf"(?: ?(?P<scale>{either(_SCALES)})(?: and a (?P<scale_half>half))?)?(?<! )(?= )"
)
_UNIT = re.compile(
    rf"(?: (?:more|extra|further|whole|full|good|additional|fewer|less|working))? (?P<unit>{either(_UNITS)})"
    rf"(?: and (?P<fraction>{_FRACTION})|(?<=[rsh])(?: and)? (?P<minutes>[0-5]?\d) (?:minutes|mins?)"
    r"|(?:(?<=hour)|(?<=hours)|(?<= h)) (?P<bare_minutes>[1-5][05]))?(?= )"
)
_ORDINAL = re.compile(rf" {NTH}(?= )")
_SPOKEN = re.compile(r" (?P<high>[1-9]\d?|one) (?P<low>\d\d)(?= )| (?P<round>\d+00)(?: and)? (?P<rest>\d\d?)(?= )")


class Amount(NamedTuple):
    first: int
    last: int
    value: Decimal
    form: Form
    unit: str
    """The unit of time that follows, or ``""``."""
    unit_last: int
    duration: Decimal
    """In that unit, with what follows it: 1.5 for "an hour and a half"."""


def find_amounts(line: Line) -> list[Amount]:
    amounts: list[Amount] = []
    for match in _AMOUNT.finditer(line.text):
        first, last = line.run(*match.span())
        if match["implied"] and amounts and first <= amounts[-1].unit_last:
            continue
        value = _value(match)
        form = Form.IMPLIED if match["implied"] and first == last else Form.EXACT
        unit = _UNIT.match(line.text, match.end())
        if unit:
            unit_last = line.run(*unit.span())[1]
            amounts.append(Amount(first, last, value, form, _UNITS[unit["unit"]], unit_last, value + _remainder(unit)))
        elif form == Form.EXACT or value == 0 or line.at(last + 1) not in _NOT_COUNTED:
            amounts.append(Amount(first, last, value, form, "", last, value))
    return amounts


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
        if line.at(amount.last + 1) == "m":
            yield Mention(amount.first, amount.last + 1, number_key(amount.value * 10**6), Form.SUM)
    for match in _ORDINAL.finditer(line.text):
        yield Mention(*line.run(*match.span()), str(ordinal(match[0])), Form.PART)
    if len(amounts) > 1:
        yield from _spoken_numbers(line)


def ordinal(words: str) -> int:
    """The number in "21", "21st" or "20 first"."""
    parts = words.replace("one", "1").split()
    return sum(ORDINALS.get(part) or int(part.rstrip("stndrh")) for part in parts)


def _value(match: re.Match[str]) -> Decimal:
    whole = match["digits"] or _NAMED.get(match["named"]) or _IMPLIED.get(match["implied"], "1")
    if match["decimals"] and "." not in whole:
        whole += "." + match["decimals"].replace("one", "1").replace("oh", "0").replace(" ", "")
    value = Decimal(whole) + Decimal(_FRACTIONS.get(match["fraction"] or match["scale_half"], 0))
    value *= _SCALES.get(match["scale"], 1)
    return -value if match["minus"] else value


def _remainder(unit: re.Match[str]) -> Decimal:
    minutes = unit["minutes"] or unit["bare_minutes"]
    if minutes and _UNITS[unit["unit"]] == "hour":
        return Decimal(minutes) / 60
    return Decimal(_FRACTIONS.get(unit["fraction"], 0))


def _conversions(amount: Amount) -> Iterator[Mention]:
    for multiplier, divisor, form in _CONVERSIONS[amount.unit]:
        converted = round(amount.duration * multiplier / divisor, 6)
        if converted and _is_short(converted):
            yield Mention(amount.first, amount.unit_last, number_key(converted), form)


def _is_short(number: Decimal) -> bool:
    """Whether it has two decimals at most, as a third of an hour has not."""
    return number == round(number, 2)


def _spoken_numbers(line: Line) -> Iterator[Mention]:
    """As in "nineteen eighty", "four fifty" and "twelve hundred and fifty"."""
    for match in _SPOKEN.finditer(line.text):
        first, last = line.run(*match.span())
        if match["round"]:
            yield Mention(first, last, str(int(match["round"]) + int(match["rest"])), Form.SUM)
        else:
            hundreds = Decimal(match["high"].replace("one", "1") + match["low"])
            yield Mention(first, last, number_key(hundreds), Form.SUM)
            yield Mention(first, last, number_key(hundreds / 100), Form.ALTERNATIVE)
