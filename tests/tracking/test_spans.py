"""Values that are on no list."""

import numpy as np
import pytest
import toy

from convlab_topk_dst import Tracker
from convlab_topk_dst.data.dialogues import Exchange
from convlab_topk_dst.decoding.settings import Decoding
from convlab_topk_dst.runtime.interpreter import Interpreter, Logits


@pytest.fixture(scope="module")
def tracker(toy_model):
    return Tracker.from_pretrained(toy_model, precision="fp32")


def test_a_closed_slot_stays_closed(tracker):
    assert tracker.track(["I want to drink lemonade."])[-1]["cafe"]["drink"] in ["", "dontcare", *toy.DRINKS]


def test_a_new_name_is_found_and_carried():
    tracker = Tracker.from_schema(toy.SCHEMA[0], precision="fp32")
    states = tracker.track(["The name of the cafe is Zorbel Nook.", "Done.", "I want to drink tea."])
    assert [state["cafe"]["name"] for state in states] == ["Zorbel Nook"] * 2


def value_of_span(tracker, text):
    """The cafe's name, if the network is sure that it is all that the user says."""
    turn, events = tracker.engine.featurizer.turn(Exchange("Which one?", text)), tracker.checkpoint.model.events()
    slots, tokens = range(len(tracker.ontology.slots)), len(turn.tokens)
    scores = np.full((1, 1, len(slots), len(events) + len(turn.mentions) + tokens), -50.0)
    scores[..., 0] = 0
    first = min(token for token in turn.firsts if token >= turn.user_start)
    scores[0, 0, tracker.ontology.index["cafe/name"], first - tokens] = 50
    logits = Logits(scores, np.zeros((1, 1, len(tracker.ontology.acts))), np.full((1, tokens), -50.0))
    [readings] = Interpreter(events, slots, tracker.engine.featurizer.finder, False)(logits, [[turn]], [[turn]])
    return tracker.state(tracker.decoder.follow(readings)[0])["cafe"]["name"]


@pytest.mark.parametrize(("holds", "wanted"), [(True, "tea"), (False, "")])
def test_where_copies_may_be_void_a_likely_one_hides_no_other_event(tracker, holds, wanted):
    turn, events = tracker.engine.featurizer.turn(Exchange("", "Hm.")), tracker.checkpoint.model.events()
    slots, tokens, drink = range(len(tracker.ontology.slots)), len(turn.tokens), tracker.ontology.index["cafe/drink"]
    scores = np.full((1, 1, len(slots), len(events) + tokens), -50.0)
    scores[..., 0] = 0
    scores[0, 0, drink, [events.index("tea"), events.index(drink)]] = 5, 30
    logits = Logits(scores, np.zeros((1, 1, len(tracker.ontology.acts))), np.zeros((1, tokens)))
    [readings] = Interpreter(events, slots, tracker.engine.featurizer.finder, holds)(logits, [[turn]], [[turn]])
    assert tracker.decoded(Decoding(rules=["vacant"])).decoder.follow(readings)[0].keys[drink] == wanted


@pytest.mark.parametrize(
    "text",
    ["C++", "C#", "A+", "A-", "-5", "2024", "AB-01930", "$12.50", "3/4/2027", "jo.li@example.org", "Zoë's Café"],
)
def test_a_span_comes_out_as_typed(tracker, text):
    assert value_of_span(tracker, text) == text


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("copper kettle", "The Copper Kettle"),
        ("the Copper Ketle", "The Copper Kettle"),
        ("the BLUE DOOR", "Blue Door"),
        ("Copper Dragon", "Copper Dragon"),
        ("Blue Door Annex", "Blue Door Annex"),
    ],
)
def test_a_span_gets_the_known_spelling_of_the_same_thing_and_never_of_another(tracker, text, wanted):
    assert value_of_span(tracker, text) == wanted


@pytest.mark.parametrize(
    ("text", "key", "mentioned"),
    [
        ("tickets for the Fitzwilliam Theatre", "fitzwilliammuseum", False),
        ("a taxi to Shanghai Nights", "shanghaifamilyrestaurant", False),
        ("a table at the Shanghai Restaurant", "shanghaifamilyrestaurant", True),
        ("book the Lensfield Monday", "lensfieldhotel", True),
        ("at the Lensfield I need a room", "lensfieldhotel", True),
        ("book the Lensfield. Thanks", "lensfieldhotel", True),
        ("Book The Lensfield Please", "lensfieldhotel", True),
        ("BOOK THE LENSFIELD PLEASE", "lensfieldhotel", True),
        ("somewhere in Central Cambridge", "centre", True),
    ],
)
def test_a_part_of_a_name_is_no_mention_inside_another_name(bundled, text, key, mentioned):
    assert (key in bundled.engine.featurizer.turn(Exchange("", text)).said()) == mentioned
