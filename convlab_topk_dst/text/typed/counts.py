"""Counts that ``v2``'s party sizes miss: one person of a list, and the total of a list of anything."""

from __future__ import annotations

import re
from typing import Iterator, NamedTuple

from ..types import Form, Mention
from ..v2.line import Line, vocabulary
from ..v2.party import COMPANIONS
from .amounts import Amount

_PEOPLE = (COMPANIONS - vocabulary("date other half guest member twin")) | vocabulary("myself mam bf gf nan")
_PRONOUNS = re.compile(
    r" (?:(?:(?<=just )|(?<=only ))(?:me|i|him|her)|me(?= (?:and|n|plus|with|my|,|\d+) )|(?<=and )me)(?= )"
)
_ALONE = re.compile(r" (?:on (?:his|her) own|by (?:him|her)self)(?= )")
_JOINS = vocabulary("and plus n")
_LIST_GAP = re.compile(
    r"(?P<noun>(?: (?!and |plus |n )[a-z]+){0,3}?)(?: ,)?(?: (?:and|plus|n))?(?: (?:my|our|his|her|the|me))?"
)
_NO_LIST = vocabulary("at on for from to between in by until am pm oclock is")
_GREATEST_COUNT = 200


class _Count(NamedTuple):
    first: int
    last: int
    size: int


def count_readings(line: Line, amounts: list[Amount]) -> Iterator[Mention]:
    people = _people(line, amounts)
    yield from (Mention(first, last, "1", Form.IMPLIED) for first, last, _ in people)
    yield from (Mention(*line.run(*match.span()), "1", Form.SUM) for match in _ALONE.finditer(line.text))
    if not _JOINS.isdisjoint(line.texts):
        counts = [_Count(amount.first, amount.last, int(amount.value)) for amount in amounts if _is_count(line, amount)]
        for listed in _lists(line, sorted([*people, *counts])):
            yield from _totals(line, listed)


def _totals(line: Line, listed: list[_Count]) -> Iterator[Mention]:
    """A list may end at any item that follows a joining word: "me and my wife, and three kids"."""
    total = listed[0].size
    for previous, count in zip(listed, listed[1:]):
        total += count.size
        is_joined = not _JOINS.isdisjoint(line.texts[previous.last : count.first])
        if is_joined:
            yield Mention(listed[0].first, count.last, str(total), Form.SUM)


def _people(line: Line, amounts: list[Amount]) -> list[_Count]:
    """Single people with no number or article before them."""
    counted = {
        amount.last + step for amount in amounts for step in (1, 2) if line.at(amount.last + step - 1) not in _JOINS
    }
    named = [at for at, word in enumerate(line.texts) if word in _PEOPLE and at not in counted]
    named += [line.run(*match.span())[0] for match in _PRONOUNS.finditer(line.text)]
    return [_Count(at, at, 1) for at in named]


def _is_count(line: Line, amount: Amount) -> bool:
    is_whole = amount.value % 1 == 0 and 0 < amount.value <= _GREATEST_COUNT
    return is_whole and not amount.unit and line.at(amount.first - 1) not in ("at", "between", "£", "$", "€")


def _lists(line: Line, counts: list[_Count]) -> Iterator[list[_Count]]:
    """The runs of counts with no more than a noun and a joining word between them."""
    listed: list[_Count] = []
    for count in counts:
        if listed and not _continues(line, listed[-1], count):
            yield listed
            listed = []
        listed.append(count)
    if listed:
        yield listed


def _continues(line: Line, previous: _Count, count: _Count) -> bool:
    if line.at(previous.last) in ("a", "an") and line.at(count.first - 1) == "," and line.at(count.last).isdecimal():
        return False  # "A school group, 18 pupils and 3 teachers" names the whole before its parts.
    gap = _LIST_GAP.fullmatch(line.text, line.space_before(previous.last + 1), line.space_before(count.first))
    return bool(gap and _NO_LIST.isdisjoint(gap["noun"].split()))
