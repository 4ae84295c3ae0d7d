"""Dates that are counted from today: "tomorrow", "next Friday", "in two weeks", "the 5th", "Christmas Day"."""

from __future__ import annotations

import re
from datetime import date, timedelta
from typing import Iterator

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta, weekdays

from ..types import Form
from ..v2.days import NTH, ORDINALS, WEEKDAYS
from ..v2.line import COUNTED, Line, either, vocabulary
from .amounts import Amount, ordinal
from .keys import day_of_month, next_weekday
from .spelt_dates import MONTH, WEEKDAY, WEEKDAY_NUMBERS, Choices, Dated, around, month_number, yearly

TOMORROW = ("tomorrow", "tommorow", "tomorow", "tommorrow", "tmrw", "tmr", "tmw", "tomoz", "tomoro", "2moro", "2morrow")
_NEAR_DAYS = {
    **dict.fromkeys(("today", "todays", "tonight", "tonights", "tonite", "this morning", "this afternoon"), 0),
    **dict.fromkeys(
        ("this evening", "this lunchtime", "this arvo", "2nite", "right now", "straight away", "right away"), 0
    ),
    **dict.fromkeys((*TOMORROW, "tomorrows"), 1),
    **{f"day after {name}": 2 for name in TOMORROW},
    **dict.fromkeys(("yesterday", "yesterdays", "yday", "last night", "last nights"), -1),
    **dict.fromkeys(("day before yesterday", "night before last"), -2),
}
_HOLIDAYS = {
    **dict.fromkeys(("christmas day", "xmas day", "christmas", "xmas"), (12, 25)),
    **dict.fromkeys(("christmas eve", "xmas eve"), (12, 24)),
    **dict.fromkeys(("new years eve", "nye", "hogmanay"), (12, 31)),
    **dict.fromkeys(("new years day", "new year"), (1, 1)),
    **dict.fromkeys(("valentines day", "valentines"), (2, 14)),
    **dict.fromkeys(("st patricks day", "paddys day"), (3, 17)),
    **{"boxing day": (12, 26), "halloween": (10, 31), "bonfire night": (11, 5), "april fools day": (4, 1)},
}
_FROM_EASTER = {"good friday": -2, "easter saturday": -1, "easter sunday": 0, "easter monday": 1, "easter": 0}
_WEEKS = {"last": -1, "this": 0, "next": 1, "after next": 2}
_PLACES = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4, "last": -1}


def _longest_first(phrases: dict) -> str:
    return "|".join(sorted(phrases, key=len, reverse=True))


_NEAR = _longest_first(_NEAR_DAYS)
_WHICH_MONTH = rf"(?:(?P<which>this|next|last|the) month|(?P<month>{MONTH}))"
_NAMED_DAY = re.compile(
    rf" (?:(?P<near>{_NEAR})(?P<near_week> week)?|(?P<holiday>{_longest_first({**_HOLIDAYS, **_FROM_EASTER})}))(?= )"
)
_IN_MONTH = re.compile(
    rf" (?:(?P<place>{either(_PLACES)}) (?P<weekday>{WEEKDAY})|(?P<end>end|last day)|start|beginning|first day"
    rf"|(?P<nth>{NTH}))(?: of| in)? {_WHICH_MONTH}(?= )"
)
_NTH_DAY = re.compile(
    rf" (?:(?P<weekday>{WEEKDAY})(?: ,)?(?: the)? )?(?P<nth>\d\d?(?:st|nd|rd|th)|[23]0 {either(ORDINALS)}"
    rf"|(?:(?<=the )|(?<=day )|(?<=on )|(?<=^ ))(?:{NTH}|(?<!^ )\d\d?(?! {COUNTED}| [ap]m | oclock )))"
    r"(?= (?!(?:one|floor|time|birthday|anniversary|class|option|attempt|year) ))"
)
_AFTER_DAY = re.compile(r" (?:$|(?:[.,?]|at|to|for|until|till|and|or|please|then|instead|if|from|around) )")
_WEEKDAY = re.compile(
    r" (?:(?P<week_before>(?:this|next|last) week|week after next)(?: ,)?(?: on)?(?: the)? "
    r"|(?P<which>this coming|this past|this|next|last|coming) )?"
    rf"(?P<weekday>{WEEKDAY}|weekend)s?"
    r"(?:(?: (?:morning|afternoon|evening|night))?(?: ,| of| in)?(?: the)? "
    r"(?P<week_after>(?:this|next|last) week|(?:week )?after next)"
    r"| (?P<later>week|fortnight)| (?P<gone>just gone))?(?= )"
)
_BASE = re.compile(
    rf"(?: (?:on|from|after|ago))?(?: (?:this|next|last))? (?:(?P<near>{_NEAR}|now)|(?P<day>{WEEKDAY}))(?= )"
)
_NAMING_WORDS = vocabulary(" ".join([*_NEAR_DAYS, *_HOLIDAYS, *_FROM_EASTER]))
_WEEKDAY_WORDS = frozenset([*WEEKDAY_NUMBERS, *(f"{name}s" for name in WEEKDAY_NUMBERS), "weekend"])


