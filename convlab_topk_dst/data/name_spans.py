"""Find where raw text says a name: whole, in part or mistyped."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import combinations
from typing import Collection, Container, Iterable, Iterator, NamedTuple, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..text.v1 import stem, words

_TOKEN = re.compile(r"[^\W_]+(?:['’]\w+)?|&")
_POSSESSIVE = re.compile(r"['’]s$", re.IGNORECASE)
_ADDRESS = re.compile(r"\b(?:address|located)\b[^.?!]*, *$", re.IGNORECASE)
_MAX_PARTED_WORDS = 8


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


SMALL = _stems("a an and at by de for from in of on or the to train")
_ROADS = _stems("street st road rd lane way avenue terrace parade drive close")
GENERIC = SMALL | _stems(
    "airport area art ask b bar bed breakfast cafe centre church cinema city club college food gallery garden guest"
    " guesthouse hall hotel house inn kitchen lodge museum park place pool restaurant road station street theatre town"
    " all good great home little new old one people time university"
)
"""Words that do not tell one name from another."""
_LODGINGS = ("bandb", "bb", "bedandbreakfast", "guesthouse")


class Token(NamedTuple):
    start: int
    end: int
    stem: str


class Found(NamedTuple):
    """A run of tokens, and the names that it spells whole and in part."""

    first: int
    last: int
    whole: frozenset[str]
    part: frozenset[str]


@lru_cache(maxsize=65536)
def _stem(word: str) -> str:
    return "".join(stem(piece) for piece in words(_POSSESSIVE.sub("", word)))


def tokens(text: str) -> list[Token]:
    return [Token(match.start(), match.end(), _stem(match[0])) for match in _TOKEN.finditer(text)]


@lru_cache(maxsize=65536)
def name_stems(name: str) -> tuple[str, ...]:
    """Without a leading "the"."""
    found = tuple(token.stem for token in tokens(name))
    return found[1:] if found[:1] == ("the",) and len(found) > 1 else found


def corrected(word: str, vocabulary: Sequence[str]) -> str:
    """The vocabulary's word of which this is a typing mistake, else the word itself."""
    if len(word) < 5 or not word.isalpha():
        return word
    nearest = process.extractOne(word, vocabulary, scorer=OSA.distance, score_cutoff=1 if len(word) < 8 else 2)
    return nearest[0] if nearest and nearest[0][0] == word[0] else word


def parts(name: Sequence[str], vague: Collection[str]) -> Iterator[str]:
    """The ways to shorten a name, with its first word that is not ``vague``, as run-together stems."""
    anchor = next((at for at, word in enumerate(name) if word not in vague and not word.isdecimal()), None)
    if anchor is None or len(name) > _MAX_PARTED_WORDS:
        return
    for size in range(1, len(name) + 1):
        for kept in combinations(range(len(name)), size):
            if anchor in kept and name[kept[0]] not in SMALL and name[kept[-1]] not in SMALL:
                yield "".join(name[at] for at in kept)
    whole = "".join(name)
    for kind in (*_LODGINGS, "house", "lodge"):
        if whole.endswith(kind) and (kind in _LODGINGS or name[-1] == kind):
            yield from (start + other for start in (whole[: -len(kind)], whole) for other in _LODGINGS)
            break


class Spellings:
    """Phrases, as run-together stems, and the keys of the names that each spells."""

    def __init__(self) -> None:
        self._whole: dict[str, frozenset[str]] = {}
        self._part: dict[str, frozenset[str]] = {}
        self._prefixes: set[str] = set()

    def add(self, key: str, phrases: Iterable[str], whole: bool) -> None:
        table = self._whole if whole else self._part
        for phrase in phrases:
            table[phrase] = table.get(phrase, frozenset()) | {key}
            self._prefixes.update(phrase[:end] for end in range(1, len(phrase) + 1))

    def find(self, stems: Sequence[str]) -> Iterator[Found]:
        nothing: frozenset[str] = frozenset()
        for first, phrase in enumerate(stems):
            last = first
            while phrase in self._prefixes:
                if phrase in self._whole or phrase in self._part:
                    yield Found(first, last, self._whole.get(phrase, nothing), self._part.get(phrase, nothing))
                last += 1
                if last == len(stems):
                    break
                phrase += stems[last]


