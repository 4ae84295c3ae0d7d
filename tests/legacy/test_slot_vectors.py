"""The vector by which a streaming model knows each slot."""

import pytest
import torch

from convlab_topk_dst import TrackerError
from convlab_topk_dst.legacy.slot_vectors import slot_vectors
from convlab_topk_dst.modeling.schema import Schema
from convlab_topk_dst.ontology.slots import Ontology, Slot

HIDDEN = 16


def slot(label, **fields):
    return Slot(*label.split("/"), **{"values": {"dontcare": "dontcare"}, **fields})


def vectors(slots, *, apart, spread=0.2):
    """All labels have nearly the same words."""
    schema, random = Schema(Ontology(slots), [()] * len(slots)), torch.Generator().manual_seed(0)
    labels = 1 + spread * torch.randn(sum(schema.sizes), HIDDEN, generator=random)
    return slot_vectors(labels, schema, apart=apart)


def test_a_domains_slots_are_set_at_right_angles_and_each_stays_nearest_to_its_own_words():
    slots = [slot("inn/check in"), slot("inn/check out"), slot("inn/town"), slot("inn/phone", values={})]
    plain, apart = vectors(slots, apart=False), vectors(slots, apart=True)
    slot_parts = apart[:3, HIDDEN:]
    torch.testing.assert_close(slot_parts @ slot_parts.T / (2 * HIDDEN), torch.eye(3), atol=1e-4, rtol=0)
    assert (slot_parts @ plain[:3, HIDDEN:].T).argmax(1).tolist() == [0, 1, 2]
    assert torch.equal(apart[:, :HIDDEN], plain[:, :HIDDEN]) and torch.equal(apart[3], plain[3])


def test_slots_with_the_same_words_are_not_parted_by_chance():
    first, second = vectors([slot("inn/day"), slot("inn/Day")], apart=True, spread=0)
    torch.testing.assert_close(first, second)


def test_a_domain_may_have_no_slot_to_fill():
    slots = [slot("inn/phone", values={}), slot("bar/drink")]
    assert torch.equal(vectors(slots, apart=True)[0], vectors(slots, apart=False)[0])


def test_an_untrained_slot_gets_its_shares_of_the_vectors_that_it_is_like():
    slots = [slot("inn/day"), slot("lodge/date", like={"inn/day": 0.75, "bar/night": 0.25}), slot("bar/night")]
    inn, lodge, bar = vectors(slots, apart=True)
    torch.testing.assert_close(lodge, 0.75 * inn + 0.25 * bar)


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
