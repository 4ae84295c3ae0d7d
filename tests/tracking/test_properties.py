"""What holds for every dialogue, on the bundled trackers."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from convlab_topk_dst import Tracker
from convlab_topk_dst.pipeline.state import new_state, update_state

SENTENCES = [
    "I'm after somewhere cheap to sleep in the north.",
    "Could you get me a train to Ely on Sunday, leaving after 9:40?",
    "Make that Monday instead.",
    "Any area will do.",
    "Book it for 3 people and 2 nights.",
    "A Korean restaurant, please, on the same day.",
    "How about the Acorn Guest House?",
    "What is their postcode?",
    "Then a taxi between the two, arriving by 6 pm.",
    "Which day would suit you?",
]
utterances = st.sampled_from(SENTENCES) | st.sampled_from(SENTENCES).map(str.upper) | st.text(max_size=20)
dialogues = st.lists(utterances, min_size=1, max_size=9)


@pytest.fixture(scope="module")
def reloaded(bundled, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    bundled.save_pretrained(folder)
    return Tracker.from_pretrained(folder, precision="fp32", device="cpu")


@pytest.fixture(scope="module")
def short_sighted(toy_model):
    """Its window of two exchanges is soon outgrown."""
    return Tracker.from_pretrained(toy_model, precision="fp32", device="cpu")


def turn_by_turn(tracker, dialogue, forget):
    state, found = new_state(tracker), []
    for number, text in enumerate(dialogue):
        state["history"].append(["sys" if number % 2 else "user", text])
        if number % 2 == 0:
            found.append(tracker.ontology.state(update_state(tracker, state, text).keys))
        if forget:
            state = json.loads(json.dumps(state))
            tracker.engine._memories.clear()
    return found


@given(st.lists(dialogues, min_size=2, max_size=4))
def test_batched_equals_one_at_a_time(bundled, batch):
    assert bundled.track_batch(batch) == [bundled.track(dialogue) for dialogue in batch]


@given(dialogues, st.booleans())
def test_incremental_equals_from_scratch(bundled, dialogue, forget):
    assert turn_by_turn(bundled, dialogue, forget) == bundled.track(dialogue)


@settings(max_examples=10)
@given(
    st.lists(
        st.sampled_from(["Tea.", "I want to drink cocoa.", "A bike at the park.", "Done."]), min_size=30, max_size=40
    )
)
def test_incremental_equals_from_scratch_past_the_window(short_sighted, dialogue):
    wanted = short_sighted.track(dialogue)
    assert turn_by_turn(short_sighted, dialogue, False) == turn_by_turn(short_sighted, dialogue, True) == wanted


@given(dialogues, dialogues)
def test_later_turns_never_change_earlier_states(bundled, start, rest):
    earlier = bundled.track(start)
    assert bundled.track(start + rest)[: len(earlier)] == earlier


@given(dialogues)
def test_saving_and_loading_changes_nothing(bundled, reloaded, dialogue):
    assert reloaded.track(dialogue) == bundled.track(dialogue)


@given(dialogues)
def test_the_state_is_always_valid_for_its_ontology(bundled, dialogue):
    ontology = bundled.ontology
    for state in bundled.track(dialogue):
        assert [f"{domain}/{slot}" for domain in state for slot in state[domain]] == list(ontology.index)
        for slot in ontology.slots:
            value = state[slot.domain][slot.name]
            listed = slot.accepts(ontology.key(value, slot)) and "|" not in value
            assert value == "" or listed or (slot.open and value in " ".join(" ".join(dialogue).lower().split()))


def test_a_slot_from_turn_1_survives_500_turns(bundled):
    small_talk = ["Take your time.", "Let me think about it.", "I am still here.", "One moment, please."] * 250
    states = bundled.track(["I need a train to Norwich on Friday.", *small_talk])
    assert states[0]["train"]["destination"] == "norwich"
    assert states[-1] == states[0]
