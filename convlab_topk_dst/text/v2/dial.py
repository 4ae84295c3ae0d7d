"""A time of day, and the ways to write one that start with its hour."""

from __future__ import annotations

import re
from typing import Iterator, NamedTuple

from ..types import Form, Word
from .line import COUNTED, TiedMention

_NAMED = {"noon": 12, "midday": 12, "midnight": 0}
_DAY_PART = "morning|afternoon|evening|night"
# The second number is no minute in "for 2 19 30", "for 2 11 am", "for 2 10 past 6" and "at 7 12 people".
_NO_MINUTE = (
    r"(?<=for \d )(?:1[12] ?[ap] ?m|(?:10|20|25) to \d+) |(?<=for [1-5] )10 ?a ?m "
    rf"|\d\d (?:o ?clock|past |(?:people|persons|guests|adults|nights|of us) |[0-5]\d (?!{COUNTED}))"
)
CLOCK = re.compile(
    r" (?:(?:12 ?|12:00 )?(?P<named>noon|midday|midnight)"
    rf"|(?P<hour>[01]?\d|2[0-4]|one)(?:(?P<mark>[:.h]| (?!{_NO_MINUTE})|)(?P<minute>[0-5]\d))?"
    r"(?P<oclock> ?o ?clock|(?:(?<=\d{4})|(?<=:\d\d))(?: ?(?:hrs|hours)|h))?)(?P<ish> ?ish)?"
    r"(?: ?(?P<half>[ap])(?: ?m| \. m(?: \.)?)|(?P<letter>[ap]|(?<=:\d\d) p))?"
    rf"(?: (?:in the|at(?= night)) (?P<part>{_DAY_PART}))?"
    rf"(?= (?:(?:this|tomorrow|[a-z]+day) (?P<later>{_DAY_PART}) |(?P<tonight>tonight) )?)"
)


class Time(NamedTuple):
    minutes: int
    settled: bool
    """Whether the half of the day is known."""

    def word(self) -> str:
        return self.key() if self.settled else f"{self.minutes // 60}:{self.minutes % 60:02d}"

    def key(self, hours_later: int = 0) -> str:
        return f"{self.minutes // 60 + hours_later:02d}:{self.minutes % 60:02d}"

    def moved(self, minutes: int) -> Time:
        moved = (self.minutes + minutes) % 1440
        return Time(moved + 720 * (moved < 60 and not self.settled), self.settled)

    def readings(self, first: Word, last: Word, form: Form = Form.EXACT) -> Iterator[TiedMention]:
        yield TiedMention(first, last, self.key(), form)
        if not self.settled and 60 <= self.minutes < 720:
            yield TiedMention(first, last, self.key(12), Form.AFTERNOON)


def hour_of(word: str) -> int:
    return 1 if word == "one" else int(word)


def time_of(match: re.Match[str], half: str | None) -> Time:
    if match["named"]:
        return Time(_NAMED[match["named"]] * 60, True)
    hour, minute = hour_of(match["hour"]), int(match["minute"] or 0)
    if not half or hour > 12:
        return Time(hour * 60 + minute, hour > 12 or match["hour"].startswith("0"))
    early = half in ("a", "morning") or (half in ("night", "tonight") and hour % 12 < 4)
    return Time((hour % 12 + 12 * (not early)) * 60 + minute, True)