def relative_dates(line: Line, amounts: list[Amount], today: date) -> Iterator[Dated]:
    """Those with more words come first."""
    for amount in amounts:
        if amount.unit in ("day", "week", "fortnight", "month", "year") and 0 < amount.duration < 1000:
            yield from _counted(line, amount, today)
    if not _NAMING_WORDS.isdisjoint(line.texts):
        for match in _NAMED_DAY.finditer(line.text):
            yield Dated(*line.run(*match.span()), _named_day(match, today))
    for match in _IN_MONTH.finditer(line.text):
        yield Dated(*line.run(*match.span()), _in_month(match, today))
    for match in _NTH_DAY.finditer(line.text):
        if match["nth"] in ("first", "second", "third") and not _AFTER_DAY.match(line.text, match.end()):
            continue
        day = ordinal(match["nth"])
        choices = _nth_day(day, match["weekday"], today) if 0 < day < 32 else {}
        # "Sunday 11" is more often an hour, so the weekday is read too.
        may_be_hour = bool(match["weekday"]) and match["nth"].isdecimal()
        if choices and (not may_be_hour or choices[Form.DATE].weekday() == WEEKDAY_NUMBERS[match["weekday"]]):
            open_day = "" if match["weekday"] else str(day)
            yield Dated(*line.run(*match.span()), choices, open_day, encloses=may_be_hour)
    if not _WEEKDAY_WORDS.isdisjoint(line.texts):
        for match in _WEEKDAY.finditer(line.text):
            is_open = match[0].strip() == match["weekday"] != "weekend"
            open_day = WEEKDAYS[WEEKDAY_NUMBERS[match["weekday"]]] if is_open else ""
            yield Dated(*line.run(*match.span()), _weekday(match, today), open_day)


def _counted(line: Line, amount: Amount, today: date) -> Iterator[Dated]:
    """As in "in 3 days", "3 days ago" and "a week on Friday"."""
    count = float(amount.duration)
    if amount.unit in ("month", "year"):
        step = relativedelta(months=int(count * (12 if amount.unit == "year" else 1)))
    else:
        step = relativedelta(days=int(count * {"day": 1, "week": 7, "fortnight": 14}[amount.unit]))
    after = line.at(amount.unit_last + 1)
    base = _BASE.match(line.text, line.space_before(amount.unit_last + 1))
    is_ahead = line.at(amount.first - 1) in ("in", "within") or after in ("time", "away")
    if base and (amount.unit != "day" or after in ("from", "after")):
        last = line.run(*base.span())[1]
        if base["day"]:
            start = next_weekday(today, WEEKDAY_NUMBERS[base["day"]])
            start -= timedelta(weeks=after == "ago" or " last " in base[0])
        else:
            start = today + timedelta(days=_NEAR_DAYS.get(base["near"], 0))
        # "A week from Friday" may also be a stay that starts on Friday, so the day keeps its own reading.
        yield Dated(amount.first, last, {Form.DATE: start - step if after == "ago" else start + step}, encloses=True)
    elif after in ("ago", "back"):
        yield Dated(amount.first, amount.unit_last + 1, {Form.DATE: today - step})
    elif is_ahead:
        yield Dated(amount.first, amount.unit_last, {Form.DATE: today + step})


