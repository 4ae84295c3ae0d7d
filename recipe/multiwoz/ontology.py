"""MultiWOZ's ontology, with its types declared, and the same for made-up towns."""

from __future__ import annotations

from dataclasses import replace
from random import Random
from typing import Container, NamedTuple

from convlab_topk_dst.data.corpus import Corpus
from convlab_topk_dst.data.ontology_builder import build_ontology
from convlab_topk_dst.ontology.additions import add_values
from convlab_topk_dst.ontology.slots import DONTCARE, Ontology, Slot
from convlab_topk_dst.text import TYPED

from ..written.dialogues import FOLDER, read_file
from .invented import invent

_MOST_STARS = 5
_PARTS_OF_TOWN = "Heights Hill Park Quarter District Square Village Beach Valley Harbour Green Wharf Cross Side Point"
_ADDED_TYPES = {
    "hotel/type": "motel, hostel, inn, campsite, apartment, cottage, resort, cabin, villa, chalet, aparthotel, "
    "caravan, farm stay, youth hostel, homestay, bungalow, studio flat, houseboat, pension, holiday park",
    "attraction/type": "zoo, aquarium, beach, castle, market, library, stadium, casino, spa, vineyard, brewery, "
    "bowling alley, ice rink, planetarium, lighthouse, botanical garden, golf course, shopping mall, cathedral, "
    "viewpoint, comedy club, escape room, water park, monument, nature reserve, climbing wall, harbour, palace",
}


class Town(NamedTuple):
    """An ontology after ``add_values``, as a user makes it for a place of their own."""

    ontology: Ontology
    added: dict[str, list[str]]
    """By label."""


def multiwoz_ontology(corpus: Corpus) -> Ontology:
    ontology = build_ontology(corpus, corpus.split("train"))
    written = read_file(FOLDER / "multiwoz" / "schema.txt").slots
    for slot in ontology.slots:
        _declare(slot)
        slot.description = written[slot.label].description if slot.label in written else slot.description
    descriptions = {slot.domain: slot.domain_description for slot in written.values()}
    return replace(ontology, normaliser=TYPED, holds=True, lower_case=True, descriptions=descriptions)


def _declare(slot: Slot) -> None:
    """Also drops the slips of train's labels, such as the day "friday>tuesday"."""
    if slot.kind == "number":
        is_stars = slot.name == "stars"
        slot.kind, slot.minimum, slot.maximum = "integer", 0 if is_stars else 1, _MOST_STARS if is_stars else None
        slot.values = {key: text for key, text in slot.values.items() if key == DONTCARE or is_stars}
        slot.database = slot.database if is_stars else {}
    elif slot.kind == "time":
        slot.values = {DONTCARE: DONTCARE}
    elif not slot.open and slot.label != "attraction/type":
        slot.values = {key: text for key, text in slot.values.items() if key == DONTCARE or key in slot.database}
    slot.unspoken = [key for key in slot.unspoken if key in slot.values]
    if "yes" in slot.values:
        slot.kind, slot.unspoken, slot.sources = "boolean", ["yes", "no"], []


def made_up_town(cambridge: Ontology, known_words: Container[str], random: Random) -> Town:
    districts = [_district(random) for _ in range(random.choice((10, 30, 70)))]
    added = {slot.label: districts for slot in cambridge.slots if slot.name == "area"}
    added.update({label: random.sample(types.split(", "), 6) for label, types in _ADDED_TYPES.items()})
    ontology = cambridge.copy()
    for label, values in added.items():
        add_values(ontology, label, values, None, known_words)
    return Town(ontology, added)


def _district(random: Random) -> str:
    name = invent("town", random)
    return f"{name.split()[0]} {random.choice(_PARTS_OF_TOWN.split())}" if random.random() < 0.5 else name
