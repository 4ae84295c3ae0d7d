"""How events become states, with the network's readings written by hand."""

import pytest

from convlab_topk_dst import Tracker
from convlab_topk_dst.decoding.belief import KEEP, Decoding, Reading, certain


@pytest.fixture(scope="module")
def follow():
    tracker = Tracker.from_pretrained("topk")
    tracker.checkpoint.decoding, index = Decoding(), tracker.ontology.index

    def run(*turns):
        """Each turn is the odds of events by slot, and the keys that the user says."""
        prediction = tracker.standing(certain([""] * len(index)))
        for events, said in turns:
            by_position = {index[label]: odds for label, odds in events.items()}
            prediction = tracker.conclude(prediction, Reading(by_position, [], frozenset(said), frozenset(said)))
        return {label: key for label, key in zip(index, prediction.keys) if key}

    return run


def test_a_faint_doubt_does_not_add_up(follow):
    assert follow(*[({"train/book people": {KEEP: 0.8, "1": 0.2}}, [])] * 50) == {}


def test_an_offered_venue_lapses_when_it_fails_a_new_wish_and_stays_away(follow):
    offered = ({"restaurant/name": {"goldenwok": 1.0}}, [])
    met, failed = (({"restaurant/food": {food: 1.0}}, [food]) for food in ("chinese", "thai"))
    assert follow(offered, met) == {"restaurant/name": "goldenwok", "restaurant/food": "chinese"}
    assert follow(offered, failed) == follow(offered, failed, offered) == {"restaurant/food": "thai"}
    assert follow(offered, failed, (offered[0], ["goldenwok"]))["restaurant/name"] == "goldenwok"


@pytest.mark.parametrize(("chance", "kept"), [(0.6, False), (0.99, True)])
def test_only_a_doubtful_wish_gives_way_when_no_venue_meets_them_all(follow, chance, kept):
    wishes = {"hotel/name": {"allenbell": 1.0}, "hotel/type": {KEEP: 1 - chance, "hotel": chance}}
    assert ("hotel/type" in follow((wishes, ["allenbell", "hotel"]))) == kept
