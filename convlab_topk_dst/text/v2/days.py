"""Weekdays: short ones, and those that a date or "tomorrow" means once today's date is known."""

from __future__ import annotations

import datetime
import re
from typing import Iterator

from ..types import Form, Word
from .line import COUNTED, Line, TiedMention, either

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
SHORT_DAYS = {"mon": "monday", "wed": "wednesday", "sat": "saturday", "sun": "sunday"}
"""These are also words or names, so they stay as they are."""
SURE_SHORT_DAYS = {
    **dict.fromkeys(("tue", "tues"), "tuesday"),
    "weds": "wednesday",
    **dict.fromkeys(("thu", "thur", "thurs"), "thursday"),
    "fri": "friday",
}

_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:end]: at for at, name in enumerate(_MONTH_NAMES.split(), 1) for end in (3, None)}
MONTHS["sept"] = 9
_ORDINAL_NAMES = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
ORDINALS = {"thirtieth": 30, **{name: at for at, name in enumerate(_ORDINAL_NAMES.split(), 1)}}
_MONTH = either(MONTHS)
NTH = rf"(?:\d\d?(?:st|nd|rd|th)|(?:[23]0 )?{either(ORDINALS)})"
_DAY = rf"(?:{NTH}|\d\d?(?! {COUNTED}))"
_TOMORROW = "(?:tomm?orr?ow|tmrw?)"
_AMOUNT = r"(?:\d\d?|a|one) (?:days?|weeks?|fortnight)"
_DATE = re.compile(
    rf" (?:(?P<after>(?:the )?day after {_TOMORROW})"
    rf"|(?<!for )(?:in )?(?P<ahead>{_AMOUNT}) from (?:now|today|(?P<from_tomorrow>{_TOMORROW}))"
    rf"|in (?P<within>{_AMOUNT})(?: time)?"
    rf"|(?P<tomorrow>{_TOMORROW})|(?P<today>today)|(?P<tonight>tonight|tonite)"
    r"|(?P<this>this)(?= (?:morning|afternoon|evening) )"
    r"|(?P<iso>\d{4}[-/]\d\d?[-/]\d\d?)|(?P<figures>\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2})"
    rf"|(?:(?P<weekday>{either(WEEKDAYS)})(?: ,)? )?"
    rf"(?:(?:(?:the )?(?P<day>{_DAY})(?: of)? (?P<month>{_MONTH})(?! {_DAY} )(?!(?<=may) (?:i|we|be|have|not) )"
    rf"|(?P<month_first>{_MONTH})(?: \.)?(?: the)? (?P<day_last>{_DAY}))(?:(?: ,)? (?P<year>20\d\d))?"
    rf"|the (?P<nth>{NTH}) of (?P<which>this|next) month"
    r"|(?:(?<=on )|(?<=day )|(?<=for ))the (?P<alone>\d\d?(?:st|nd|rd|th))(?= (?:[.,?]|at |for |please |$))))(?= )"
)
_PLEASANTRY = re.compile(
    r" (?:all|else|everything|(?:be|is|thats) it|help|helping|assist|assistance|how are you|do for you)"
    r"(?: (?:i|need|needed|for|you|me|with|that|doing))* $"
)


def full_days(line: Line) -> Line:
    """Write out the short weekdays that can be nothing else."""
    if SURE_SHORT_DAYS.keys().isdisjoint(line.texts):
        return line
    return Line([word._replace(text=SURE_SHORT_DAYS.get(word.text, word.text)) for word in line.words])


def read_dates(line: Line, today: datetime.date) -> tuple[Line, list[TiedMention]]:
    """The words with each date as its weekday, and the readings. A date that is open keeps its words."""
    words: list[Word] = []
    readings: list[TiedMention] = []
    done = 0
    for match in _DATE.finditer(line.text):
        first, last = line.run(*match.span())
        start, end = line.words[first], line.words[last]
        days = [match["weekday"]] if match["weekday"] else sorted({WEEKDAYS[day % 7] for day in _days(match, today)})
        polite = match["today"] and _PLEASANTRY.search(line.text, max(match.start() - 60, 0), match.start() + 1)
        if len(days) != 1 or polite:
            readings += [TiedMention(start, end, day, Form.DATE) for day in days]
            continue
        word = Word(days[0], start.start, end.end)
        words += [*line.words[done:first], word]
        if match["tonight"]:
            words.append(word._replace(text="evening"))
        readings.append(TiedMention(word, word, word.text, Form.DATE))
        done = last + 1
    return Line(words + line.words[done:]) if done else line, readings


def _days(match: re.Match[str], today: datetime.date) -> Iterator[int]:
    """Each day that is meant, counted from a Monday."""
    amount = match["ahead"] or match["within"]
    if amount:
        count, unit = amount.split()
        days = (int(count) if count.isdecimal() else 1) * (1 if unit.startswith("day") else 7)
        yield today.weekday() + days + bool(match["from_tomorrow"])
    elif match["after"] or match["tomorrow"]:
        yield today.weekday() + (2 if match["after"] else 1)
    elif match["today"] or match["tonight"] or match["this"]:
        yield today.weekday()
    else:
        yield from (date.weekday() for date in _dates(match, today))


def _dates(match: re.Match[str], today: datetime.date) -> list[datetime.date]:
    if match["iso"]:
        year, month, day = map(int, re.split("[-/]", match["iso"]))
        return _real([(year, month, day)])
    if match["figures"]:
        one, other, year = map(int, re.split("[-/.]", match["figures"]))
        year += 2000 * (year < 100)
        return _real([(year, one, other), (year, other, one)])
    parts = (match["day"] or match["day_last"] or match["nth"] or match["alone"]).split()
    day = sum(ORDINALS.get(part) or int(part.rstrip("stndrh")) for part in parts)
    name = match["month"] or match["month_first"]
    months = [(today.year + (today.month + step) // 12, (today.month + step) % 12 + 1, day) for step in range(-1, 3)]
    if match["which"]:
        return _real([months[match["which"] == "next"]])
    if match["year"]:
        return _real([(int(match["year"]), MONTHS[name], day)])
    coming = [(today.year + step, MONTHS[name], day) for step in range(9)] if name else months
    return [date for date in _real(coming) if date.toordinal() >= today.toordinal()][:1]


def _real(dates: list[tuple[int, int, int]]) -> list[datetime.date]:
    real = []
    for date in dates:
        try:
            real.append(datetime.date(*date))
        except ValueError:
            continue
    return real
