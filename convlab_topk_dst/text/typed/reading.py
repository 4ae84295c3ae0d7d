"""One utterance, through ``v2`` and then each typed rule."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from datetime import date
from typing import Iterator

from ..types import TIME, Form, Mention, Utterance, Word
from ..v2.line import Line
from ..v2.reading import plain_line, read_line
from .amounts import find_amounts
from .counts import count_readings
from .dates import date_readings, unknown_days
from .keys import reading_type
from .leaving import leaving_readings
from .numbers import number_readings
from .pieces import cut_numbers, in_pieces
from .shifts import party_shifts, shift_readings
from .times import bare_hours, time_readings, times_without_hour

_UNTIDY_NUMBER = re.compile(r"-?0\d[\d.]*|-?\d+\.\d*0|-0")
_SURELY_A_TIME = re.compile(r"(?i):|[ap]\.?m|clock|half|quarter|past")


def read_typed(text: str, today: date | None) -> Utterance:
    """The words of a text, and each date, number, time and shift that they may mean.

    Without ``today``, only the dates that name their year are read. The others stand for no value.
    """
    plain = plain_line(text)
    words, known = read_line(plain, text)
    line, cut = in_pieces(plain, text), cut_numbers(text)
    amounts = find_amounts(line)
    guesses = [*number_readings(line, amounts), *count_readings(line, amounts), *bare_hours(line)]
    if words is not plain.words:
        guesses = _outside_times(guesses, line, words, text)
    dates = list(date_readings(line, amounts, today))
    found = [*dates, *guesses, *time_readings(line), *shift_readings(line, amounts), *leaving_readings(line, dates)]
    if today is None:
        found += unknown_days(line, amounts)
    readings = [reading for reading in known if not _UNTIDY_NUMBER.fullmatch(reading.key)]
    readings += _placed(found, line, words)
    if cut.words:
        readings += _placed(list(number_readings(cut, find_amounts(cut))), cut, words)
    readings += times_without_hour(words, known)
    readings += party_shifts(words, [reading for reading in known if reading.form == Form.SUM])
    return Utterance(words, sorted(_distinct(readings)))


def _placed(readings: list[Mention], line: Line, words: list[Word]) -> list[Mention]:
    """Readings of a line's pieces, moved to the words that were typed in the same place."""
    if line.words is words:
        return readings
    starts = [word.start for word in words]
    placed = []
    for first, last, key, form in readings:
        first_word = bisect_right(starts, line.words[first].start) - 1
        last_word = bisect_left(starts, line.words[last].end) - 1
        placed.append(Mention(first_word, max(first_word, last_word), key, form))
    return placed


def _outside_times(guesses: list[Mention], line: Line, words: list[Word], text: str) -> list[Mention]:
    """A time's words may be one number, as "four fifty" is, unless they are surely a time. A part of them is none."""
    kept = []
    for guess, placed in zip(guesses, _placed(guesses, line, words)):
        word = words[placed.first]
        is_whole = line.words[guess.first].start == word.start and line.words[guess.last].end >= word.end
        if not TIME.fullmatch(word.text) or (is_whole and not _SURELY_A_TIME.search(text, word.start, word.end)):
            kept.append(guess)
    return kept


def _distinct(readings: list[Mention]) -> Iterator[Mention]:
    """Each once. Of two values with the same words, type and form, as in "150-225", the second is the alternative."""
    keys, forms = set(), set()
    for first, last, key, form in readings:
        if (first, last, key) in keys:
            continue
        keys.add((first, last, key))
        kind = reading_type(key)
        if kind:
            likeness = first, last, form, "number" if kind == "integer" else kind
            form = Form.ALTERNATIVE if likeness in forms else form
            forms.add(likeness)
        yield Mention(first, last, key, form)
