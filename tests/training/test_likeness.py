"""Which trained slots stand in for an untrained one."""

import numpy as np
import pytest

from convlab_topk_dst import TrackerError
from convlab_topk_dst.ontology.slots import Ontology, Slot
from convlab_topk_dst.training.likeness import with_likeness


def slot(label, description="", values=("dontcare",), **fields):
    return Slot(*label.split("/"), values={own: own for own in values}, description=description, **fields)


def likes(unseen, *slots):
    """``unseen`` names domains or slots. Texts are alike as far as they share words."""
    words, untrained = {}, {own.label for own in slots if unseen & {own.domain, own.label}}

    def embed(texts):
        counts = np.full((len(texts), 64), 0.05)
        for row, text in zip(counts, texts):
            row[[words.setdefault(word, len(words)) for word in text.lower().split()]] = 1
        return counts

    return {own.label: own.like for own in with_likeness(Ontology(list(slots)), untrained, embed).slots}


def test_a_slot_is_matched_by_its_name_or_its_description_and_trained_ones_stay_themselves():
    found = likes(
        {"ferry"},
        slot("coach/from_town", "where it sets off"),
        slot("coach/goal", "where the trip ends"),
        slot("ferry/terminus", "where the trip ends"),
        slot("ferry/fromTown"),
    )
    assert found == {
        "coach/from_town": {},
        "coach/goal": {},
        "ferry/terminus": {"coach/goal": 1},
        "ferry/fromTown": {"coach/from_town": 1},
    }


def test_two_slots_of_a_domain_never_share_a_stand_in():
    found = likes({"ferry"}, slot("coach/adult_seats"), slot("ferry/child_seats"), slot("ferry/adult_seats"))
    assert (found["ferry/adult_seats"], found["ferry/child_seats"]) == ({"coach/adult_seats": 1}, {})
    assert likes({"ferry"}, slot("coach/adult_seats"), slot("ferry/child_seats"))["ferry/child_seats"]


def test_of_equal_slots_the_one_whose_domain_is_the_more_alike_stands_in():
    names = {"coach": ["day", "route", "fare"], "inn": ["day", "room", "nights"], "lodge": ["day", "room", "nights"]}
    found = likes({"lodge"}, *(slot(f"{domain}/{name}") for domain in names for name in names[domain]))
    assert found["lodge/day"] == {"inn/day": pytest.approx(1, abs=0.01)}


def test_equally_like_slots_share_and_an_untrained_one_stands_in_for_none():
    found = likes({"Inn_3", "Inn_4"}, *(slot(f"Inn_{number}/day") for number in (1, 2, 3, 4)))
    assert found["Inn_3/day"] == found["Inn_4/day"] == {"Inn_1/day": 0.5, "Inn_2/day": 0.5}


def test_an_untrained_slot_of_a_trained_domain_gets_a_stand_in_that_no_sibling_suits_better():
    slots = [slot(f"{domain}/{name}") for domain in ("coach", "ferry") for name in ("adult_seats", "day")]
    found = likes({"ferry/day", "ferry/child_seats"}, *slots, slot("ferry/child_seats"))
    assert {label: like for label, like in found.items() if like} == {"ferry/day": {"coach/day": 1}}


def test_an_untrained_slot_of_a_trained_domain_stands_in_for_none():
    found = likes({"inn/day", "lodge"}, slot("inn/room"), slot("inn/day"), slot("lodge/room"), slot("lodge/day"))
    assert (found["lodge/room"], found["lodge/day"], found["inn/day"]) == ({"inn/room": 1}, {}, {})


@pytest.mark.parametrize("other", [{"open": True}, {"kind": "number"}, {"values": ["yes", "no"]}, {"values": []}])
def test_only_a_slot_with_the_same_sort_of_value_stands_in(other):
    assert likes({"lodge"}, slot("inn/pets", **other), slot("lodge/pets"))["lodge/pets"] == {}


@pytest.mark.parametrize(
    ("like", "cause"),
    [
        ({"inn/dya": 1}, "'inn/dya', which is not a trained slot"),
        ({"lodge/day": 1}, "'lodge/day', which is not a trained slot"),
        ({"inn/day": "1"}, "not a share from 0 to 1"),
        ({"inn/day": 100}, "not a share from 0 to 1"),
    ],
)
def test_a_wrong_correction_by_hand_is_refused_with_its_cause(like, cause):
    raw = Ontology([slot("inn/day"), slot("lodge/day", like=like)]).to_json()
    with pytest.raises(TrackerError, match=cause):
        Ontology.from_json(raw)
