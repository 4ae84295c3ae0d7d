"""Times of day that ``v2`` does not offer."""

from __future__ import annotations

import re
from typing import Iterator

from ..types import TIME, Form, Mention, Word
from ..v2.line import Line
from .keys import shifted

_AFTER_MIDNIGHT = re.compile(r" (?:12[:.](?P<minute>[0-5]\d)|half (?:past )?12)(?= (?![ap] ?m ))")
_IN_24_HOURS = re.compile(
    r" (?:(?P<hour>1[3-9]|2[0-3]) h|(?:(?<=- )|(?=\d{4} - ))(?P<figures>(?:[01]\d|2[0-3])[0-5][05]))(?= )"
)
_RANGE = re.compile(r" (?P<start>1[0-2]|[1-9]) - (?P<end>1[0-2]|[1-9])(?= (?![ap] ?m ))")
_WITHOUT_HOUR = re.compile(
    r" (?P<minutes>5|10|20|25|quarter|half) (?P<side>past|to)(?= (?:$|(?:[.,?]|then|please|instead|if|is|would) ))"
)
_NAMED_MINUTES = {"quarter": 15, "half": 30}


def time_readings(line: Line) -> Iterator[Mention]:
    for match in _AFTER_MIDNIGHT.finditer(line.text):
        yield Mention(*line.run(*match.span()), f"00:{match['minute'] or 30}", Form.ALTERNATIVE)
    for match in _IN_24_HOURS.finditer(line.text):
        figures = match["figures"] or f"{match['hour']}00"
        yield Mention(*line.run(*match.span()), f"{figures[:2]}:{figures[2:]}", Form.EXACT)


def bare_hours(line: Line) -> Iterator[Mention]:
    """The ends of "10-11", which to ``v2`` is eleven minutes past ten."""
    for match in _RANGE.finditer(line.text):
        for at, hour in zip(line.run(*match.span()), map(int, match.groups())):
            yield Mention(at, at, f"{hour:02d}:00", Form.BARE_HOUR)
            if hour < 12:
                yield Mention(at, at, f"{hour + 12}:00", Form.AFTERNOON)


def times_without_hour(words: list[Word], known: list[Mention]) -> Iterator[Mention]:
    """A bare "quarter past" takes its hour from a slot, or from the time before it: "we end at 5, so quarter past"."""
    if not any(word.text in ("past", "to") for word in words):
        return
    line = Line(words)
    for match in _WITHOUT_HOUR.finditer(line.text):
        first, last = line.run(*match.span())
        minutes = _NAMED_MINUTES.get(match["minutes"]) or int(match["minutes"])
        key = f" nearest {minutes if match['side'] == 'past' else 60 - minutes} minutes"
        yield Mention(first, last, key, Form.NEAREST)
        earlier = [time for time in known if time.last < first and TIME.fullmatch(time.key)]
        for time in earlier:
            moved = shifted(key, time.key)
            if moved and time.last == earlier[-1].last:
                yield Mention(first, last, moved, time.form)
