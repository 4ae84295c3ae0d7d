"""The short names by which phrasings know MultiWOZ's slots, and the values that the closed ones take."""

from __future__ import annotations

from functools import lru_cache
from typing import Dict, Tuple

Key = Tuple[str, str]
"""A domain and the short name of one of its slots."""

Labels = Dict[Key, str]
"""The slots that have a value."""

SLOTS = {
    "restaurant": ("name", "food", "price", "area", "people", "day", "time"),
    "hotel": ("name", "price", "stars", "area", "parking", "internet", "people", "stay", "day", "type"),
    "attraction": ("name", "area", "type"),
    "train": ("from", "to", "day", "leave", "arrive", "people"),
    "taxi": ("from", "to", "leave", "arrive"),
}
"""In the order in which a sentence usually gives them."""

DOMAINS = tuple(SLOTS)
NAMES = frozenset(name for names in SLOTS.values() for name in names)
REQUESTS = {
    "restaurant": ("address", "area", "food", "phone", "postcode", "price", "ref"),
    "hotel": ("address", "area", "internet", "parking", "phone", "postcode", "price", "ref", "stars", "type"),
    "attraction": ("address", "area", "fee", "phone", "postcode", "type"),
    "train": ("arrive", "duration", "leave", "price", "ref", "id"),
    "taxi": ("phone", "type"),
}
DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
CLOSED = {
    "price": ("cheap", "moderate", "expensive"),
    "area": ("centre", "north", "south", "east", "west"),
    "day": DAYS,
    "parking": ("yes", "no"),
    "internet": ("yes", "no"),
}
HOTEL_TYPE: Key = ("hotel", "type")
HOTEL_TYPES = ("hotel", "guesthouse")
MAYBE_HOTEL = "hotel|"
COUNTS = {"people": range(1, 31), "stay": range(1, 31), "stars": range(6)}
TIMES = ("time", "leave", "arrive")
PLACES = ("name", "from", "to")

_FULL = {
    "price": "price range",
    "time": "book time",
    "people": "book people",
    "stay": "book stay",
    "day": "book day",
    "from": "departure",
    "to": "destination",
    "leave": "leave at",
    "arrive": "arrive by",
    "fee": "entrance fee",
    "id": "train id",
}


class Misfit(Exception):
    """What was drawn does not go together, and must be drawn again."""


def full_name(key: Key) -> str:
    """The ontology's name for a slot or a request."""
    domain, name = key
    return name if domain == "train" and name in ("day", "price") else _FULL.get(name, name)


@lru_cache(maxsize=None)
def resolve(name: str, domain: str, x: str) -> Key:
    """The slot that ``area``, ``hotel.area`` or ``X`` means in a scene. The domain may lack it."""
    other, _, name = name.rpartition(".")
    return other or domain, x if name == "X" else name


def exists(key: Key) -> bool:
    return key[1] in SLOTS[key[0]]


def family(name: str) -> str:
    """Slots of one family can share a numbered value."""
    if name in TIMES:
        return "time"
    return "place" if name in PLACES else "count" if name in COUNTS or name == "n" else name


def is_definite(label: str | None) -> bool:
    """Whether a label is one value that can be said again. A time may leave the half of the day open."""
    return bool(label) and label != "dontcare" and ("|" not in str(label) or ":" in str(label))
