"""The acts that the components write."""

import copy
from dataclasses import replace
from pathlib import Path

import pytest

from convlab_topk_dst import TopKDST, Tracker, TrackerError
from convlab_topk_dst.data.acts import describe_acts
from convlab_topk_dst.decoding.belief import certain
from convlab_topk_dst.modeling.network import KEEP
from convlab_topk_dst.ontology.slots import Ontology
from convlab_topk_dst.pipeline.acts import user_acts
from convlab_topk_dst.runtime.reading import Reading

TOY = Path(__file__).parent.parent / "fixtures/format-1/topk"


@pytest.fixture
def capitals():
    """The toy tracker, with cafe/drink named Cafes_1/hotDrink in all but what the network reads."""
    dst = TopKDST(TOY, precision="fp32", return_confidence_scores=True)
    old, names = dst.tracker.ontology, {"cafe": "Cafes_1", "drink": "hotDrink"}
    slots = [replace(s, domain=names.get(s.domain, s.domain), name=names.get(s.name, s.name)) for s in old.slots]
    dst.tracker.ontology = Ontology(
        slots, [(intent, names.get(domain, domain), slot) for intent, domain, slot in old.acts]
    )
    dst.init_session()
    return dst


def test_acts_keep_the_ontologys_capitals(capitals):
    state = capitals.update_turn("Very well.", "What is the phone number?")
    assert state["user_action"] == [["request", "Cafes_1", "phone", ""]]
    assert state["request_state"] == {"Cafes_1": {"phone": 0}} and state["active_domains"]["Cafes_1"]
    assert ["inform", "Cafes_1", "hotDrink", "cocoa"] in capitals.update("I want to drink cocoa.")["user_action"]


@pytest.mark.parametrize("names", [("Cafes_1", "hotDrink"), ("cafes_1", "hotdrink")])
def test_an_nlus_acts_find_their_slots_in_either_case(capitals, names):
    state = capitals.update([["INFORM", *names, "tea"], ["REQUEST", *names, ""]])
    assert state["belief_state"]["Cafes_1"]["hotDrink"] == "tea"
    assert state["request_state"] == {"Cafes_1": {"hotDrink": 0}}


def test_a_services_acts_become_words():
    assert (
        describe_acts([["INFORM", "Cafes_1", "street_address", "1 Quay"]])
        == "The street address of the cafes is 1 Quay."
    )


@pytest.mark.parametrize(
    ("after", "acts"),
    [
        ({"drink": "tea"}, [["inform", "cafe", "", ""]]),
        ({}, []),
        ({"drink": "tea", "name": "purple parrot"}, [["inform", "cafe", "name", "purple parrot"]]),
    ],
    ids=["a slot is cleared", "a domain is cleared", "a span"],
)
def test_clearing_and_unlisted_values(after, acts):
    tracker = Tracker.from_pretrained(TOY, precision="fp32")

    def keys(cafe):
        return [cafe.get(slot.name, "") if slot.domain == "cafe" else "" for slot in tracker.ontology.slots]

    assert (
        user_acts(tracker, keys({"drink": "tea", "place": "park"}), tracker.decoder.standing(certain(keys(after))))
        == acts
    )


@pytest.mark.parametrize(
    ("source", "holds", "informed"),
    [("cafe/drink", True, True), ("bike/place", True, True), ("cafe/place", True, False), ("bike/place", False, False)],
)
def test_under_vacant_a_void_copy_does_not_hide_a_value_said_again(source, holds, informed):
    tracker = Tracker.from_pretrained(TOY, precision="fp32")
    tracker.ontology = replace(tracker.ontology, holds=holds)
    index, keys = tracker.ontology.index, tracker.ontology.keys({"cafe": {"drink": "tea", "place": "park"}})
    odds = {KEEP: 0.1, "tea": 1, index[source]: 100}
    reading = Reading({index["cafe/drink"]: odds}, [0.0] * len(tracker.ontology.acts), frozenset(["tea"]))
    acts = user_acts(tracker, keys, tracker.decoder.standing(certain(keys), reading))
    assert acts == [["inform", "cafe", "drink", "tea"]] * informed


def test_only_the_domains_in_play_are_tracked():
    dst = TopKDST(domains=["train"], precision="fp32")
    for component in (dst, copy.deepcopy(dst)):
        component.update("I need a cheap hotel in the north. What is its postcode?")
        state = component.update("And a train to Ely.")
        assert state["belief_state"]["train"]["destination"] == "ely" and not any(
            state["belief_state"]["hotel"].values()
        )
        assert "hotel" not in state["request_state"]
    with pytest.raises(TrackerError, match="no domain 'plane'"):
        TopKDST(TOY, domains=["plane"])


def test_options_and_added_values_reach_the_tracker():
    dst = TopKDST(TOY, precision="fp32")
    dst.add_values("cafe", "drink", ["Mint Tea"], aliases={"Mint Tea": ["infusion"]})
    dst.add_database("cafe", [{"name": "Quay Rooms", "place": "harbour"}])
    drink, _, name = dst.tracker.ontology.slots[:3]
    assert "Mint Tea" in drink.values.values() and "Quay Rooms" in name.values.values()
    with pytest.raises(TrackerError, match="today"):
        TopKDST(TOY, today="2027-03-01")
