"""How events become states, with the ontology and the network's readings written by hand."""

import pytest
import toy

from convlab_topk_dst.decoding.decoder import Decoder
from convlab_topk_dst.decoding.settings import RULES, Decoding
from convlab_topk_dst.errors import TrackerError
from convlab_topk_dst.modeling.network import KEEP
from convlab_topk_dst.ontology.slots import Ontology, Slot
from convlab_topk_dst.runtime.reading import Reading

NAME, PLACE, DRINK, GOAL = range(4)
ONTOLOGY = Ontology(
    slots=[
        Slot("cafe", "name", values={"kettle": "kettle"}, open=True),
        Slot("cafe", "place", values={"park": "park", "market": "market", "dontcare": "dontcare"}),
        Slot("cafe", "drink", values={"tea": "tea", "cocoa": "cocoa"}),
        Slot("bike", "goal", open=True),
    ],
    venues={"cafe/name": {"kettle": {"cafe/place": "park", "cafe/drink": "tea"}}},
)


def turn(events, said=(), heard=(), silent=False):
    """The odds of events by slot, and the keys that the user and the system mention."""
    return Reading(events, [], frozenset(said), frozenset([*said, *heard]), silent)


def follow(*turns, decoding=None):
    return toy.filled(ONTOLOGY.state(Decoder(ONTOLOGY, decoding or Decoding()).follow(turns)[-1].keys))


OFFERED = turn({NAME: {"kettle": 1.0}})
PARK, MARKET = (turn({PLACE: {place: 1.0}}, [place]) for place in ("park", "market"))
CASES = {
    # The turns, the decoding's numbers, and the state with the rule and without it.
    "vacant": (
        [OFFERED, turn({GOAL: {KEEP: 0.05, PLACE: 0.75, NAME: 0.2}})],
        {},
        {"cafe/name": "kettle", "bike/goal": "kettle"},
        {"cafe/name": "kettle"},
    ),
    "keep": ([turn({PLACE: {KEEP: 0.4, "park": 0.6}})], {"keep_weight": 2}, {}, {"cafe/place": "park"}),
    "change": (
        [turn({GOAL: {"home": 1.0}}), turn({GOAL: {KEEP: 0.6, "work": 0.4}}, ["work"])],
        {},
        {"bike/goal": "work"},
        {"bike/goal": "home"},
    ),
    "floor": ([turn({PLACE: {KEEP: 1, "park": 0.02}}, heard=["park"])] * 50, {}, {}, {"cafe/place": "park"}),
    "empty_weights": (
        [turn({PLACE: {KEEP: 0.6, "park": 0.4}})],
        {"empty_weights": {"cafe/place": 0.5}},
        {"cafe/place": "park"},
        {},
    ),
    "dontcare_weights": (
        [turn({PLACE: {KEEP: 0.6, "dontcare": 0.4}})],
        {"dontcare_weights": {"cafe/place": 2}},
        {"cafe/place": "dontcare"},
        {},
    ),
    "lapse": ([OFFERED, MARKET], {}, {"cafe/place": "market"}, {"cafe/name": "kettle", "cafe/place": "market"}),
    "relax": (
        [turn({PLACE: {"park": 1.0}, DRINK: {KEEP: 0.4, "cocoa": 0.6}})],
        {},
        {"cafe/place": "park"},
        {"cafe/place": "park", "cafe/drink": "cocoa"},
    ),
}


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_changes_a_state_unless_it_is_switched_off(rule):
    turns, numbers, with_it, without_it = CASES[rule]
    assert follow(*turns, decoding=Decoding(**numbers, rules=RULES)) == with_it
    assert follow(*turns, decoding=Decoding(**numbers, rules=RULES).without(rule)) == without_it
    assert follow(*turns, decoding=Decoding(**numbers, rules=[])) == without_it


def test_a_silent_turn_changes_nothing():
    assert follow(PARK._replace(silent=True), decoding=Decoding(rules=[])) == {}


def test_a_venue_that_lapsed_does_not_return_unless_it_is_mentioned():
    assert follow(OFFERED, MARKET, OFFERED, decoding=Decoding(rules=["lapse"])) == {"cafe/place": "market"}


def test_a_doubt_that_nobody_mentions_does_not_add_up():
    doubts = [turn({PLACE: {KEEP: 0.8, "park": 0.2}})] * 50
    assert follow(*doubts, decoding=Decoding(rules=[])) == {}
    assert follow(*doubts, decoding=Decoding(rules=[], faint=0)) == {"cafe/place": "park"}


def test_a_negligible_value_is_forgotten():
    [after] = Decoder(ONTOLOGY, Decoding(rules=[])).follow([turn({PLACE: {KEEP: 1, "park": 0.004}}, heard=["park"])])
    assert after.belief[PLACE] == {"": 1.0}


def test_a_slot_that_copies_itself_is_filled_only_if_it_is_empty_and_grows_no_surer():
    decoding, by_default = Decoding(rules=["vacant"]), turn({GOAL: {KEEP: 0.001, GOAL: 1000, "home": 1}})
    assert follow(by_default, decoding=decoding) == {"bike/goal": "home"}
    [*_, after] = Decoder(ONTOLOGY, decoding).follow([turn({GOAL: {KEEP: 0.3, "work": 0.7}}), by_default])
    assert (after.keys[GOAL], after.chances[GOAL]) == ("work", pytest.approx(0.7, abs=0.01))


def test_a_doubt_about_an_empty_slot_is_not_copied():
    doubt, copied = turn({NAME: {KEEP: 0.6, "zed": 0.4}}), turn({GOAL: {KEEP: 0.001, NAME: 1}, NAME: {NAME: 1}})
    assert follow(doubt, copied, decoding=Decoding(rules=["vacant"])) == {}


def test_an_unknown_rule_is_refused():
    with pytest.raises(TrackerError, match="no decoding rule 'guess'; the rules are keep"):
        Decoding().without("guess")


def test_a_venue_stays_if_it_meets_the_new_wish_and_returns_if_it_is_named():
    assert follow(OFFERED, PARK) == {"cafe/name": "kettle", "cafe/place": "park"}
    assert follow(OFFERED, MARKET, turn(OFFERED.events, ["kettle"]))["cafe/name"] == "kettle"


def test_a_sure_wish_is_kept_though_no_venue_meets_it():
    wishes = turn({PLACE: {"park": 1.0}, DRINK: {KEEP: 0.01, "cocoa": 0.99}})
    assert follow(wishes) == {"cafe/place": "park", "cafe/drink": "cocoa"}


def test_an_unknown_value_is_copied_to_an_open_slot_and_not_to_a_closed_one():
    named, copied = turn({NAME: {"zed den": 1.0}}), turn({GOAL: {NAME: 1.0}, DRINK: {NAME: 1.0}})
    assert follow(named, copied) == {"cafe/name": "zed den", "bike/goal": "zed den"}


def test_copying_an_empty_slot_changes_nothing():
    assert follow(turn({GOAL: {"home": 1.0}}), turn({GOAL: {NAME: 1.0}})) == {"bike/goal": "home"}


def test_two_slots_can_swap_their_values():
    swapped = follow(turn({NAME: {"zed": 1.0}, GOAL: {"zod": 1.0}}), turn({NAME: {GOAL: 1.0}, GOAL: {NAME: 1.0}}))
    assert swapped == {"cafe/name": "zod", "bike/goal": "zed"}
