"""The finer words that the typed rules search: "85kg" is two, and the signs in "3-7" and "5/3" are kept."""

from __future__ import annotations

import re

from ..types import Word
from ..v2.line import Line

_SIGNS = {"-": "-", "–": "-", "—": "-", "/": "/", "⁄": "/"}
_MAY_HAVE_PIECES = re.compile(rf"\d[a-zA-Z]|[a-zA-Z]\d|[{''.join(_SIGNS)}]")
_NUMBER_AND_UNIT = re.compile(r"(\d+)(?!(?:st|nd|rd|th|[ap]m)$)([a-z]+|m2)|(x|gbp|usd|eur)(\d+)|(\d+)([xhkm])(\d+)m?")
_POSTCODE = re.compile(r"[a-z]{1,2}\d[a-z\d]?")


def in_pieces(line: Line, text: str) -> Line:
    if not _MAY_HAVE_PIECES.search(text):
        return line
    pieces: list[Word] = []
    for at, word in enumerate(line.words):
        if pieces and _is_figure(pieces[-1].text, word.text):
            gap = pieces[-1].end, word.start
            sign = _SIGNS.get(text[gap[0] : gap[1]].strip())
            if sign:
                pieces.append(Word(sign, *gap))
        joined = _NUMBER_AND_UNIT.fullmatch(word.text)
        if joined and not _POSTCODE.fullmatch(line.at(at - 1)):
            pieces += [word._replace(text=part) for part in joined.groups() if part]
        else:
            pieces.append(word)
    return Line(pieces)


def _is_figure(before: str, after: str) -> bool:
    """Whether a sign between two words is part of a date, a fraction or a range."""
    return after[0].isdecimal() and (before[0].isdecimal() or before.endswith("day"))