def _named_day(match: re.Match[str], today: date) -> Choices:
    if match["near"]:
        return {Form.DATE: today + timedelta(days=_NEAR_DAYS[match["near"]], weeks=bool(match["near_week"]))}
    if match["holiday"] in _HOLIDAYS:
        return yearly(*_HOLIDAYS[match["holiday"]], today)
    offset = timedelta(days=_FROM_EASTER[match["holiday"]])
    return around([easter(today.year + step) + offset for step in (-1, 0, 1)], today)


def _in_month(match: re.Match[str], today: date) -> Choices:
    """As in "the 5th of next month", "the end of May" and "the first Monday in April"."""
    if match["weekday"]:
        place = _PLACES[match["place"]]
        weekday = weekdays[WEEKDAY_NUMBERS[match["weekday"]]](place)
        within = relativedelta(day=1 if place > 0 else 31, weekday=weekday)
    else:
        within = relativedelta(day=ordinal(match["nth"]) if match["nth"] else 31 if match["end"] else 1)
    if match["month"]:
        starts = [date(today.year + step, month_number(match["month"]), 1) for step in (-1, 0, 1)]
    elif match["which"] == "the":
        starts = [today + relativedelta(months=step) for step in (-1, 0, 1)]
    else:
        starts = [today + relativedelta(months=_WEEKS[match["which"]])]
    dates = [start + within for start in starts]
    if match["nth"] and any(found.day != ordinal(match["nth"]) for found in dates):
        return {}
    return around(dates, today) if len(dates) > 1 else {Form.DATE: dates[0]}


def _nth_day(day: int, weekday: str | None, today: date) -> Choices:
    coming, past = day_of_month(today, day), day_of_month(today - timedelta(days=1), day, -1)
    if not coming or not past:
        return {}
    if not weekday:
        return {Form.DATE: coming, Form.PAST: past}
    near = [coming, past, *(coming + relativedelta(months=months) for months in (1, 2, 3))]
    fitting = [found for found in near if (found.day, found.weekday()) == (day, WEEKDAY_NUMBERS[weekday])]
    return {Form.DATE: fitting[0] if fitting else coming, Form.ALTERNATIVE: coming}


def _weekday(match: re.Match[str], today: date) -> Choices:
    weekday = WEEKDAY_NUMBERS.get(match["weekday"], WEEKDAY_NUMBERS["saturday"])
    coming, past = next_weekday(today, weekday), next_weekday(today - timedelta(days=8), weekday)
    this_week = today + timedelta(days=weekday - today.weekday())
    week = match["week_before"] or match["week_after"]
    if week:
        return {Form.DATE: this_week + timedelta(weeks=_WEEKS[week.replace("week", "").strip()])}
    if match["later"]:
        return {Form.DATE: coming + timedelta(weeks=1 if match["later"] == "week" else 2)}
    if match["which"] == "next":
        next_week = this_week + timedelta(weeks=1)
        return {Form.DATE: next_week, Form.ALTERNATIVE: coming if coming != next_week else coming + timedelta(weeks=1)}
    if match["which"] in ("last", "this past") or match["gone"]:
        return {Form.DATE: past, Form.ALTERNATIVE: this_week - timedelta(weeks=1)}
    # The week in question may be today's, or one that the dialogue has named.
    other = today if weekday == today.weekday() else this_week + timedelta(weeks=1)
    return {Form.DATE: coming, Form.PAST: past, Form.ALTERNATIVE: other}
