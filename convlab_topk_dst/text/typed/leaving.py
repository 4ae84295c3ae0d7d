"""The end of a stay: "the day we leave" follows from the stay, and "until Sunday" gives it."""

from __future__ import annotations

import re
from typing import Iterator, Sequence

from ..types import Form, Mention
from ..v2.days import WEEKDAYS
from ..v2.line import Line

_LEAVE = r"(?:leave|leaves|leaving|depart|departs|check(?:s|ing)? ?out|(?:go|going|head|heading) (?:home|back))"
_LEAVING_DAY = re.compile(
    r" (?:(?:day|night|morning|evening|afternoon)(?: (?P<side>before|after))?(?: (?:that|when|on which|of))?"
    rf"(?: [a-z]+){{0,3}}? (?:{_LEAVE}|departure|ends|is over|is up)"
    r"|(?:check(?:ing)? ?out|departure|leaving) (?:day|date|morning)"
    rf"|(?:when|once|after|as)(?: [a-z]+){{0,3}}? (?:{_LEAVE}|(?:stay|booking) (?:ends|is over|is up))"
    r"|(?:last|final) (?:day|morning)|(?P<eve>(?:last|final) (?:night|evening))"
    r"|(?:end of|after)(?: [a-z]+){1,2}? stay)(?= )"
)


def leaving_readings(line: Line, days: Sequence[Mention]) -> Iterator[Mention]:
    """``days`` has the line's dates. Any day may be a stay's last, as it is in answer to "When do you check out?"."""
    for match in _LEAVING_DAY.finditer(line.text):
        offset = -1 if match["eve"] or match["side"] == "before" else int(match["side"] == "after")
        yield Mention(*line.run(*match.span()), f" leaving {offset:+d} days", Form.FORWARD)
    # A weekday alone counts from the stay's first day, and not from today.
    dates = [day for day in days if day.form == Form.DATE and day.key not in WEEKDAYS and _says_more(line, day)]
    for at, word in enumerate(line.texts):
        if word in WEEKDAYS and not any(first <= at <= last for first, last, _, _ in dates):
            yield Mention(at, at, f" until {word} nights", Form.NEXT)
    yield from (Mention(first, last, f" until {key} nights", Form.NEXT) for first, last, key, _ in dates)


def _says_more(line: Line, day: Mention) -> bool:
    """Than a weekday."""
    return not set(line.texts[day.first : day.last + 1]) <= {*WEEKDAYS, "this", "next", "the", "on"}
