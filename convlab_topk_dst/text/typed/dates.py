"""The dates of an utterance, each read in the light of its neighbours, as the ends of a range are."""

from __future__ import annotations

import re
from datetime import date, timedelta
from typing import Iterator

from ..types import Form, Mention
from ..v2.days import WEEKDAYS
from ..v2.line import Line
from .amounts import Amount, ordinal
from .keys import shifted
from .relative_dates import TOMORROW, relative_dates
from .spelt_dates import DAY, Dated, calendar_dates

_JOIN = r"(?:-|to|until|till|til|through|thru|and|or|/)"
_DAY_BEFORE = re.compile(rf" (?P<day>{DAY}) {_JOIN}(?: the)? $")
_DAY_AFTER = re.compile(rf" {_JOIN}(?: the)? (?P<day>{DAY})(?= )")
_LONGEST_STAY, _FEW_DAYS = 120, 7
_TWO_TODAYS = date(2025, 1, 1), date(2026, 1, 1)


def date_readings(line: Line, amounts: list[Amount], today: date | None) -> Iterator[Mention]:
    dates = _find(line, amounts, today)
    settled = [_beside_neighbours(line, dates, at) for at in range(len(dates))]
    for dated in settled:
        for form, day in dated.choices.items():
            yield Mention(dated.first, dated.last, day.isoformat(), form)
        if not _names_weekday(line, dated):
            yield Mention(dated.first, dated.last, WEEKDAYS[dated.choices[Form.DATE].weekday()], Form.DATE)
        if dated.open_day:
            yield Mention(dated.first, dated.last, f" next {dated.open_day} days", Form.NEXT)
            yield Mention(dated.first, dated.last, f" nearest {dated.open_day} days", Form.NEAREST)
            if line.at(dated.last + 1) == "before":
                yield Mention(dated.first, dated.last, f" previous {dated.open_day} days", Form.BACK)
    for start, end in zip(settled, settled[1:]):
        nights = (end.choices[Form.DATE] - start.choices[Form.DATE]).days
        if 0 < nights <= _LONGEST_STAY and "or" not in line.texts[start.last : end.first]:
            yield Mention(start.first, end.last, str(nights), Form.SUM)
            yield Mention(start.first, end.last, str(nights + 1), Form.ALTERNATIVE)


def unknown_days(line: Line, amounts: list[Amount]) -> Iterator[Mention]:
    """The dates whose weekday depends on today. Each stands for no value, so that it can replace an earlier day."""
    some = [dated for dated in _find(line, amounts, _TWO_TODAYS[0]) if _is_surely_a_date(line, dated)]
    others = set(map(_with_weekday, _find(line, amounts, _TWO_TODAYS[1]))) if some else ()
    return (Mention(dated.first, dated.last, "", Form.DATE) for dated in some if _with_weekday(dated) not in others)


def _is_surely_a_date(line: Line, dated: Dated) -> bool:
    """One word mostly is not: "all for today", "Christmas food", "first class". A weekday has its own reading."""
    text = " ".join(line.texts[dated.first : dated.last + 1])
    return text in TOMORROW or not (text.isalpha() or _names_weekday(line, dated))


def _with_weekday(dated: Dated) -> tuple[int, int]:
    return dated.first, dated.choices[Form.DATE].weekday()


def _names_weekday(line: Line, dated: Dated) -> bool:
    return any(word in WEEKDAYS for word in line.texts[dated.first : dated.last + 1])


def _find(line: Line, amounts: list[Amount], today: date | None) -> list[Dated]:
    """In the order of the text. Of two that share a word, the one that was found first counts."""
    spelt = list(calendar_dates(line, today))
    found = [*spelt, *(day for dated in spelt if dated.choices for day in _range_ends(line, dated))]
    if today:
        found += relative_dates(line, amounts, today)
    taken: set[int] = set()
    dates = []
    for dated in found:
        positions = range(dated.first, dated.last + 1)
        if taken.isdisjoint(positions):
            if not dated.encloses:
                taken.update(positions)
            if dated.choices:
                dates.append(dated)
    return sorted(dates, key=lambda dated: dated.first)


def _range_ends(line: Line, dated: Dated) -> Iterator[Dated]:
    """The day that shares a date's month: the 3 of "3-7 April", and the 7 of "April 3 to 7"."""
    start, end = line.space_before(dated.first), line.space_before(dated.last + 1)
    before = _DAY_BEFORE.search(line.text, max(start - 40, 0), start + 1)
    for match, anchor in ((before, "previous"), (_DAY_AFTER.match(line.text, end), "next")):
        if match and 0 < ordinal(match["day"]) < 32:
            key = f" {anchor} {ordinal(match['day'])} days"
            moved = {form: shifted(key, day.isoformat()) for form, day in dated.choices.items()}
            choices = {form: date.fromisoformat(day) for form, day in moved.items() if day}
            yield Dated(*line.run(match.start("day") - 1, match.end("day")), choices)


def _beside_neighbours(line: Line, dates: list[Dated], at: int) -> Dated:
    """An open day after another date is likelier to follow that date than today: "3 April, and back on the 7th".

    One that is a few days short of it is in the same month: "the race is on 25 April, so I'll come on the 23rd".
    """
    dated = dates[at]
    if not at or not dated.open_day or dates[at - 1].encloses:
        return dated
    if not {"not", "no", "or", "sorry", "mean", "instead"}.isdisjoint(line.texts[dates[at - 1].last : dated.first]):
        return dated
    neighbour, plain = dates[at - 1].choices[Form.DATE], dated.choices[Form.DATE]
    moved = shifted(f" next {dated.open_day} days", neighbour.isoformat())
    if not moved:
        return dated
    following = date.fromisoformat(moved)
    if dated.open_day.isdecimal() and 0 < neighbour.day - int(dated.open_day) <= _FEW_DAYS:
        likeliest, other = neighbour.replace(day=int(dated.open_day)), following
        fits = likeliest >= plain
    else:
        likeliest, other = following, plain
        fits = following != plain and following - plain <= timedelta(days=366)
    return dated._replace(choices={**dated.choices, Form.DATE: likeliest, Form.ALTERNATIVE: other}) if fits else dated
