"""Count and compare what an exchange mentions, which a small network is slow to learn.

A hint decides nothing: the network reads "the second one" or "this evening", and chooses. Released checkpoints were
trained on these rules, so what they get must not change.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Dict, Iterator, NamedTuple, Sequence

from ..text.types import PUNCTUATION, TIME, Form, Hint, Mention, Word
from .mentions import MentionFinder
from .slots import Ontology
from .types import has_type

Bits = Dict[int, int]
"""By a word's position, a bit for each hint that holds."""

_BEFORE_NOON, _FROM_NOON = 1 << Hint.BEFORE_NOON, 1 << Hint.FROM_NOON
_HALVES = {
    **dict.fromkeys(("morning", "mornings"), _BEFORE_NOON),
    **dict.fromkeys(("afternoon", "afternoons", "evening", "evenings", "night", "tonight", "pm"), _FROM_NOON),
}
_MORNING_MEAL = re.compile(r"(?i)(?<!and )(?<!& )(?<!with )(?<!free )\b(?:breakfast|brunch)\b(?! (?:is )?incl)")
"""Not as part of a stay: "bed and breakfast", "breakfast included"."""
_LATER_MEAL = re.compile(r"(?i)\b(?:lunch|dinner|supper)\b")
_PLACE_WORDS = {
    Hint.FIRST: "first 1st 1 former",
    Hint.SECOND: "second 2nd 2",
    Hint.THIRD: "third 3rd 3",
    Hint.FOURTH: "fourth 4th 4",
    Hint.FIFTH: "fifth 5th 5",
    Hint.LAST: "last latter final",
    Hint.NEXT_TO_LAST: "penultimate",
    Hint.MIDDLE: "middle",
    Hint.LEAST: "earlier earliest sooner soonest",
    Hint.GREATEST: "later latest",
}
_PLACES = {word: 1 << hint for hint, words in _PLACE_WORDS.items() for word in words.split()}
_JOINS = frozenset([*PUNCTUATION, "and", "or", "but", "while", "whereas"])
_BEFORE_ADDRESS = frozenset(["on", "in", "near", "off"])
_CONTRACTIONS = frozenset(["theres", "heres", "thats", "its", "weve", "youve", "youll", "youre", "theyre"])
_NAME = re.compile("C(?:j{0,2}C)*")
_NO_ITEMS = (Form.NESTED, Form.BARE_HOUR, Form.AFTERNOON, Form.SUM)
_TIMES, _DATES, _NUMBERS, _NAMES = "time", "date", "number", "name"


class Said(NamedTuple):
    """An utterance, with its mentions by the positions of words."""

    text: str
    words: Sequence[Word]
    mentions: Sequence[Mention]


class _Item(NamedTuple):
    """A place in a list: a mention, or a name that is not known."""

    first: int
    last: int
    key: str


