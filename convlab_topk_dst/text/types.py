"""What a normaliser makes of an utterance."""

from __future__ import annotations

import re
from enum import IntEnum, auto
from typing import NamedTuple

PUNCTUATION = (".", ",", "?")
TIME = re.compile(r"(\d\d?):([0-5]\d)")


class Form(IntEnum):
    """How a run of words spells its value. The model learns how far to trust each."""

    EXACT = 0
    PART = 1
    NESTED = 2
    """Inside a longer mention, as "cambridge" is in "the cambridge belfry"."""
    BARE_HOUR = 3
    AFTERNOON = 4
    """The later reading of a time that does not say which half of the day it means."""
    TYPO = 5
    SUM = 6
    """Worked out from the words, as 2 is from "me and my wife"."""
    DATE = 7
    SPAN = 8
    """Found by the network, not in a list."""
    FORWARD = 9
    """A shift to a later time or day, or to a greater number."""
    BACK = 10
    NEXT = 11
    """A shift to the first such weekday, or day of the month, after a slot's date."""
    NEAREST = 12
    """A shift to that weekday in a slot's week, to that day in its month, or to those minutes near its time."""
    PAST = 13
    """The latest such date before today."""
    ALTERNATIVE = 14
    """The less usual of two readings: 5/3 as the third of May, or "90 minutes" as 1.5."""
    IMPLIED = 15
    """A number that a word such as "a" or "no" may stand for."""


class Hint(IntEnum):
    """What counting and comparing tell of a word or a mention. Each is a bit, whose worth the model learns."""

    FIRST = 0
    """This and the next seven: its place among the values of its sort that the utterance lists."""
    SECOND = 1
    THIRD = 2
    FOURTH = 3
    FIFTH = 4
    LAST = 5
    NEXT_TO_LAST = 6
    MIDDLE = 7
    LEAST = 8
    """Of the times or the numbers listed."""
    GREATEST = 9
    ECHOED = 10
    """Of what the system lists, the user repeats most words that describe this."""
    BEFORE_NOON = 11
    FROM_NOON = 12
    SMALL_HOURS = 13
    NAMED_HALF = 14
    """A time in the half of the day that the exchange names."""
    OTHER_HALF = 15
    MORE = 16
    """This and the next two: the kind of a relative mention."""
    FEWER = 17
    UNTIL = 18
    COUNTED = 19
    """Of what the system lists, this has a place that one of the user's words may name."""


class Tag(IntEnum):
    """What a word is, whatever the schema. The general network gets these bits after the hints'."""

    TIME = len(Hint)
    DATE = auto()
    NUMBER = auto()
    WORKED_OUT = auto()
    """Part of a number that is no plain figure or number word, as "a couple" is."""
    SHIFT = auto()
    LISTED = auto()
    """Part of a value that the schema lists."""
    CAPITALISED = auto()
    AFTER_SIGN = auto()
    """This and the next: beside a sign that is no word, such as a quotation mark, a colon or a hyphen."""
    BEFORE_SIGN = auto()


class Word(NamedTuple):
    text: str
    start: int
    end: int
    """With ``start``, where it stands in the text as typed."""


class Mention(NamedTuple):
    """A run of words or tokens, both ends included, and the key of the value that it may mean."""

    first: int
    last: int
    key: str
    form: int


class Utterance(NamedTuple):
    words: list[Word]
    readings: list[Mention]
    """The numbers, times and weekdays that the words may mean."""


def is_relative(key: str) -> bool:
    """Whether a mention's key is a change to a slot's value, as that of "an hour later" is. No value's starts so."""
    return key.startswith(" ")
