"""Dates that are spelt with a month, in words or in figures. ``dateutil`` reads them."""

from __future__ import annotations

import re
from calendar import isleap
from datetime import date, datetime
from functools import lru_cache
from typing import Dict, Iterator, NamedTuple

from dateutil import parser
from dateutil.relativedelta import relativedelta

from ..types import Form
from ..v2.days import NTH, SHORT_DAYS, WEEKDAYS
from ..v2.line import COUNTED, Line, either
from .amounts import ordinal

Choices = Dict[Form, date]
"""The dates that some words may mean."""

MONTHS = frozenset(name.lower() for names in parser.parserinfo.MONTHS for name in names)
WEEKDAY_NUMBERS = {name: WEEKDAYS.index(SHORT_DAYS.get(name, name)) for name in (*WEEKDAYS, *SHORT_DAYS)}
MONTH, WEEKDAY = either(MONTHS), either(WEEKDAY_NUMBERS)
DAY = rf"(?:{NTH}|\d\d?(?! {COUNTED}| [ap]m | oclock ))"
_YEAR = rf"(?:1[6-9]|20) ?\d\d|(?<!, )(?:[3-9]\d|0\d)(?! {COUNTED})"
_IN_WORDS = re.compile(
    rf" (?:(?P<weekday>{WEEKDAY})(?: ,)?(?: the)? )?"
    rf"(?:(?P<day>{DAY})(?: of)? (?P<month>{MONTH})(?!(?<=may) (?:i|we|be|have|not) )"
    rf"|(?P<month_first>{MONTH})(?: \.)?(?: the)? (?P<day_last>{DAY}))"
    rf"(?:(?: ,| of)? (?:(?P<year>{_YEAR})|(?P<which>this|next|last) year))?(?= )"
)
_IN_FIGURES = re.compile(
    rf" (?:(?P<weekday>{WEEKDAY})(?: ,)?(?: the)? )?"
    rf"(?:(?P<whole>\d{{4}}([-/.])\d\d?\3\d\d?|\d\d?([-/.])(?:\d\d?|{MONTH})\4(?:\d\d){{1,2}}"
    r"|\d\d? \d\d? (?:19|20)\d\d)"
    rf"|(?P<pair>\d\d? / \d\d?|(?:(?<=on )|(?<=the ))\d\d?\.\d\d?|[0-3]\d\.(?:0[1-9]|1[0-2]))(?! {COUNTED}))(?= )"
)
_NAMES = parser.parserinfo()
_LEAP_YEAR = datetime(2000, 1, 1)


class Dated(NamedTuple):
    first: int
    last: int
    choices: Choices
    open_day: str = ""
    """The weekday or day of the month, where the words name no week or month."""
    encloses: bool = False
    """Whether a date within these words is read too."""


def calendar_dates(line: Line, today: date | None) -> Iterator[Dated]:
    if not MONTHS.isdisjoint(line.texts):
        for match in _IN_WORDS.finditer(line.text):
            yield Dated(*line.run(*match.span()), _on_weekday(_in_words(match, today), match["weekday"]))
    for match in _IN_FIGURES.finditer(line.text):
        yield Dated(*line.run(*match.span()), _on_weekday(_in_figures(match, today), match["weekday"]))


def month_number(name: str) -> int:
    return _NAMES.month(name) or 0


def yearly(month: int, day: int, today: date) -> Choices:
    """The first such date from today, and the last one before."""
    years = range(today.year - 8, today.year + 9) if (month, day) == (2, 29) else range(today.year - 1, today.year + 2)
    dates = [date(year, month, day) for year in years if (month, day) != (2, 29) or isleap(year)]
    return around(dates, today)


def around(dates: list[date], today: date) -> Choices:
    return {
        Form.DATE: min(found for found in dates if found >= today),
        Form.PAST: max(found for found in dates if found < today),
    }


@lru_cache(maxsize=4096)
def _parse(spelling: str, day_first: bool = True) -> date | None:
    try:
        return parser.parse(spelling, default=_LEAP_YEAR, dayfirst=day_first).date()
    except (ValueError, OverflowError):
        return None


def _in_words(match: re.Match[str], today: date | None) -> Choices:
    day, month = ordinal(match["day"] or match["day_last"]), match["month"] or match["month_first"]
    year = (match["year"] or "").replace(" ", "")
    found = _parse(f"{day} {month} {year}") if 0 < day < 32 else None
    if found and year:
        return _in_century(found, today) if len(year) == 2 else {Form.DATE: found}
    if not found or not today:
        return {}
    if match["which"]:
        step = ("last", "this", "next").index(match["which"]) - 1
        return {Form.DATE: found + relativedelta(year=today.year + step)}
    return yearly(found.month, found.day, today)


def _in_figures(match: re.Match[str], today: date | None) -> Choices:
    """The day comes first unless the year does. The other order is the alternative."""
    parts = re.findall(r"\w+", match["whole"] or match["pair"])
    if len(parts[0]) == 4:
        found = _parse("-".join(parts), day_first=False) if int(parts[1]) <= 12 else None
        return {Form.DATE: found} if found else {}
    if not 0 < int(parts[0]) < 32 or (parts[1].isdecimal() and not 0 < int(parts[1]) < 32):
        return {}
    spelling = "/".join(parts if match["whole"] else [*parts, str(_LEAP_YEAR.year)])
    usual, other = _parse(spelling), _parse(spelling, day_first=False)
    if not usual or not other:
        return {}
    if match["whole"]:
        choices, others = (_in_century(d, today) if len(parts[2]) == 2 else {Form.DATE: d} for d in (usual, other))
    elif today:
        choices, others = yearly(usual.month, usual.day, today), yearly(other.month, other.day, today)
    else:
        return {}
    return {**choices, Form.ALTERNATIVE: others[Form.DATE]}


def _in_century(found: date, today: date | None) -> Choices:
    """A year of two digits is at most ten years ahead."""
    if not today:
        return {Form.DATE: found}
    latest = today.year + 10
    return {Form.DATE: found + relativedelta(year=latest - (latest - found.year) % 100)}


def _on_weekday(choices: Choices, weekday: str | None) -> Choices:
    """A weekday settles which date is meant, unless it fits none."""
    fitting = [found for found in choices.values() if found.weekday() == WEEKDAY_NUMBERS.get(weekday or "")]
    return {Form.DATE: fitting[0]} if fitting else choices
