"""Drawing a slot's value, saying it, and spelling it as a label."""

from __future__ import annotations

import re
from dataclasses import dataclass
from random import Random
from typing import Collection

from convlab_topk_dst.errors import TrackerError
from convlab_topk_dst.ontology.slots import DONTCARE, Ontology

from ..invented import invent
from . import clock
from .slots import CLOSED, COUNTS, HOTEL_TYPE, HOTEL_TYPES, PLACES, SLOTS, TIMES, Key, Misfit, full_name
from .things import in_words

_COUNTS = {
    "people": (*range(1, 13), *range(1, 9), *range(1, 9), *range(2, 7)),
    "stay": (*range(1, 15), *range(1, 8), *range(1, 8), *range(1, 6)),
    "stars": (0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5),
    "n": (2, 3, 4, 5, 6),
}
_SHORT_DAYS = {"tuesday": ("tue", "tues"), "wednesday": ("wed", "weds"), "thursday": ("thu", "thur", "thurs")}
_SPELLINGS = {
    "centre": ("centre", "centre", "center"),
    "guesthouse": ("guesthouse", "guest house"),
    "theatre": ("theatre", "theatre", "theater"),
    "nightclub": ("nightclub", "night club"),
}
_VENUES = ("restaurant", "hotel", "attraction")
_UNKNOWN_NAMES, _UNKNOWN_TOWNS, _UNKNOWN_FOODS = 0.4, 0.3, 0.15


@dataclass
class SlotValue:
    text: str
    """As it is labelled."""
    written: str = ""
    """As it is said, where that differs."""
    open: bool = False
    """Whether it is a time of which nobody has said the half of the day."""

    @property
    def label(self) -> str:
        return clock.either_half(clock.read_time(self.text) or 0) if self.open else self.text


