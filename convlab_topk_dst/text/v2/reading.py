"""One utterance, through each rule in turn."""

from __future__ import annotations

import datetime
import re
from typing import Iterator

from ..types import Form, Mention, Utterance, Word
from .clock import read_times
from .days import SHORT_DAYS, WEEKDAYS, full_days, read_dates
from .line import Line, TiedMention, vocabulary
from .numbers import in_digits
from .party import party_sizes
from .stays import stay_lengths
from .tokens import split, without_stray_punctuation

_FILLERS = vocabulary("um umm ummm uh uhh uhm er erm")
_NUMBER = re.compile(r"-?\d{1,4}(?:\.\d+)?")
_ISO_T = re.compile(r"T(?<=\d{4}-\d\d-\d\dT)(?=\d\d:)")
"""Between a date and its time."""
_WORDS_WITH_READINGS = {
    "one": ("1", Form.EXACT),
    **{day: (day, Form.EXACT) for day in WEEKDAYS},
    **{short: (day, Form.PART) for short, day in SHORT_DAYS.items()},
}


def read(text: str, today: datetime.date | None = None) -> Utterance:
    """The words of a text, and each number, time and weekday that they may mean.

    A sure time becomes one word: ``HH:MM``, or ``H:MM`` where the half of the day is open. Given ``today``, a date
    or a word such as "tomorrow" becomes its weekday.
    """
    return read_line(plain_line(text), text, today)


def plain_line(text: str) -> Line:
    """The words of a text, with numbers in digits, before any time or date is rewritten."""
    return full_days(Line(in_digits(without_stray_punctuation(_without_fillers(split(_ISO_T.sub(" ", text)), text)))))


def read_line(line: Line, text: str, today: datetime.date | None = None) -> Utterance:
    line, tied = read_times(line, text)
    if today is not None:
        line, dates = read_dates(line, today)
        tied += dates
    mentions = {}
    for mention in (*_single_words(line), *_placed(tied, line)):
        mentions[mention.first, mention.last, mention.key] = mention
    for mention in (*party_sizes(line, text), *stay_lengths(line)):
        mentions.setdefault((mention.first, mention.last, mention.key), mention)
    return Utterance(line.words, sorted(mentions.values()))


def _without_fillers(words: list[Word], text: str) -> list[Word]:
    """Those in "uh-huh" and "uh-uh" mean something, and so does "ER" in capitals."""
    if _FILLERS.isdisjoint([word[0] for word in words]):
        return words
    cased = not text.isupper()
    return [
        word
        for word in words
        if word.text not in _FILLERS
        or (cased and text[word.start : word.end] == "ER")
        or text[word.start : word.end + 4].lower().startswith(("uh huh", "uh-"))
        or text[max(word.start - 3, 0) : word.end].lower() == "uh-uh"
    ]


def _single_words(line: Line) -> Iterator[Mention]:
    for at, text in enumerate(line.texts):
        if text in _WORDS_WITH_READINGS:
            yield Mention(at, at, *_WORDS_WITH_READINGS[text])
        elif text < ":" and _NUMBER.fullmatch(text):
            yield Mention(at, at, str(int(text)) if len(text) == 2 and text[0] == "0" else text, Form.EXACT)


def _placed(readings: list[TiedMention], line: Line) -> Iterator[Mention]:
    """Those whose words are still there, by position."""
    if readings:
        positions = {word: at for at, word in enumerate(line.words)}
        ends = {word.end: at for at, word in reversed(list(enumerate(line.words)))}
        for first, last, key, form in readings:
            end = positions.get(last, ends.get(last.end))
            if first in positions and end is not None:
                yield Mention(positions[first], end, key, form)
