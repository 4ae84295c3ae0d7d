"""Invented names for training, varied enough that a network must find a name by its context and not from a list."""

from __future__ import annotations

import random
import re
from functools import lru_cache
from typing import Any, Callable, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from convlab_topk_dst.errors import TrackerError
from convlab_topk_dst.evaluation.renamed import held_out, kind_of, same_shape
from convlab_topk_dst.ontology.slots import Slot
from convlab_topk_dst.support.word_lists import word_lists
from convlab_topk_dst.text.v1 import stems, value_key

KINDS = ("restaurant", "hotel", "attraction", "town", "place", "food", "person", "street")
_NEAR_MISSES = 0.3
_MAX_WORDS = 5
_ATTEMPTS = 200
_ENGLISH = ("en_GB", "en_US", "en_IE", "en_IN")
_OTHER_LOCALES = ("fr_FR", "de_DE", "es_ES", "it_IT", "pt_BR", "nl_NL", "sv_SE", "cs_CZ", "fi_FI", "id_ID", "ro_RO")
# Faker lists Italy's towns in an order that changes from one process to the next.
_CITY_LOCALES = tuple(locale for locale in _ENGLISH + _OTHER_LOCALES if locale != "it_IT")
_KIND_WORDS = {"restaurant": "eatery", "hotel": "lodging", "attraction": "sight", "town": "town_last", "place": "sight"}
_SMALL_WORDS = frozenset(("a", "an", "and", "at", "by", "de", "for", "from", "in", "of", "on", "or", "the", "to"))
_HOLE = re.compile(r"{(\w+)}")


def invent(kind: str, rng: random.Random, near: Sequence[str] = ()) -> str:
    """A cased name of one of the ``KINDS``, which may start with "the ".

    ``near`` are known names. The result is none of them, but about 30% of venues and towns share a word with one.
    """
    if kind not in KINDS:
        raise TrackerError(f"cannot invent a {kind!r}; the kinds are {', '.join(KINDS)}")
    known = _known(tuple(near))
    miss = bool(near) and kind in _KIND_WORDS and rng.random() < _NEAR_MISSES
    for attempt in range(_ATTEMPTS):
        name = _near_miss(kind, rng.choice(near), rng) if miss and attempt < 20 else _expand(kind, rng)
        if len(name.split()) > _MAX_WORDS or value_key(name) in _reserved() or known.resembles(name):
            continue
        venue = kind in ("restaurant", "hotel", "attraction")
        return f"the {name}" if venue and name[:4].lower() != "the " and rng.random() < 0.25 else name
    raise TrackerError(f"cannot invent a {kind} that differs from the {len(near)} known ones")


def like(value: str, rng: random.Random) -> str:
    """A value of the same shape: other words of like case, other digits, and the same punctuation and small words."""

    def word() -> str:
        while True:
            new = _expand(rng.choice(("word", "word", "noun", "last", "first", "syllables")), rng)
            if new.isalpha() and new.isascii() and value_key(new) not in _reserved():
                return new

    for _ in range(_ATTEMPTS):
        new = same_shape(value, rng, word)
        if new != value and value_key(new) not in _reserved():
            return new
    return value


def draw(slot: Slot, old: str, rng: random.Random) -> str | None:
    """Training's new value for a slot, for a ``Renamer``. Dates stay, and so do two foods in three."""
    kind = kind_of(slot)
    if kind == "date" or (kind == "food" and rng.random() > 1 / 3):
        return None
    return invent(kind, rng, tuple(slot.database.values())) if kind else like(old, rng)


class _Known:
    def __init__(self, names: Sequence[str]) -> None:
        self._keys = [value_key(name) for name in names]
        self._words = [frozenset(stems(name)) for name in names]

    def resembles(self, name: str) -> bool:
        """Whether it could be meant as a known name: a respelling or a part of one, with or without a kind word."""
        words = stems(name)
        telling = [word for word in words if word not in _generic()]
        if not telling or any(known.issuperset(telling) for known in self._words):
            return True
        return any(
            process.extractOne(key, self._keys, scorer=OSA.distance, score_cutoff=1 if len(key) < 8 else 2)
            for key in {"".join(words), "".join(telling)}
        )


@lru_cache(maxsize=None)
def _reserved() -> frozenset[str]:
    """The keys of the names that are kept for measuring."""
    return frozenset(value_key(name) for names in held_out().values() for name in names)


@lru_cache(maxsize=64)
def _known(names: tuple[str, ...]) -> _Known:
    return _Known(names)


@lru_cache(maxsize=None)
def _generic() -> frozenset[str]:
    """The stems that say what kind of thing a name is, and not which."""
    lists = word_lists(__file__)
    entries = (entry for name in ("eatery", "lodging", "sight", "terminus") for entry in lists[name])
    return frozenset({*_SMALL_WORDS, *(word for entry in entries for word in stems(entry))})


def _near_miss(kind: str, known: str, rng: random.Random) -> str:
    words = [word if word in _SMALL_WORDS else word.capitalize() for word in known.split()]
    telling = [at for at, word in enumerate(words) if value_key(word) not in _generic()]
    new = _expand(rng.choice(("noun", "noun", "animal", "last", "word", "syllables", "english_town")), rng)
    if not telling:
        return f"{new} {_expand('noun', rng)}"
    at = rng.choice(telling)
    if len(words) > 1 and rng.random() < 0.65:
        words[at] = _expand("adjective", rng) if at == 0 and kind != "town" and rng.random() < 0.4 else new
        return " ".join(words)
    pair = f"{words[at]} {new}" if rng.random() < 0.6 else f"{new} {words[at]}"
    return f"{pair} {_expand(_KIND_WORDS[kind], rng)}" if rng.random() < 0.35 else pair


def _expand(name: str, rng: random.Random) -> str:
    """An entry of a list with its holes filled, or a draw from one of the ``_SOURCES``."""
    if name in _SOURCES:
        return _SOURCES[name](rng)
    text = rng.choice(word_lists(__file__)[name])
    if "{" in text:
        text = _HOLE.sub(lambda hole: _expand(hole[1], rng), text)
    return text.capitalize() if name in ("syllables", "english_town") else text


@lru_cache(maxsize=None)
def _faker(locale: str) -> Any:
    from faker import Factory

    return Factory.create(locale, use_weighting=False)


def _fake(rng: random.Random, english: float = 0.5) -> Any:
    return _seeded(rng.choice(_ENGLISH if rng.random() < english else _OTHER_LOCALES), rng)


def _seeded(locale: str, rng: random.Random) -> Any:
    fake = _faker(locale)
    fake.seed_instance(rng.getrandbits(32))
    return fake


def _plain(text: str) -> str:
    """Without the brackets, commas and slashes of official spellings."""
    return " ".join(re.split(r"[(,/]", text)[0].split())


def _full_name(rng: random.Random) -> str:
    fake = _fake(rng)
    return f"{fake.first_name()} {fake.last_name()}"


_SOURCES: dict[str, Callable[[random.Random], str]] = {
    "first": lambda rng: _fake(rng).first_name().split()[0],
    "last": lambda rng: _fake(rng, 0.65).last_name(),
    "full_name": _full_name,
    "city": lambda rng: _plain(_seeded(rng.choice(_CITY_LOCALES), rng).city()),
    "foreign_street": lambda rng: " ".join(re.sub(r"[(),/]", " ", _fake(rng, 0.2).street_address()).split()),
    "word": lambda rng: _seeded("en_US", rng).word().capitalize(),
    "number": lambda rng: str(rng.randint(1, rng.choice((20, 99, 99, 300, 2000)))),
}