class Values:
    def __init__(self, ontology: Ontology, rng: Random) -> None:
        self.ontology, self.rng = ontology, rng
        labels = {(d, name): f"{d}/{full_name((d, name))}" for d, names in SLOTS.items() for name in names}
        missing = [label for label in labels.values() if label not in ontology.index]
        if missing:
            raise TrackerError(f"the phrasings are for MultiWOZ, and the ontology lacks {', '.join(missing)}")
        self.slots = {key: ontology.slots[ontology.index[label]] for key, label in labels.items()}
        self.known = {
            key: [(slot.spell(k), written) for k, written in (slot.database or slot.values).items() if k != DONTCARE]
            for key, slot in self.slots.items()
        }
        self.near = {key: [written for _, written in known] for key, known in self.known.items()}
        self._venues = {written for venue in _VENUES for written in self.near[venue, "name"]}
        self.written = {text: written for key in labels if key[1] in PLACES for text, written in self.known[key]}

    def draw(self, key: Key, styles: Collection[str] = ()) -> SlotValue:
        (domain, name), rng = key, self.rng
        if name in TIMES:
            meal = name == "time"
            settled = meal or any(style in clock.PARTS for style in styles)
            return SlotValue(clock.write_time(clock.draw_time(rng, meal, styles)), open=not settled)
        if name in _COUNTS:
            return SlotValue(str(rng.choice(_COUNTS[name])))
        if name in CLOSED or key == HOTEL_TYPE:
            return SlotValue(rng.choice(CLOSED.get(name, HOTEL_TYPES)))
        kind, source, unknown = domain, key, _UNKNOWN_NAMES
        if name == "type":
            unknown = 0.0
        elif name == "food":
            kind, unknown = "food", _UNKNOWN_FOODS
        elif domain == "train" or (domain == "taxi" and rng.random() < 0.1):
            kind, source, unknown = "town", ("train", "to"), _UNKNOWN_TOWNS
        elif domain == "taxi":
            venue = rng.choice(_VENUES)
            kind, source = rng.choice((venue, "place")), (venue, "name")
        if self.known[source] and "new" not in styles and rng.random() >= unknown:
            return SlotValue(*rng.choice(self.known[source]))
        if name == "type":
            raise TrackerError("the phrasings are for MultiWOZ, and the ontology has no types of attraction")
        written = invent(kind, rng, () if kind == "place" else self.near[source])
        return SlotValue(re.sub(r"^the ", "", written.lower()), written)

    def recall(self, key: Key, label: str | None) -> SlotValue:
        """The value of a label."""
        if not label or label == DONTCARE:
            raise Misfit(f"{'.'.join(key)} has no value")
        if key[1] in TIMES and clock.read_time(label) is not None:
            return SlotValue(label.partition("|")[0], open="|" in label)
        if "|" in label or not self.allows(key, label):
            raise Misfit(f"{'.'.join(key)} has no one value")
        return SlotValue(label, self.written.get(label, ""))

    def allows(self, key: Key, text: str) -> bool:
        name = key[1]
        if text in ("", DONTCARE):
            return True
        if name in TIMES:
            return len(text) == 5 and clock.read_time(text) is not None
        if name in COUNTS:
            return text.isdecimal() and int(text) in COUNTS[name]
        if name in CLOSED or key == HOTEL_TYPE:
            return text in CLOSED.get(name, HOTEL_TYPES)
        return name != "type" or self.ontology.key(text) in self.slots[key].values

    def spell(self, key: Key, label: str) -> str:
        """A label as the ontology spells it."""
        if "|" in label:
            return "|".join(dict.fromkeys(self.spell(key, text) for text in label.split("|")))
        if not self.allows(key, label):
            raise Misfit(f"{label!r} is no value of {'.'.join(key)}")
        if key[1] in (*PLACES, "food", "type") and label:
            return self.slots[key].values.get(self.ontology.key(label), label.lower())
        return label

    def say(self, key: Key, value: SlotValue, style: str = "", old: bool = False) -> str:
        name, rng, text = key[1], self.rng, value.text
        if name in TIMES:
            return self._say_time(name == "time", value, style, old)
        if name in _COUNTS:
            return in_words(int(text)) if rng.random() < 0.4 else text
        if name == "day":
            if style == "short" or rng.random() < 0.06:
                text = rng.choice(_SHORT_DAYS.get(text, (text[:3],)))
            return text.capitalize() if rng.random() < 0.7 else text
        text = value.written or text
        if name not in PLACES:
            text = rng.choice(_SPELLINGS.get(text, (text,)))
            return text.capitalize() if name == "food" and rng.random() < 0.3 else text
        if text.lower().startswith("the "):
            text = text[4:] if rng.random() < 0.25 else text
        elif key[0] != "train" and text in self._venues and rng.random() < 0.2:
            text = f"the {text}"
        if rng.random() < 0.3:
            return text.lower()
        return re.sub(r"(?<![\w'])(?!(?:the|and|of|on|at|by)\b)[a-z]", lambda match: match[0].upper(), text)

    def _say_time(self, meal: bool, value: SlotValue, style: str, old: bool) -> str:
        rng, minutes = self.rng, clock.read_time(value.text) or 0
        if style == "hour":
            if minutes % 60:
                raise Misfit("the time is not a whole hour")
            return clock.say_hour(rng, minutes)
        if style in clock.PARTS:
            first, last = clock.PARTS[style]
            if not first <= minutes // 60 <= last:
                raise Misfit(f"the time is not in the {style}")
            value.open = False
            return clock.say_open(rng, minutes)
        spoken = style == "spoken"
        may_stay_open = clock.is_mealtime(minutes) if meal else spoken
        if (old and value.open) or (may_stay_open and rng.random() < (0.6 if spoken else 0.3)):
            if not spoken and not minutes % 60 and rng.random() < 0.2:
                return clock.say_hour(rng, minutes) + rng.choice(("ish", "ish", "-ish"))
            return clock.say_open(rng, minutes, spoken)
        value.open = False
        return clock.say_settled(rng, minutes, spoken)
