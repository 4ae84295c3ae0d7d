"""Split text into lower-case words that know where they were typed."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from ..types import PUNCTUATION, Word
from ..web import EMAIL, ENTITY, URL, decoded
from .line import COUNTED

_MAX_CHARACTERS = 4000
_LOOK_ALIKES = {**dict.fromkeys("’‘´ʼ`", "'"), **dict.fromkeys("‐‑‒–−", "-")}
_SIGNS = {"!": ".", "&": "and", "+": "plus", "@": "at"}
_WORD = re.compile(
    rf"""
    ([a-z]+(?=[,.?]|\ (?!'|n't)|$)|[.,?])                     # most words, which need no more work
    | \d\d?\ ?[:;]\ ?[0-5]\d(?::00)?(?!:?\d)                  # 17 : 15
    | (?:(?<![^\s(=])(?<!\d\ )(?:-(?!\d+(?::|\ ?[ap]m\b|[ -](?:star|night|people)))|\+(?=\d\d)))?
      (?: \d{{1,3}}(?:,\d\d\d)+(?:\.\d+)?(?![\d:])            # 1,250.50
        | \d+(?:\.\d+){{2,}} | \d+[:.]\d+ | \d+(?![^\W_]|'))
    | \d\d?(?=(?:people|persons?|ppl|pax|adults?|guests?|nights?|days?|stars?|ish)\b)
    | (?:[a-z]+\+\+|(?!me)[a-z]{{1,3}}\+|[a-z]\#|(?:[a-hj-z]|ab|aaa?|bbb?)-)(?![\w+#-])   # c++, a+, c#, a-
    | [a-z]\d+(?:\.\d+)+                                      # v1.2
    | [^\W_]+(?:\ ?'\ ?(?:s|t|m|d|ll|re|ve)\b|'[^\W_]+|\ n't\b)*
    | [{"".join(_SIGNS)}£$€¥₹%]
    """,
    re.VERBOSE,
)
_TIDY = str.maketrans({"'": None, " ": None, ",": None, ";": ":"})
_MAY_HOLD_CODE = re.compile(r"[@/_)-]|\w\.[a-z]")
_CODE = re.compile(
    rf"(?P<sure>{EMAIL}|{URL}|\(\d{{2,5}}\)[ -]?\d{{3,4}}[ -]?\d{{3,4}}\b)"
    r"|(?<!\w)[^\W_]+(?:[-/_][^\W_]+)+"
)
_SMALL_OR_TIME = re.compile(r"\d\d?(?:[ap]m?|ish|st|nd|rd|th)?|(?:[01]\d|2[0-3])[0-5][05](?:hrs)?|\d{3,4}[ap]m")
_INSIDE_TIME = re.compile(r"\d[:.]\d")
_COUNTED = re.compile(COUNTED)
_new_tuple = tuple.__new__  # Twice as fast as calling Word.


def split(text: str) -> list[Word]:
    """The words, signs and ``. , ?`` of a text. Of a very long one, only the two ends are read."""
    if len(text) > _MAX_CHARACTERS:
        half = _MAX_CHARACTERS // 2
        shift = len(text) - half
        return split(text[:half]) + [Word(word, start + shift, end + shift) for word, start, end in split(text[shift:])]
    entities = list(ENTITY.finditer(text)) if "&" in text else []
    if text.isascii() and not entities:
        return _split_folded(text.lower().replace("`", "'"))
    folded = [_fold(character) for character in text]
    for entity in entities:
        folded[entity.start() : entity.end()] = [""] * len(entity[0])
        folded[entity.start()] = "".join(map(_fold, decoded(entity[0])))
    origin = [at for at, characters in enumerate(folded) for _ in characters] + [len(text)]
    return [
        Word(word, origin[start], max(origin[end], origin[end - 1] + 1))
        for word, start, end in _split_folded("".join(folded))
    ]


def without_stray_punctuation(words: list[Word]) -> list[Word]:
    """Keep a punctuation mark only directly after a word."""
    kept = []
    after_word = False
    for word in words:
        is_word = word[0] not in PUNCTUATION
        if is_word or after_word:
            kept.append(word)
        after_word = is_word
    return kept


@lru_cache(maxsize=4096)
def _fold(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    parts = unicodedata.normalize("NFKD", _LOOK_ALIKES.get(character, character))
    return "".join(part for part in parts if unicodedata.category(part) not in ("Mn", "Cf")).lower()


def _split_folded(text: str) -> list[Word]:
    words: list[Word] = []
    done = 0
    if _MAY_HOLD_CODE.search(text):
        for match in _CODE.finditer(text):
            if match["sure"] or _is_code(match):
                words += _plain_words(text, done, match.start())
                words.append(Word(match[0].replace(" ", ""), *match.span()))
                done = match.end()
    return words + _plain_words(text, done, len(text))


def _plain_words(text: str, start: int, end: int) -> list[Word]:
    found = _WORD.finditer(text, start, end)
    return [_new_tuple(Word, (match[1] or _tidy(match[0]), *match.span())) for match in found]


def _tidy(word: str) -> str:
    if len(word) == 1:
        return _SIGNS.get(word, word)
    word = word.translate(_TIDY)
    return word[:-3] if word.count(":") == 2 else word


def _is_code(match: re.Match[str]) -> bool:
    """Whether joined parts are one thing, as "ab-1234/x" and "2024-03-05" are and "4-star" and "2-3pm" are not."""
    parts = re.split("[-/_]", match[0])
    numbered = [part for part in parts if not part.isalpha()]
    letters = [part for part in parts if part.isalpha()]
    text, (start, end) = match.string, match.span()
    if not numbered or _INSIDE_TIME.match(text, end - 1) or (start > 1 and _INSIDE_TIME.match(text, start - 2)):
        return False
    if any(part in ("w", "ish", "am", "pm") or _COUNTED.match(f"{part} ") for part in letters):
        return False
    if len(numbered) == 1 and any(len(part) > 3 for part in letters):
        return False
    if len(numbered) > 2 or not all(map(_SMALL_OR_TIME.fullmatch, numbered)):
        return True
    lettered = any(len(part) == 1 for part in letters) or (parts[0].isalpha() and len(parts[0]) == 2)
    return lettered or (parts[0].isalpha() and numbered[0].isdecimal() and len(numbered[0]) == 4)
