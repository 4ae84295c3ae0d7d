"""How many nights a phrase such as "a fortnight" or "Friday to Monday" means."""

from __future__ import annotations

import re
from typing import Iterator

from ..types import Form, Mention
from .days import SHORT_DAYS, WEEKDAYS
from .line import Line, either, vocabulary

_DAYS = {name: WEEKDAYS.index(SHORT_DAYS.get(name, name)) for name in (*WEEKDAYS, *SHORT_DAYS)}
_DAY = either(_DAYS)
_LENGTH_WORDS = vocabulary("week weeks fortnight fortnights night overnight weekend day tonight")
_WHOLE = r"(?: (?:whole|full|entire|single))?"
_LENGTH = re.compile(
    rf" (?:(?P<count>\d\d?|one|an?|the|a couple(?: of)?){_WHOLE} (?P<unit>week|fortnight)s?"
    r"(?: (?:and|plus) (?:(?P<half>a half)|(?P<more>\d\d?|one|a)(?: more| extra)? (?:day|night)s?))?"
    r"|(?P<weekend>(?:a|the|this|next)(?: whole| (?P<long>long))? weekend)"
    rf"|(?:a|the){_WHOLE} night|a{_WHOLE} day|over ?night|(?:just|only)(?: for)? tonight|tonight only)(?= )"
)
_ASIDE = rf"(?: (?!{_DAY} )[^ .?]+)"
_LEAVING = r"(?:leav(?:e|ing)|depart(?:ing|ure)?|(?:check(?:ing)? ?)?out|(?:go|going|head|heading) (?:home|back))"
_ARRIVING = r"(?:arriv(?:e|ing|al)|check(?:ing)? ?in)"
_BETWEEN_DAYS = re.compile(
    rf" (?P<first>{_DAY})(?=(?P<rest>(?: (?:morning|afternoon|evening|night))?"
    r"(?: to| through to| (?P<through>through|thru))?"
    rf"|{_ASIDE}{{0,8}}? (?:until|till|til|{_LEAVING}|(?P<backwards>{_ARRIVING}))| and)"
    rf"(?: (?:on|the|next|following|this|again)){{0,3}} (?P<last>{_DAY})(?P<nights> nights?)? )"
)


def stay_lengths(line: Line) -> Iterator[Mention]:
    """A number before "nights" or "days" needs no sum: it is offered as the number that it is."""
    if not _LENGTH_WORDS.isdisjoint(line.texts):
        for match in _LENGTH.finditer(line.text):
            yield from (Mention(*line.run(*match.span()), str(nights), Form.SUM) for nights in _nights(match))
    if sum(map(_DAYS.__contains__, line.texts)) > 1:
        for match in _BETWEEN_DAYS.finditer(line.text):
            first, last = line.run(match.start(), match.end("last"))
            for nights in _nights_between(match, line.at(first - 1)):
                yield Mention(first, last, str(nights), Form.SUM)


def _count(words: str) -> int:
    return int(words) if words.isdecimal() else 2 if "couple" in words else 1


def _nights(match: re.Match[str]) -> list[int]:
    if not match["unit"]:
        return [3 if match["long"] else 2 if match["weekend"] else 1]
    nights = _count(match["count"]) * (7 if match["unit"] == "week" else 14)
    if match["half"]:
        return [nights + 3, nights + 4]
    return [nights + (_count(match["more"]) if match["more"] else 0)]


def _nights_between(match: re.Match[str], before: str) -> list[int]:
    apart = _DAYS[match["last"]] - _DAYS[match["first"]]
    nights = (-apart if match["backwards"] else apart) % 7 or 7
    if match["rest"] == " and" and before != "between":
        return [2] if nights == 1 else []
    if not match["rest"] and not apart:
        return []
    # "Through Sunday" and "to Sunday night" may take in the last day's night.
    return [nights, nights + 1] if match["through"] or match["nights"] else [nights]
