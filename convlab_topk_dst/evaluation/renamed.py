"""Dialogues with names, towns and times that training never saw, to measure tracking of unknown values."""

from __future__ import annotations

import random
import re
import string
from typing import Callable, Collection, Iterable

from ..data.dialogues import Dialogue
from ..data.renaming import Renamer
from ..ontology.slots import DONTCARE, EMPTY, Ontology, Slot, State
from ..support.word_lists import word_lists

_KINDS = (
    ("date", r"/.*\b(date|day|time)\b"),
    ("food", r"/(food|cuisine)$|^restaurant.*/category$"),
    ("street", r"/(?!.*\b(e ?mail|ip|web)\b).*\b(address|street)$"),
    ("restaurant", r"^restaurant.*/name$|/restaurant name$"),
    ("hotel", r"^hotel.*/(place )?name$|/hotel name$"),
    ("attraction", r"^attraction.*/name$|/(attraction|theater|theatre|venue) name$"),
    ("place", r"^(taxi|ride).*/(departure|destination)$"),
    ("town", r"/.*\b(city|town)\b|^(train|bus|flight).*/(departure|destination|origin|from|to)( location)?$"),
    ("person", r"/(recipient|receiver|sender|contact|customer|passenger|guest|person)( name)?$"),
)
_PLACES = ("restaurant", "hotel", "attraction", "restaurant", "hotel", "attraction", "street")
_KEPT = re.compile(r"an?d?|at|by|de|for|from|in|o[fnr]|the|to|com|org|net|www", re.IGNORECASE)


def renamed(dialogues: Iterable[Dialogue], ontology: Ontology, open_labels: Collection[str]) -> list[Dialogue]:
    """Copies with the names and towns of these slots replaced, and the times shifted. Foods and dates stay.

    A dialogue's new values depend on that dialogue alone, so any sample of a split is renamed as the whole split is.
    """
    renamer = Renamer(ontology, open_labels)
    return [renamer(one, _draw, random.Random(f"{one.id} {one.exchanges[0].user}")) for one in dialogues]


def became_known(
    gold_states: Iterable[State | None], predicted_states: Iterable[State], ontology: Ontology
) -> tuple[int, int]:
    """How many unknown gold values were predicted as a known value, and how many there are, over turns and slots.

    A value is known if any slot lists it. Times and numbers, which a slot takes without listing them, do not count.
    """
    known = {key for slot in ontology.slots for key in slot.values} - {EMPTY, DONTCARE}
    slots = [slot for slot in ontology.slots if slot.kind == "text"]
    mistaken = unknown = 0
    for gold, predicted in zip(gold_states, predicted_states):
        for slot in slots:
            label = (gold or {}).get(slot.domain, {}).get(slot.name) or EMPTY
            keys = {ontology.key(value) for value in label.split("|")} - {EMPTY, DONTCARE}
            if keys and keys.isdisjoint(known):
                unknown += 1
                mistaken += ontology.key(predicted.get(slot.domain, {}).get(slot.name) or EMPTY) in known
    return mistaken, unknown


def held_out() -> dict[str, tuple[str, ...]]:
    """The lists that ``renamed`` draws on, by kind. Training must not use their entries."""
    return word_lists(__file__)


def kind_of(slot: Slot) -> str | None:
    """What a slot holds, where its domain and name tell."""
    label = slot.label.lower().replace("_", " ")
    return next((kind for kind, pattern in _KINDS if re.search(pattern, label)), None)


def same_shape(value: str, rng: random.Random, word: Callable[[], str]) -> str:
    """The value with other digits, other letters in its codes, and a ``word()`` of like case for each of its words."""

    def character(old: str, leading: bool) -> str:
        if old.isdigit():
            return rng.choice(string.digits[1:] if leading and old != "0" else string.digits)
        return rng.choice(string.ascii_uppercase if old.isupper() else string.ascii_lowercase)

    def piece(match: re.Match[str]) -> str:
        old = match[0]
        if _KEPT.fullmatch(old) and old != value and not old.isupper():
            return old
        if not old.isalpha() or len(old) < 3 or (old.isupper() and len(old) < 5):
            return "".join(character(letter, at == 0) for at, letter in enumerate(old))
        new = word()
        return new.upper() if old.isupper() else new.capitalize() if old[0].isupper() else new.lower()

    return re.sub(r"(?!(?<=\w['’])s\b)[^\W_]+", piece, value)


def _draw(slot: Slot, old: str, rng: random.Random) -> str | None:
    kind = kind_of(slot)
    if kind in ("food", "date"):
        return None
    if kind is None:
        return same_shape(old, rng, lambda: rng.choice(held_out()["word"]))
    return rng.choice(held_out()[rng.choice(_PLACES) if kind == "place" else kind])