class Hinter:
    def __init__(self, ontology: Ontology, finder: MentionFinder) -> None:
        self._ontology, self._finder, self._rows = ontology, finder, ontology.rows
        self._open = {slot.name for slot in ontology.slots if slot.open}
        self._sort_of = lru_cache(maxsize=16384)(self._sort)

    def __call__(self, system: Said, user: Said) -> tuple[tuple[Bits, Bits], int]:
        """Each speaker's hints, and the half of the day that the user names, or else the system."""
        hints = _halves(system), _halves(user)
        named = set(hints[1].values()) or set(hints[0].values())
        counted = _named_places(user)
        for items in self._lists(system, self._unknown_names(system)):
            places = _places(items)
            for at, place_bits in enumerate(places):
                if place_bits & counted:
                    places[at] |= 1 << Hint.COUNTED
            _mark(hints[0], items, places)
            _mark(hints[0], items, self._echoes(items, system, user))
        for items in self._lists(user):
            _mark(hints[1], items, _places(items))
        return hints, named.pop() if len(named) == 1 else 0

    def _lists(self, said: Said, names: Sequence[_Item] = ()) -> Iterator[list[_Item]]:
        """The values of each sort, where there are several. ``names`` join the longest list that can hold them."""
        sorts: dict[str, list[_Item]] = {}
        for first, last, key, form in said.mentions:
            inside = any(name.first <= last and first <= name.last for name in names)
            if form not in _NO_ITEMS and not inside and said.words[first].text != "one":
                items = sorts.setdefault(self._sort_of(key), [])
                if not items or (items[-1].last < first and all(key != item.key for item in items)):
                    items.append(_Item(first, last, key))
        if names:
            fitting = [sort for sort in sorts if sort in self._open and len(sorts[sort]) >= len(names)]
            sort = _NAMES if _NAMES in sorts else max(fitting, key=lambda fit: len(sorts[fit]), default=_NAMES)
            sorts[sort] = sorted([*sorts.get(sort, ()), *names])
        return (items for items in sorts.values() if len(items) > 1)

    def _unknown_names(self, said: Said) -> list[_Item]:
        """Runs of capitalised words that are no mention and no address. A sentence's first word may be any word."""
        text, words, mentions = said
        shape = "".join(_shape(word, text) for word in words)
        names = []
        for run in _NAME.finditer(shape):
            first, last = run.start(), run.end() - 1
            before = words[first - 1].text if first else "."
            opens = before in (".", "?")
            if opens and first == last and self._finder.is_ordinary(words[first].text):
                continue
            spare = opens + (words[first + opens].text == "the" if first < last else 0)
            known = any(mention.first <= min(first + spare, last) and last <= mention.last for mention in mentions)
            if not known and before not in _BEFORE_ADDRESS and not before.isdecimal():
                names.append(_Item(first, last, ""))
        return names

    def _sort(self, key: str) -> str:
        """Values are of one sort if the narrowest slots that take them have one name, as hotels and cafes have."""
        if TIME.fullmatch(key) or key.isdecimal():
            return _NUMBERS if key.isdecimal() else _TIMES
        slots = [self._rows[position] for position in self._finder.slots_of(key)]
        if not slots or has_type(key, "date"):
            return _DATES if has_type(key, "date") else ""
        narrowest = min(slots, key=lambda slot: len(slot.values))
        return narrowest.description if narrowest.kind == "item" else narrowest.name

    def _echoes(self, items: list[_Item], system: Said, user: Said) -> list[int]:
        """An item is described by the words up to the last comma or conjunction before the next."""
        cuts = [0]
        for one, other in zip(items, items[1:]):
            joins = (at for at in range(other.first - 1, one.last, -1) if system.words[at].text in _JOINS)
            cuts.append(next(joins, other.first))
        repeated = self._terms(user, 0, len(user.words))
        shared = [repeated & self._terms(system, *cut) for cut in zip(cuts, [*cuts[1:], len(system.words)])]
        counts = [len(terms) for terms in shared]
        best = max(counts)
        has_winner = counts.count(best) == 1
        return [1 << Hint.ECHOED if has_winner and count == best else 0 for count in counts]

    def _terms(self, said: Said, start: int, end: int) -> set[str]:
        """The longer words and the values in a stretch. "One" mostly stands for a noun here."""
        stems = {self._ontology.text.stem(word.text) for word in said.words[start:end] if len(word.text) > 3}
        inside = (mention for mention in said.mentions if start <= mention.first < end)
        mentions = (mention for mention in inside if mention.form != Form.AFTERNOON)
        return stems.union(mention.key for mention in mentions if said.words[mention.first].text != "one")


def of_time(key: str, named: int) -> int:
    """The hints for a mention of this value, given the half of the day that its exchange names."""
    time = TIME.fullmatch(key)
    if not time:
        return 0
    half = _BEFORE_NOON if int(time[1]) < 12 else _FROM_NOON
    agreement = 1 << (Hint.NAMED_HALF if half == named else Hint.OTHER_HALF) if named else 0
    return half | agreement | (int(time[1]) < 6) << Hint.SMALL_HOURS


def half_of_meal(utterances: Sequence[str]) -> int:
    """A bare hour mostly means the afternoon or the evening, so only the morning's meals need a hint."""
    text = "\n".join(utterances)
    return _BEFORE_NOON if _MORNING_MEAL.search(text) and not _LATER_MEAL.search(text) else 0


def _halves(said: Said) -> Bits:
    """Not in a greeting, nor where nights are counted."""
    before = ["", *(word.text for word in said.words)]
    return {
        at: _HALVES[word.text]
        for at, word in enumerate(said.words)
        if word.text in _HALVES and before[at] not in ("good", "a", "one", "per") and not before[at].isdecimal()
    }


def _shape(word: Word, text: str) -> str:
    """``C`` for a capitalised word other than "I'd" or "There's", and ``j`` for one that may join two in a name."""
    typed = text[word.start : word.end]
    if typed[:1].isupper() and typed[1:2].isalpha() and not typed.isupper() and word.text not in _CONTRACTIONS:
        return "C"
    return "j" if typed in ("of", "the", "&", "de", "la", "du") else " "


def _named_places(said: Said) -> int:
    """A plain number may name a place only where no other word does."""
    words = {word.text for word in said.words} & _PLACES.keys()
    return sum({_PLACES[word] for word in {word for word in words if not word.isdecimal()} or words})


def _places(items: list[_Item]) -> list[int]:
    bits = [1 << Hint.FIRST + at if at <= Hint.FIFTH - Hint.FIRST else 0 for at in range(len(items))]
    bits[-1] |= 1 << Hint.LAST
    bits[-2] |= 1 << Hint.NEXT_TO_LAST
    bits[len(items) // 2] |= len(items) % 2 << Hint.MIDDLE
    digits = [item.key.replace(":", "").replace("-", "") for item in items]
    if all(map(str.isdecimal, digits)):
        sizes = list(map(int, digits))
        bits[sizes.index(min(sizes))] |= 1 << Hint.LEAST
        bits[sizes.index(max(sizes))] |= 1 << Hint.GREATEST
    return bits


def _mark(hints: Bits, items: list[_Item], bits: list[int]) -> None:
    for item, item_bits in zip(items, bits):
        for at in range(item.first, item.last + 1):
            hints[at] = hints.get(at, 0) | item_bits