def same_name(one: str, other: str) -> bool:
    """Whether one is a part of the other, or its initials."""
    short, long = sorted((name_stems(one), name_stems(other)), key=len)
    return set(short) <= set(long) or short == ("".join(word[:1] for word in long),)


def in_address(text: str, read: Sequence[Token], run: Found) -> bool:
    """Whether a run names a road ("Milton Road") or ends an address ("located at Mill Lane, Milton")."""
    start, end = read[run.first].start, read[run.last].end
    if run.last + 1 < len(read) and read[run.last + 1].stem in _ROADS and text[end] == " ":
        return True
    return not run.whole and bool(_ADDRESS.search(text, 0, start))


def enough_alone(text: str, read: Sequence[Token], run: Found, word: str, venues: Container[str]) -> bool:
    """Whether a single token, which was corrected to ``word``, is surely a name and not an ordinary word."""
    token = read[run.first]
    marked = _stands_out(text, token.start)
    count = word.isdecimal() and len(word) < 3 and not text.endswith(("$", "£", "€", "#"), 0, token.start)
    if count or (word != token.stem and len(word) < 7):
        return False
    if word in GENERIC:
        return marked and any(key in venues for key in run.whole)
    if run.whole:
        return True
    neighbours = [*read[max(run.first - 1, 0) : run.first], *read[run.first + 1 : run.first + 2]]
    for other in neighbours:
        touches = 1 in (other.start - token.end, token.start - other.end)
        if touches and len(other.stem) > 2 and other.stem not in GENERIC and _stands_out(text, other.start):
            return False
    return marked or len(word) > 5 or (run.first > 0 and neighbours[0].stem == "the")


def _stands_out(text: str, start: int) -> bool:
    """Whether a word has a capital that is not just the sentence's."""
    return text[start].isupper() and text[:start].rstrip()[-1:] not in ("", ".", "?", "!")


def fitted(text: str, start: int, end: int, old: Collection[str], new: str) -> tuple[int, int, str, str]:
    """Fit a new name where one with the spellings ``old`` stood.

    Gives the start and end of what to replace, the article to write there, and the name to write after it.
    """
    for spelling in old:  # Signs that belong to the value, as in "$20" and "C++".
        before, after = re.findall(r"^[^\w\s]*|[^\w\s]*$", spelling.strip())[:2]
        start -= len(before) * text.endswith(before, 0, start)
        end += len(after) * text.startswith(after, end)
    if _POSSESSIVE.search(text[start:end]):
        owner = re.sub(r"['’]", "", text[start:end].split()[-1].lower())
        if not any(owner in re.sub(r"['’]", "", spelling.lower()).split() for spelling in old):
            end += 0 if _POSSESSIVE.search(new) else -2

    said = text[start:end]
    wants_article = new[:4].lower() == "the "
    name = new[4:] if wants_article else new
    name = name.lower() if said.islower() else name.upper() if said.isupper() and len(said) > 4 else name
    previous = re.search(r"\b(the|an?|this|that|your|my|our) +$", text[max(start - 12, 0) : start], re.IGNORECASE)
    if not previous:
        opens = said[0].isupper() and not _stands_out(text, start)
        return start, end, ("The " if opens else "the ") if wants_article else "", name
    if previous[1].lower() == "the" and not wants_article and any(s[:4].lower() == "the " for s in old):
        return start - len(previous[0]), end, "", name
    if previous[1] in ("a", "an"):
        return start - len(previous[0]), end, "an " if name[0].lower() in "aeio" else "a ", name
    return start, end, "", name
