"""One utterance, through ``v2`` and then each typed rule."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from datetime import date
from typing import Iterable, Iterator

from ..types import TIME, Form, Mention, Utterance, Word
from ..v2.line import Line
from ..v2.reading import plain_line, read_line
from .dates import date_readings
from .numbers import find_amounts, number_readings
from .pieces import in_pieces
from .shifts import party_shifts, shift_readings
from .times import time_readings

_UNTIDY_NUMBER = re.compile(r"-?0\d[\d.]*|-?\d+\.\d*0|-0")
_SURELY_A_TIME = re.compile(r"(?i):|[ap]\.?m|clock|half|quarter|past")


def read_typed(text: str, today: date | None) -> Utterance:
    """The words of a text, and each date, number, time and shift that they may mean.

    Without ``today``, only the dates that name their year are read.
    """
    plain = plain_line(text)
    words, known = read_line(plain, text)
    line = in_pieces(plain, text)
    amounts = find_amounts(line)
    numbers = _placed(number_readings(line, amounts), line, words)
    found = [
        *(reading for reading in known if not _UNTIDY_NUMBER.fullmatch(reading.key)),
        *_placed(date_readings(line, amounts, today), line, words),
        *(number for number in numbers if not _is_sure_time(words[number.first], text)),
        *_placed(time_readings(line), line, words),
        *_placed(shift_readings(line, amounts), line, words),
        *party_shifts(words, [reading for reading in known if reading.form == Form.SUM]),
    ]
    readings: dict[tuple[int, int, str], Mention] = {}
    for reading in found:
        readings.setdefault(reading[:3], reading)
    return Utterance(words, sorted(readings.values()))


def _placed(readings: Iterable[Mention], line: Line, words: list[Word]) -> Iterator[Mention]:
    """Readings of a line's pieces, moved to the words that were typed in the same place."""
    starts: list[int] = []
    for first, last, key, form in readings:
        starts = starts or [word.start for word in words]
        first_word = bisect_right(starts, line.words[first].start) - 1
        last_word = bisect_left(starts, line.words[last].end) - 1
        yield Mention(first_word, max(first_word, last_word), key, form)


def _is_sure_time(word: Word, text: str) -> bool:
    return bool(TIME.fullmatch(word.text) and _SURELY_A_TIME.search(text, word.start, word.end))
