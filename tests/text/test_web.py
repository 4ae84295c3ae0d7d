import pytest

from convlab_topk_dst import Tracker
from convlab_topk_dst.text.v2 import read
from convlab_topk_dst.text.web import opaque

ADDRESSES = [
    "monday.club@example.com",
    "https://example.com/monday/cheap?at=7pm&copy=2",
    "www.friday.example/north",
    "Sunday-Lunch.co.uk",
    "example.de/tuesday/4",
]


def words(text):
    return [word.text for word in read(text).words]


@pytest.mark.parametrize("address", ADDRESSES)
def test_an_address_is_one_word_with_no_reading(address):
    text = f"see ({address}), or {address}."
    found, readings = read(text)
    assert [text[word.start : word.end] for word in found] == ["see", address, ",", "or", address, "."]
    assert not readings
    assert "day" not in opaque(found[1].text)


@pytest.mark.parametrize("text", ["not monday.Friday is fine", "at 7 p.m.on friday", "thanks.Friday/Saturday is fine"])
def test_a_missing_space_makes_no_address(text):
    assert "friday" in words(text)


@pytest.mark.parametrize(
    ("escaped", "plain"),
    [
        ("B&amp;B", "B&B"),
        ("King&#39;s Caf&eacute;", "King's Café"),
        ("at&nbsp;7&#x3a;30", "at 7:30"),
        ("R&D;", "R & D"),
    ],
)
def test_entities_are_decoded(escaped, plain):
    assert words(escaped) == words(plain)


@pytest.fixture(scope="module")
def tracker():
    return Tracker.from_pretrained("topk", precision="fp32", device="cpu")


@pytest.mark.parametrize("address", ADDRESSES)
def test_an_address_fills_no_slot(tracker, address):
    state = tracker.track([f"I'd like to book a table for 2. Details: {address}"])[-1]
    assert {slot: value for slot, value in state["restaurant"].items() if value} == {"book people": "2"}


def test_a_span_comes_out_decoded(tracker):
    state = tracker.track(["I am looking for a restaurant called Salt &amp; Ember."])[-1]
    assert state["restaurant"]["name"] == "salt & ember"
