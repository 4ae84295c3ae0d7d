"""Numbers given by way of the state: offered as mentions, and worked out by the decoder."""

from dataclasses import replace

import pytest

from convlab_topk_dst import Tracker
from convlab_topk_dst.data.dialogues import Exchange
from convlab_topk_dst.decoding.belief import certain
from convlab_topk_dst.legacy.relative import resolve
from convlab_topk_dst.runtime.reading import Reading
from convlab_topk_dst.storage.checkpoint import Checkpoint
from convlab_topk_dst.text.types import is_relative

KINDS = {"integer": "number", "boolean": "text"}
BOOKED = {"hotel": {"book day": "saturday", "book stay": "3"}, "train": {"day": "monday"}}


@pytest.fixture(scope="module")
def legacy(hinted):
    """An untrained checkpoint of format 2's network, for MultiWOZ's slots."""
    slots = [replace(slot, kind=KINDS.get(slot.kind, slot.kind), minimum=None) for slot in hinted.ontology.slots]
    ontology = replace(hinted.ontology, slots=slots, normaliser=2, holds=False)
    return Checkpoint.create(hinted.model.config, hinted.model.shape, hinted.tokenizer_json, ontology, "streaming")


def offers(checkpoint, system, user, state=BOOKED):
    ontology, turn = checkpoint.ontology, checkpoint.featurizer.turn(Exchange(system, user))
    stay, before = ontology.index["hotel/book stay"], ontology.keys(state)
    return {resolve(key, stay, before, ontology) for key in turn.said() if is_relative(key)} - {None}


@pytest.mark.parametrize(
    "system, user, nights",
    [
        ("", "two extra nights", {"4", "5"}),
        ("", "ten more nights", {"13"}),
        ("", "can you add 12 nights", {"15"}),
        ("", "one more night, and we arrive at about 10", {"4"}),
        ("", "and another night", {"4"}),
        ("", "one night fewer", {"2"}),
        ("", "3 nights fewer", {"2"}),
        ("When do you check out?", "Tues", {"3"}),
        ("", "we stay until Saturday", {"7"}),
        ("", "two nights from Tuesday", set()),
        ("Two more nights?", "hm", set()),
    ],
)
def test_the_words_offer_a_number(legacy, system, user, nights):
    assert offers(legacy, system, user) == nights


@pytest.mark.parametrize("user", ["two extra nights", "until Friday"])
def test_nothing_is_offered_without_the_value_to_count_from(legacy, user):
    assert offers(legacy, "", user, {"train": {"day": "monday"}}) == set()


@pytest.mark.parametrize("state, this_exchange, stay", [(BOOKED, True, "5"), (BOOKED, False, "3"), ({}, True, "")])
def test_the_decoder_takes_a_step_once_and_only_from_a_number(legacy, state, this_exchange, stay):
    ontology, decoder = legacy.ontology, Tracker(legacy).decoder
    position, said = ontology.index["hotel/book stay"], legacy.featurizer.turn(Exchange("", "2 more")).said()
    [key] = [key for key in said if is_relative(key) and key.endswith("2")]
    reading = Reading({position: {key: 1.0}}, [], said if this_exchange else frozenset())
    assert decoder.conclude(decoder.standing(certain(ontology.keys(state))), reading).keys[position] == stay


def test_the_number_as_spoken_is_not_favoured_over_the_step(legacy):
    ontology, decoder = legacy.ontology, Tracker(legacy).decoder
    position, said = ontology.index["hotel/book stay"], legacy.featurizer.turn(Exchange("", "1 more")).said()
    [key] = filter(is_relative, said)
    reading = Reading({position: {key: 1.0, "1": 0.5}}, [], said)
    assert decoder.conclude(decoder.standing(certain(ontology.keys(BOOKED))), reading).keys[position] == "4"
