"""What a normaliser makes of an utterance."""

from __future__ import annotations

import re
from enum import IntEnum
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
