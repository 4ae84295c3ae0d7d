"""The finer words that the typed rules search: "85kg" is two, and the signs in "3-7" and "5/3" are kept."""

from __future__ import annotations

import re
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..types import Word
from ..v2.days import WEEKDAYS
from ..v2.line import Line
from .spelt_dates import MONTH

_SIGNS = {"-": "-", "–": "-", "—": "-", "/": "/", "⁄": "/"}
_MAY_HAVE_PIECES = re.compile(rf"\d[a-zA-Z]|[a-zA-Z]\d|[{''.join(_SIGNS)}]")
_JOINED = re.compile(
    r"(\d+)(?!(?:st|nd|rd|th|[ap]m|moro|morrow|nite)$)([a-z]+|m2)|(x|gbp|usd|eur|rs)(\d+)|(\d+)([xhkm]|ft)(\d+)([a-z]*)"
    r"|([1-9]\d*)([a-z]*)([-/])(?:([1-9]\d*)([a-z]*)|([a-z]+))|([0-2]\d[0-5][05])(-)([0-2]\d[0-5][05])"
    r"|(\d\d?)(/)(\d\d?)(-)(\d\d?)(/)(\d\d?)|([\d/]{8,10})(-)([\d/]{8,10})"
    rf"|({MONTH})(\d\d?(?:st|nd|rd|th)?)|(\d\d?(?:st|nd|rd|th)?)({MONTH})(\d\d(?:\d\d)?)?"
)
_POSTCODE = re.compile(r"[a-z]{1,2}\d[a-z\d]?")
_CUT_NUMBER = re.compile(
    r"(?=[\d½¼¾.])(?<![\d,.])(?:(?P<digits>\d\d?(?:,\d\d)+,\d{3}|(?<!\d )[1-9]\d{0,2}(?:\s\d{3})+(?!\s\d)"
    r"|(?:(?<=\b[NR])|(?<=\bRM))\d\d+|(?<=\b[NR])\d{1,3}(?:,\d{3})+)(?![\d:]|[,.]\d)"
    r"|(?P<continental>(?:\d{1,4}|\d{1,3}(?:\.\d{3})+),\d\d?)(?![\d:]|[,.]\d)|(?<!\S)(?P<decimals>\.\d+)"
    r"|(?:(?P<whole>\d{1,4}) ?)?(?P<fraction>[½¼¾]|(?<![\d/])(?:1/2|[13]/4)(?![\d/])))"
)
_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75, "1/2": 0.5, "1/4": 0.25, "3/4": 0.75}
_CALENDAR_WORDS = (*WEEKDAYS, "january", "february", "september", "october", "november", "december")
_CONTRACTIONS = {"wed": "we'd", "ill": "i'll"}
"""Without its apostrophe, each is another word that the rules look for."""


def in_pieces(line: Line, text: str) -> Line:
    is_plain = _CONTRACTIONS.keys().isdisjoint(line.texts) and list(map(_mended, line.texts)) == line.texts
    if is_plain and not _MAY_HAVE_PIECES.search(text):
        return line
    pieces: list[Word] = []
    for at, word in enumerate(line.words):
        if pieces and _may_be_joined(pieces[-1].text, word.text):
            gap = pieces[-1].end, word.start
            sign = _SIGNS.get(text[gap[0] : gap[1]].strip())
            if sign:
                pieces.append(Word(sign, *gap))
        joined = _JOINED.fullmatch(word.text)
        if joined and not _POSTCODE.fullmatch(line.at(at - 1)):
            pieces += [word._replace(text=part) for part in joined.groups() if part]
        elif word.text in _CONTRACTIONS and word.end - word.start > len(word.text):
            pieces.append(word._replace(text=_CONTRACTIONS[word.text]))
        else:
            pieces.append(word._replace(text=_mended(word.text)))
    return Line(pieces)


@lru_cache(maxsize=65536)
def _mended(word: str) -> str:
    """The weekday or month that "saterday" or "febuary" means, or else the word itself. "Sundae" means none."""
    is_day = word.endswith("day")
    alike = [name for name in _CALENDAR_WORDS if name[0] == word[0] and name.endswith("day") == is_day]
    nearest = process.extractOne(word, alike, scorer=OSA.distance, score_cutoff=2 if len(word) > 6 and is_day else 1)
    return nearest[0] if nearest else word


def cut_numbers(text: str) -> Line:
    """The numbers that ``v2`` cuts or joins to a letter: 8,64,500 and 12 000, R500, 1.234,5 and .5, 2½ and 3/4."""
    return Line([Word(_in_digits(match), *match.span()) for match in _CUT_NUMBER.finditer(text)])


def _in_digits(number: re.Match[str]) -> str:
    if number["fraction"]:
        return str(int(number["whole"] or 0) + _FRACTIONS[number["fraction"]])
    if number["continental"]:
        return number[0].replace(".", "").replace(",", ".")
    return f"0{number[0]}" if number["decimals"] else re.sub(r"\D", "", number[0])


def _may_be_joined(before: str, after: str) -> bool:
    """Whether a sign between two words would be part of a date, a fraction or a range."""
    return after[0].isdecimal() and before[0].isdecimal()
