"""The day of leaving follows from a stay, and a stay from its last day."""

from datetime import date

import pytest

from convlab_topk_dst.data.schemas import read_schema
from convlab_topk_dst.ontology.shifts import can_shift, shifted_key
from convlab_topk_dst.text.typed import read_typed
from convlab_topk_dst.text.v2.days import WEEKDAYS

TODAY = date(2027, 3, 1)
WEEKDAY, DATE = {"enum": list(WEEKDAYS)}, {"type": "string", "format": "date"}


def offered(text, label, source, state, day=WEEKDAY):
    count = {"type": "integer"}
    hotel = {"title": "hotel", "properties": {"guests": count, "day": day, "nights": count}}
    ontology = read_schema([hotel, {"title": "train", "properties": {"day": day}}])
    position, before = ontology.index[label], ontology.keys({"hotel": {"guests": "5", **state}})
    slot = ontology.slots[position]
    keys = [reading.key for reading in read_typed(text, TODAY).readings]
    usable = [key for key in keys if key.startswith((" leaving", " until")) and can_shift(slot, key)]
    return {shifted_key(key, position, ontology.index[source], before, ontology) for key in usable} - {None}


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("a train on the day we leave", "monday"),
        ("on our check-out day", "monday"),
        ("the morning I check out", "monday"),
        ("dinner on our last night", "sunday"),
        ("the day before we leave", "sunday"),
        ("the day after we check out", "tuesday"),
    ],
)
def test_the_day_of_leaving_is_the_first_day_plus_the_nights(text, day):
    assert offered(text, "train/day", "hotel/day", {"day": "friday", "nights": "3"}) == {day}


def test_with_dates_it_is_a_date():
    state = {"day": "2027-03-30", "nights": "3"}
    assert offered("the day we leave", "train/day", "hotel/day", state, DATE) == {"2027-04-02"}


@pytest.mark.parametrize("state", [{"day": "friday"}, {"nights": "3"}, {"day": "friday", "nights": "dontcare"}])
def test_it_needs_both(state):
    assert offered("the day we leave", "train/day", "hotel/day", state) == set()


@pytest.mark.parametrize(
    ("text", "first", "day", "nights"),
    [
        ("until Monday", "friday", WEEKDAY, {"3"}),
        ("we leave on Friday", "friday", WEEKDAY, {"7"}),
        ("until 20 March", "2027-03-10", DATE, {"10"}),
        ("until Saturday 20 March", "2027-03-10", DATE, {"10"}),
        ("until Saturday", "2027-03-10", DATE, {"3"}),
        ("until 20 March", "wednesday", WEEKDAY, {"3"}),
        ("on Monday", "friday", WEEKDAY, {"3"}),
        ("until the end", "friday", WEEKDAY, set()),
    ],
)
def test_a_last_day_gives_the_nights(text, first, day, nights):
    assert offered(text, "hotel/nights", "hotel/nights", {"day": first}, day) == nights
    assert offered(text, "hotel/guests", "hotel/guests", {"day": first}, day) == set()
