"""The finer words that the typed rules search: "85kg" is two, and the signs in "3-7" and "5/3" are kept."""

from __future__ import annotations

import re
import unicodedata

from ..types import Word
from ..v2.line import Line

_SIGNS = {"-": "-", "–": "-", "—": "-", "/": "/", "⁄": "/"}
_MAY_HAVE_PIECES = re.compile(rf"\d[a-zA-Z]|[a-zA-Z]\d|[{''.join(_SIGNS)}]")
_JOINED = re.compile(
    r"(\d+)(?!(?:st|nd|rd|th|[ap]m|moro|nite)$)([a-z]+|m2)|(x|gbp|usd|eur|rs)(\d+)|(\d+)([xhkm]|ft)(\d+)([a-z]*)"
    r"|([1-9]\d*)([a-z]*)([-/])(?:([1-9]\d*)([a-z]*)|([a-z]+))|([0-2]\d[0-5][05])(-)([0-2]\d[0-5][05])"
)
_POSTCODE = re.compile(r"[a-z]{1,2}\d[a-z\d]?")
_CUT_NUMBER = re.compile(
    r"(?=[\d½¼¾])(?<![\d,.])(?:(?:(?P<lakhs>\d\d?(?:,\d\d)+,\d{3})|\d{1,4},\d\d?)(?![\d:]|[,.]\d)"
    r"|(?:(?P<whole>\d{1,4}) ?)?(?P<fraction>[½¼¾]))"
)
_CONTRACTIONS = {"wed": "we'd", "ill": "i'll"}
"""Without its apostrophe, each is another word that the rules look for."""


def in_pieces(line: Line, text: str) -> Line:
    if not _MAY_HAVE_PIECES.search(text) and _CONTRACTIONS.keys().isdisjoint(line.texts):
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
            pieces.append(word)
    return Line(pieces)


def cut_numbers(text: str) -> Line:
    """The numbers that ``v2`` cuts in two: India's 8,64,500, the continent's 4,5, and 2½."""
    return Line([Word(_in_digits(match), *match.span()) for match in _CUT_NUMBER.finditer(text)])


def _in_digits(number: re.Match[str]) -> str:
    if number["fraction"]:
        return str(int(number["whole"] or 0) + unicodedata.numeric(number["fraction"]))
    return number[0].replace(",", "" if number["lakhs"] else ".")


def _may_be_joined(before: str, after: str) -> bool:
    """Whether a sign between two words would be part of a date, a fraction or a range."""
    return after[0].isdecimal() and before[0].isdecimal()
