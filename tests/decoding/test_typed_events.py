"""Shifts, lists and copies between typed slots, from given events."""

import pytest

from convlab_topk_dst.data.schemas import read_schema
from convlab_topk_dst.decoding.belief import certain
from convlab_topk_dst.decoding.decoder import Decoder
from convlab_topk_dst.decoding.settings import Decoding
from convlab_topk_dst.modeling.network import KEEP
from convlab_topk_dst.runtime.reading import Reading

PROPERTIES = {
    "start": {"type": "string", "format": "time"},
    "end": {"type": "string", "format": "time"},
    "guests": {"type": "integer", "minimum": 1, "maximum": 8},
    "room": {"enum": ["The King's Hall", "Garden"]},
    "meeting_point": {"type": "string"},
    "extras": {"type": "array", "items": {"enum": ["Cake", "Tea, iced", "Flowers"]}},
}
ONTOLOGY = read_schema({"title": "party", "properties": PROPERTIES})
START, END, GUESTS, ROOM, MEETING_POINT, EXTRAS, CAKE, TEA, FLOWERS = range(9)


def after(state, events, sources=None, heard=None):
    decoder = Decoder(ONTOLOGY, Decoding(rules=("vacant",)))
    heard = {event for odds in events.values() for event in odds} if heard is None else heard
    reading = Reading(events, [], frozenset(heard), frozenset(heard), False, sources or {})
    keys = decoder.conclude(decoder.standing(certain(ONTOLOGY.keys({"party": state}))), reading).keys
    return {name: value for name, value in ONTOLOGY.state(keys)["party"].items() if value}


@pytest.mark.parametrize(("logits", "end"), [({START: 3.0, END: 0.0}, "19:00"), ({START: 0.0, END: 3.0}, "22:30")])
def test_a_shift_starts_from_the_slot_that_the_network_chooses(logits, end):
    state = after({"start": "18:00", "end": "21:30"}, {END: {" +60 minutes": 1.0}}, {END: logits})
    assert state == {"start": "18:00", "end": end}


def test_a_shift_passes_over_an_empty_source():
    state = after({"start": "18:00"}, {END: {" +60 minutes": 1.0}}, {END: {START: -9.0, END: 9.0}})
    assert state["end"] == "19:00"


@pytest.mark.parametrize(("shift", "guests"), [(" +2 count", "8"), (" +3 count", "6"), (" -6 count", "6")])
def test_a_shift_stays_within_bounds(shift, guests):
    assert after({"guests": "6"}, {GUESTS: {shift: 1.0}}, {GUESTS: {GUESTS: 0.0}}) == {"guests": guests}


def test_an_earlier_exchanges_shift_is_not_applied_again():
    assert after({"guests": "4"}, {GUESTS: {" +2 count": 1.0}}, {GUESTS: {GUESTS: 0.0}}, heard=()) == {"guests": "4"}


def test_two_copies_turn_values_round():
    state = after({"start": "21:00", "end": "18:00"}, {START: {END: 1.0}, END: {START: 1.0}})
    assert state == {"start": "18:00", "end": "21:00"}


def test_a_listed_value_is_copied_into_free_text_by_its_spelling():
    assert after({"room": "The King's Hall"}, {MEETING_POINT: {ROOM: 1.0}})["meeting_point"] == "The King's Hall"


def test_a_list_gains_and_loses_items_and_keeps_the_schemas_order():
    events = {CAKE: {"cake": 0.9, KEEP: 0.1}, FLOWERS: {"": 0.9, KEEP: 0.1}}
    assert after({"extras": "Flowers, Tea, iced"}, events) == {"extras": "Cake, Tea, iced"}


def test_a_list_without_its_last_item_is_empty():
    assert after({"extras": "Cake"}, {CAKE: {"": 1.0}}) == {}


def test_several_likely_items_are_added_though_together_they_are_unlikely():
    events = {row: {item: 0.6, KEEP: 0.4} for row, item in ((CAKE, "cake"), (TEA, "teaiced"), (FLOWERS, "flower"))}
    assert after({}, events) == {"extras": "Cake, Tea, iced, Flowers"}
