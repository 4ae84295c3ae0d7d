"""The keys of typed readings, and the sums that shifts stand for.

A shift's key starts with a space, which no value's key does, and ends with its unit: ``" +60 minutes"``,
``" -2 count"``, ``" next friday days"``, ``" nearest 7 days"`` for the 7th,
``" nearest 15 minutes"`` for a quarter past, ``" leaving -1 days"`` for a stay's last night,
``" until sunday nights"``.
"""

from __future__ import annotations

import re
from datetime import date, timedelta
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from ..types import TIME
from ..v2.days import WEEKDAYS

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_SHIFT = re.compile(
    r" (?:(?P<leaving>leaving )?(?P<amount>[+-]\d+(?:\.\d+)?)|(?P<anchor>next|nearest|previous|until) (?P<target>\S+))"
    r" (?P<unit>minutes|days|count|nights)"
)


def number_key(number: Decimal) -> str:
    digits = f"{number:f}" if number else "0"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def reading_type(key: str) -> str | None:
    """``time``, ``date``, ``integer``, ``number`` if it has a fraction, or ``None``."""
    number = _NUMBER.fullmatch(key)
    if number:
        return "number" if number[1] else "integer"
    if TIME.fullmatch(key):
        return "time"
    return "date" if _DATE.fullmatch(key) else None


def shift_unit(key: str) -> str | None:
    """``minutes``, ``days``, ``count`` or ``nights`` for a shift's key, and ``None`` for any other."""
    shift = _SHIFT.fullmatch(key)
    return shift["unit"] if shift else None


def shifted(key: str, value: str, stay: str = "") -> str | None:
    """A slot's value after a shift, or ``None`` if the shift does not apply to it. ``stay`` is a number of nights."""
    shift = _SHIFT.fullmatch(key)
    if not shift or shift["unit"] == "nights":
        return None
    if shift["leaving"]:
        return shifted(f" {int(stay) + int(shift['amount']):+d} days", value) if stay.isdecimal() else None
    if shift["unit"] == "minutes":
        return _shifted_time(value, shift)
    if shift["unit"] == "count":
        return _shifted_number(value, Decimal(shift["amount"]))
    if value in WEEKDAYS and shift["amount"]:
        return WEEKDAYS[(WEEKDAYS.index(value) + int(shift["amount"])) % 7]
    return _shifted_date(value, shift) if _DATE.fullmatch(value) else None


def nights_until(key: str, first_day: str) -> str | None:
    """From a weekday or a date to the day in a key such as ``" until sunday nights"``."""
    last_day = key.split()[1]
    if _DATE.fullmatch(first_day) and _DATE.fullmatch(last_day):
        nights = (date.fromisoformat(last_day) - date.fromisoformat(first_day)).days
        return str(nights) if nights > 0 else None
    first_day, last_day = (
        WEEKDAYS[date.fromisoformat(day).weekday()] if _DATE.fullmatch(day) else day for day in (first_day, last_day)
    )
    if first_day in WEEKDAYS and last_day in WEEKDAYS:
        return str((WEEKDAYS.index(last_day) - WEEKDAYS.index(first_day)) % 7 or 7)
    return None


def next_weekday(start: date, weekday: int) -> date:
    """The first such weekday after a day."""
    return start + timedelta(days=(weekday - start.weekday()) % 7 or 7)


def day_of_month(start: date, day: int, step: int = 1) -> date | None:
    """The first date with that day of the month, from ``start`` on. A ``step`` of -1 searches the past."""
    for months in (0, step, 2 * step):
        found = start + relativedelta(months=months, day=day)
        if found.day == day and (found - start).days * step >= 0:
            return found
    return None


def _shifted_time(value: str, shift: re.Match[str]) -> str | None:
    time = TIME.fullmatch(value)
    if not time:
        return None
    if shift["amount"]:
        minutes = int(shift["amount"])
    else:
        ahead = (int(shift["target"]) - int(time[2])) % 60
        minutes = ahead if ahead <= 30 else ahead - 60
    hour, minute = divmod(int(time[1]) * 60 + int(time[2]) + minutes, 60)
    return f"{hour % 24:02d}:{minute:02d}"


def _shifted_number(value: str, amount: Decimal) -> str | None:
    """A count does not go below zero."""
    if not _NUMBER.fullmatch(value):
        return None
    total = Decimal(value) + amount
    return None if total < 0 <= Decimal(value) else number_key(total)


def _shifted_date(value: str, shift: re.Match[str]) -> str | None:
    try:
        start = date.fromisoformat(value)
        if shift["amount"]:
            found: date | None = start + timedelta(days=int(shift["amount"]))
        else:
            found = _anchored(start, shift["anchor"], shift["target"])
    except (ValueError, OverflowError):
        return None
    return found.isoformat() if found else None


def _anchored(start: date, anchor: str, day: str) -> date | None:
    if day in WEEKDAYS:
        weekday = WEEKDAYS.index(day)
        if anchor == "nearest":
            return start + timedelta(days=weekday - start.weekday())
        return next_weekday(start - timedelta(days=8) if anchor == "previous" else start, weekday)
    if anchor == "nearest":
        return start.replace(day=int(day))
    step = -1 if anchor == "previous" else 1
    return day_of_month(start + timedelta(days=step), int(day), step)
