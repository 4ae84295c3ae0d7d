"""Find the amounts in a line: numbers of any size and spelling, each with the unit that follows it."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import NamedTuple

from ..types import PUNCTUATION, Form
from ..v2.days import ORDINALS
from ..v2.line import Line, either, vocabulary

_SCALES = {
    "dozen": 12,
    "hundred": 100,
    **dict.fromkeys(("k", "grand", "thousand"), 1000),
    **dict.fromkeys(("lakh", "lakhs"), 10**5),
    **dict.fromkeys(("crore", "crores"), 10**7),
    **dict.fromkeys(("million", "mil", "mill"), 10**6),
    **dict.fromkeys(("billion", "bn"), 10**9),
}
_NAMED = {
    **dict.fromkeys(("one", "once", "a single", "single"), "1"),
    **dict.fromkeys(("a couple of", "a couple", "couple of", "couple", "a pair of", "a pair", "twice", "both"), "2"),
    **dict.fromkeys(("pair", "twin", "twins"), "2"),
    **dict.fromkeys(("half a", "half an", "half of a", "half of an", "a half", "half"), "0.5"),
    **dict.fromkeys(("a quarter of a", "a quarter of an", "quarter of a", "quarter of an", "a quarter"), "0.25"),
    **dict.fromkeys(("3 quarters of a", "3 quarters of an", "3 quarters"), "0.75"),
    **{"a fiver": "5", "a tenner": "10", "a bakers dozen": "13", "hour and a half": "1.5"},
}
_IMPLIED = {
    **dict.fromkeys(("a", "an", "another"), "1"),
    **dict.fromkeys(("no", "none", "nothing", "nil", "nobody", "free", "neither"), "0"),
}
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
    **dict.fromkeys(("metre", "metres", "meter", "meters"), "metre"),
    **dict.fromkeys(("foot", "feet", "ft"), "foot"),
    **dict.fromkeys(("kilo", "kilos", "kg"), "kilogram"),
    **dict.fromkeys(("tonne", "tonnes", "ton", "tons"), "tonne"),
    "stone": "stone",
}
_NOT_COUNTED = vocabulary(
    "bit lot few little while look problem worries rush thanks thank idea i its im we that thats sorry wait no not the "
    "a an just it make"
)
_FRACTION = either(_FRACTIONS)
_AMOUNT = re.compile(
    r" (?:(?P<minus>minus|negative) )?"
    r"(?:(?P<named>" + "|".join(sorted(_NAMED, key=len, reverse=True)) + ")"
    rf"|(?P<digits>[-+]?\d{{1,15}}(?:\.\d{{1,9}})?)|(?P<implied>{either(_IMPLIED)})"
    r"|(?=(?:dozen|hundred|thousand|million) ))"
    r"(?: (?:point|decimal)(?P<decimals>(?: (?:\d+|one|oh)){1,4}))?"
    rf"(?:(?: and| (?=1 /)) ?(?P<fraction>{_FRACTION}))?"
    rf"(?: ?(?P<scale>{either(_SCALES)})(?: and a (?P<scale_half>half))?)?(?<! )(?= )"
)
_UNIT = re.compile(
    rf"(?: (?:more|extra|further|whole|full|good|additional|fewer|less|working))? (?P<unit>{either(_UNITS)})"
    rf"(?: and (?P<fraction>{_FRACTION})|(?<=[rsh])(?: and)? (?P<minutes>[0-5]?\d) (?:minutes|mins?)"
    r"|(?:(?<=hour)|(?<=hours)|(?<= h)) (?P<bare_minutes>[1-5][05]))?(?= )"
)


class Amount(NamedTuple):
    first: int
    last: int
    value: Decimal
    form: Form
    unit: str
    """The unit that follows, or ``""``."""
    unit_last: int
    duration: Decimal
    """In that unit, with what follows it: 1.5 for "an hour and a half"."""


def find_amounts(line: Line) -> list[Amount]:
    amounts: list[Amount] = []
    for match in _AMOUNT.finditer(line.text):
        first, last = line.run(*match.span())
        if not match["digits"] and amounts and first <= amounts[-1].unit_last:
            continue
        value = _value(match)
        form = Form.IMPLIED if match["implied"] and first == last else Form.EXACT
        unit = _UNIT.match(line.text, match.end())
        if match["named"] == "hour and a half":
            amounts.append(Amount(first, last, value, form, "hour", last, value))
        elif unit:
            unit_last = line.run(*unit.span())[1]
            amounts.append(Amount(first, last, value, form, _UNITS[unit["unit"]], unit_last, value + _remainder(unit)))
        elif form == Form.EXACT or _counts_something(line.at(first), line.at(last + 1)):
            amounts.append(Amount(first, last, value, form, "", last, value))
    return amounts


def ordinal(words: str) -> int:
    """The number in "21", "21st" or "20 first"."""
    parts = words.replace("one", "1").split()
    return sum(ORDINALS.get(part) or int(part.rstrip("stndrh")) for part in parts)


def _counts_something(word: str, following: str) -> bool:
    if following in ("", *PUNCTUATION):
        return word not in ("a", "an")
    return following not in _NOT_COUNTED or word in ("none", "nothing")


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
