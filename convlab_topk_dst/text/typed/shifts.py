"""Changes that are relative to a slot's value. Both directions are offered, and the network chooses."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Iterator

from ..types import Form, Mention, Word
from ..v2.line import Line, vocabulary
from .amounts import Amount
from .keys import number_key

_LATER_OR_EARLIER = vocabulary(
    "later earlier sooner before after back forward forwards ahead prior beforehand afterwards"
)
_MORE_OR_LESS = vocabulary(
    "more fewer less extra longer shorter short higher lower bigger smaller larger wider narrower taller deeper "
    "thicker thinner heavier lighter older younger newer cheaper dearer warmer cooler hotter colder faster slower"
)
_DIRECTIONS = _LATER_OR_EARLIER | _MORE_OR_LESS | {"off", "up", "down"}
_MOVES = _LATER_OR_EARLIER | vocabulary(
    "push pushed bring brought move moved shift shifted delay delayed postpone postponed prepone bump slip slide pull "
    "hold advance defer late early behind following"
)
_CHANGES = _MORE_OR_LESS | vocabulary(
    "another additional further add adding added plus minus extend increase raise bump reduce decrease cut shorten "
    "knock shave trim drop dropped drops dropping remove lose subtract deduct"
)
_WEAK_CUES = vocabulary("up down off away top on out that then")
_WEAK_CHANGES = re.compile(
    r" (?:(?:up|down)(?: by)?(?: [£$€])? (?:\d\S*|one|an?|half)|take(?: \S+){0,4} (?:off|away)|on top"
    r"|(?:\d+|one)(?: \S+)? (?:up|down|off)"
    r"|(?:hours?|min(?:ute)?s|days?|weeks?|years?) (?:on(?= [.,?]| $| from)|out|(?:of|from) th(?:at|en)))(?= )"
)
_COMING_OR_NOT = re.compile(
    r" (?:join(?:s|ing)?|(?:com(?:e|es|ing)|along)(?: \S+)? (?:too|as well|now|after all)|tag(?:ging)? along|bringing"
    r"|(?:cant|cannot|wont|not|isnt|arent|longer)(?: be)? (?:make|come|coming|making)|(?:pulled|dropped|backed) out"
    r"|cancelled|bailed|sick|ill)(?= )"
)
_MINUTES = {"minute": 1, "hour": 60}
_DAYS = {"day": 1, "week": 7, "fortnight": 14}
_ONE_STEP = re.compile(
    r" (?:(?P<unit>day|night|morning|evening|afternoon|week|weekend|hour)"
    r" (?:before|after(?! tom| next)|prior|later|earlier|sooner)"
    r"|(?:next|following|previous) (?P<following>day|night|morning|evening|afternoon|week|weekend)"
    r"|(?P<weekday>following|previous) [a-z]+day|[a-z]+day (?P<week>after|before))(?= )"
)


def shift_readings(line: Line, amounts: list[Amount]) -> Iterator[Mention]:
    moves = not _MOVES.isdisjoint(line.texts)
    is_by_a_duration = any(amount.unit and line.at(amount.first - 1) == "by" for amount in amounts)
    changes = is_by_a_duration or not _CHANGES.isdisjoint(line.texts)
    if amounts and not _WEAK_CUES.isdisjoint(line.texts):
        changes = changes or bool(_WEAK_CHANGES.search(line.text))
    company = _COMING_OR_NOT.search(line.text)
    for amount in amounts:
        if amount.unit and (moves or changes):
            yield from _duration_shifts(line, amount)
        if not amount.unit and amount.value % 5 == 0 and _is_moved_by(line, amount):
            yield from _both_ways(amount.first, _with_direction(line, amount.last), amount.value, "minutes")
        is_step = amount.form == Form.EXACT or amount.unit or _is_one_more(line, amount)
        if is_step and (changes or company or (moves and amount.unit in ("month", "year"))):
            last = _with_direction(line, amount.last)
            yield from _both_ways(amount.first, last, amount.duration, "count")
    if company and all(amount.value != 1 or amount.form != Form.EXACT for amount in amounts):
        yield from _both_ways(*line.run(*company.span()), Decimal(1), "count")
    for match in _ONE_STEP.finditer(line.text) if moves or not {"next", "previous"}.isdisjoint(line.texts) else ():
        first, last = line.run(*match.span())
        if any(amount.first <= first <= amount.unit_last for amount in amounts):
            continue
        unit = match["unit"] or match["following"] or "week"
        step, kind = (60, "minutes") if unit == "hour" else (7 if unit.startswith("week") else 1, "days")
        yield from _both_ways(first, last, Decimal(step), kind)


def party_shifts(words: list[Word], parties: list[Mention]) -> Iterator[Mention]:
    """For "my parents are coming too". Of two sizes for the same words, the greater one counts the speaker."""
    if not parties:
        return
    line = Line(words)
    if not _CHANGES.isdisjoint(line.texts) or _COMING_OR_NOT.search(line.text):
        sizes: dict[tuple[int, int], int] = {}
        for first, last, key, _ in parties:
            sizes[first, last] = min(int(key), sizes.get((first, last), int(key)))
        for (first, last), size in sizes.items():
            yield from _both_ways(first, last, Decimal(size), "count")


def _is_one_more(line: Line, amount: Amount) -> bool:
    """As in "another bag", "an extra bag" and "add a bag"."""
    near = line.texts[max(amount.first - 2, 0) : amount.last + 4]
    return not _CHANGES.isdisjoint(near) or "off" in near


def _is_moved_by(line: Line, amount: Amount) -> bool:
    """Whether a bare number may be minutes, as in "15 later" and "push it back 10"."""
    before, after = line.at(amount.first - 1), line.at(amount.last + 1)
    return amount.value <= 90 and (
        before in ("back", "forward", "another") or after in _LATER_OR_EARLIER | {"late", "early"}
    )


def _duration_shifts(line: Line, amount: Amount) -> Iterator[Mention]:
    last = _with_direction(line, amount.unit_last)
    for sizes, unit in ((_MINUTES, "minutes"), (_DAYS, "days")):
        if amount.unit in sizes:
            size = round(amount.duration * sizes[amount.unit], 6)
            if size % 1 == 0:
                yield from _both_ways(amount.first, last, size, unit)
            if size != amount.duration and not _CHANGES.isdisjoint(line.texts):
                yield from _both_ways(amount.first, last, size, "count")


def _with_direction(line: Line, last: int) -> int:
    return last + 1 if line.at(last + 1) in _DIRECTIONS else last


def _both_ways(first: int, last: int, size: Decimal, unit: str) -> Iterator[Mention]:
    if size:
        digits = number_key(abs(size))
        yield Mention(first, last, f" +{digits} {unit}", Form.FORWARD)
        yield Mention(first, last, f" -{digits} {unit}", Form.BACK)
