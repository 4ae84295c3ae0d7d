"""Histories that callers edit, shorten, or write in their own way."""

import copy
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from convlab_topk_dst import TopKDST, TrackerError

HOTEL, ASK = "I need a cheap guest house in the north.", "What is the phone number of the guest house?"
TRAIN, FOOD, DAY = "I also need a train to Ely.", "I want an Italian restaurant too.", "The train is on Sunday."
USER = [HOTEL, ASK, TRAIN, DAY, FOOD]
SYSTEM = [None, "Very well.", "It is 555.", "When will you go?", "Noted."]
MORE = "Anything else?"
TINY = Path(__file__).parents[1] / "fixtures/format-1/topk"


@pytest.fixture(scope="module")
def component():
    return TopKDST(precision="fp32")


@pytest.fixture
def dst(component):
    component.init_session()
    return component


def talk(dst, users, systems=SYSTEM):
    for system, user in zip(systems, users):
        dst.from_cache(json.loads(json.dumps(dst.to_cache())))
        dst.update_turn(system, user)
    return outcome(dst.state)


def outcome(state):
    return copy.deepcopy({key: state[key] for key in ("belief_state", "request_state", "user_action")})


def afresh(dst, history):
    dst.init_session()
    dst.state["history"] = history
    return outcome(dst.update())


def replace_text(history):
    history[3][1] = "It should have free parking."


def replace_the_first(history):
    history[1][1] = "I need an expensive hotel."


def remove_an_exchange(history):
    del history[2:4]


def insert_an_exchange(history):
    history[4:4] = [["sys", MORE], ["user", "It should have 4 stars."]]


def take_back_the_last(history):
    del history[-4:]


@pytest.mark.parametrize(
    "edit", [replace_text, replace_the_first, remove_an_exchange, insert_an_exchange, take_back_the_last]
)
def test_values_and_requests_follow_an_edit_and_written_values_stay(dst, edit):
    assert talk(dst, USER[:2])["request_state"] == {"hotel": {"phone": 0}}
    dst.state["belief_state"]["hospital"]["department"] = "Eye Clinic"
    talk(dst, USER[2:], SYSTEM[2:])
    edit(dst.state["history"])
    found = outcome(dst.update())
    assert found["belief_state"]["hospital"] == {"department": "Eye Clinic"}
    found["belief_state"]["hospital"]["department"] = ""
    assert found == afresh(dst, dst.state["history"])


@pytest.mark.parametrize("value", ["south", ""])
@pytest.mark.parametrize("turns", [1, 2])
def test_a_written_value_stands_over_the_edited_turn_until_the_user_changes_it(dst, value, turns):
    talk(dst, USER[:turns])
    dst.state["belief_state"]["hotel"]["area"] = value
    dst.state["history"][1][1] = "I need an expensive guest house in the north."
    hotel = dst.update()["belief_state"]["hotel"]
    assert (hotel["area"], hotel["price range"]) == (value, "expensive")
    dst.update_turn(MORE, "The guest house should be in the east.")
    dst.state["history"][1][1] = HOTEL
    assert dst.update()["belief_state"]["hotel"]["area"] == "east"


@pytest.mark.parametrize(
    "history",
    [
        [["sys", "Hello, how can I help?"], ["user", TRAIN]],
        [["sys", SYSTEM[1]], ["user", TRAIN]],
        [["sys", MORE], ["user", ASK]],
        [["user", ASK], ["sys", MORE], ["user", TRAIN]],
        [["sys", "Hello, how can I help?"]],
        [TRAIN],
        [],
    ],
)
@pytest.mark.parametrize("turns", [1, 2])
def test_nothing_carries_over_to_a_history_without_one_whole_exchange(dst, history, turns):
    dst.state["belief_state"]["hospital"]["department"] = "Eye Clinic"
    talk(dst, USER[:turns])
    dst.state["history"][:] = history
    assert outcome(dst.update()) == afresh(dst, history)


@pytest.mark.parametrize("go_on", [lambda dst: dst.update(TRAIN), lambda dst: dst.update_turn(MORE, TRAIN)])
def test_nothing_carries_over_a_cleared_history(dst, go_on):
    talk(dst, USER[:2])
    dst.state["history"].clear()
    state = go_on(dst)
    assert not any(state["belief_state"]["hotel"].values()) and not state["request_state"]


def test_an_utterance_that_was_never_written_down_stays_out_of_another_history(dst):
    dst.update(HOTEL)
    cached, history = dst.to_cache(), [["sys", MORE], ["user", TRAIN]]
    assert dst.update_turn(MORE, TRAIN)["belief_state"]["hotel"]["area"] == "north"
    dst.from_cache({**cached, "history": history})
    assert outcome(dst.update()) == afresh(dst, history)


def test_a_shared_farewell_does_not_join_two_dialogues(dst):
    dst.state["belief_state"]["hospital"]["department"] = "Eye Clinic"
    talk(dst, [*USER[:3], "No, goodbye."], [*SYSTEM[:3], MORE])
    history = [["user", FOOD], ["sys", "Where?"], ["user", "In the west."], ["sys", MORE], ["user", "No, goodbye."]]
    dst.state["history"] = history
    assert outcome(dst.update()) == afresh(dst, history)


def test_an_emptied_state_with_another_history_is_a_new_dialogue(dst):
    talk(dst, USER)
    history = [["user", "A hotel in the west, please."]]
    dst.state.update(belief_state=dst.tracker.empty_state(), history=history)
    assert outcome(dst.update()) == afresh(dst, history)


@pytest.mark.parametrize("systems", [SYSTEM, [None, *[MORE] * 4]], ids=["varied", "repeated"])
@pytest.mark.parametrize("pinned", [[], [{"role": "system", "content": "Be brief."}]], ids=["", "pinned"])
@pytest.mark.parametrize("kept", [4, 5, 6])
def test_dropping_the_oldest_entries_changes_nothing(dst, kept, pinned, systems):
    wanted, entries = talk(dst, USER, systems), dst.state["history"]
    dst.init_session()
    for end in range(2, len(entries) + 1, 2):
        dst.state["history"] = pinned + entries[:end][-kept:]
        dst.update()
    assert outcome(dst.state) == wanted and len(dst.state["topk_dst"]["exchanges"]) == len(USER)


def test_plain_strings_keep_their_speakers_when_some_are_dropped(dst):
    wanted, texts = talk(dst, USER), [text for _, text in dst.state["history"][1:]]
    dst.init_session()
    for end in range(1, len(texts) + 1, 2):
        dst.state["history"] = texts[:end][-4:]
        dst.update()
    assert outcome(dst.state) == wanted


def test_an_edit_after_a_drop_keeps_what_was_dropped(dst):
    wanted = talk(dst, [HOTEL, ASK, "I also need a train to Norwich.", DAY, FOOD])
    dst.init_session()
    talk(dst, USER)
    del dst.state["history"][:4]
    dst.update()
    dst.state["history"][1][1] = "I also need a train to Norwich."
    assert outcome(dst.update()) == wanted


def test_a_long_dialogue_in_a_window_keeps_its_start_and_a_bounded_memory():
    dst = TopKDST(TINY, precision="fp32")
    dst.update_turn(None, "I want to drink cocoa.")
    sizes = []
    for number in range(160):
        dst.state["history"] = dst.state["history"][-100:]
        dst.update_turn("Very well.", f"Thanks{'.' * (1 + number % 3)}")
        sizes.append(len(json.dumps(dst.state["topk_dst"])))
    assert dst.state["belief_state"]["cafe"]["drink"] == "cocoa" and sizes[-1] < 1.1 * sizes[-10]
    assert dst.state["topk_dst"]["heard"] == 161


@pytest.mark.parametrize("dropped", [0, 2])
@pytest.mark.parametrize(("entries", "drink"), [([["user", "I want to drink tea."]], "tea"), ([], "")])
def test_an_edit_far_back_is_followed(entries, drink, dropped):
    dst = TopKDST(TINY, precision="fp32")
    talk(dst, ["Leave a bike at the harbour.", "Thanks.", "I want to drink cocoa."], [None, "Done.", "Done."])
    for number in range(80):
        dst.update_turn("Very well.", f"Thanks{'.' * (1 + number % 3)}")
    del dst.state["history"][:dropped]
    assert dst.update()["belief_state"]["cafe"]["drink"] == "cocoa"
    dst.state["history"][5 - dropped : 6 - dropped] = entries
    state = dst.update()["belief_state"]
    assert (state["cafe"]["drink"], state["bike"]["place"]) == (drink, "harbour")


@pytest.fixture(scope="module")
def tiny():
    return TopKDST(TINY, precision="fp32")


WISHES = st.sampled_from(["I want to drink tea.", "I want to drink cocoa.", "Leave a bike at the park.", "Thanks."])
ENTRIES = st.tuples(st.just("user"), WISHES) | st.tuples(st.just("sys"), st.sampled_from(["Done.", "Very well."]))


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(1, 12), st.integers(0, 3), st.lists(ENTRIES, max_size=5)), max_size=6))
def test_any_edits_that_keep_the_start_give_what_the_history_alone_gives(tiny, edits):
    tiny.init_session()
    history = tiny.state["history"] = [("user", "I need the bike at 13:30.")]
    for start, removed, inserted in edits:
        history[start : start + removed] = inserted
        assert tiny.update()["belief_state"] == tiny.tracker.track(history)[-1]


def test_each_exchange_is_encoded_once_however_long_the_dialogue(monkeypatch):
    dst, encoded = TopKDST(TINY, precision="fp32"), []
    featurizer, turns = dst.tracker.engine.featurizer, dst.tracker.checkpoint.model.horizon + 5
    encode = featurizer.turn
    monkeypatch.setattr(featurizer, "turn", lambda exchange: encoded.append(exchange) or encode(exchange))
    for number in range(turns):
        dst.update_turn("Very well.", f"Thanks, {number}.")
    assert len(encoded) == turns


def test_turns_of_acts_alone_are_read_again_after_an_edit(dst):
    for act in (
        ["inform", "hotel", "area", "east"],
        ["request", "hotel", "phone", ""],
        ["inform", "train", "day", "monday"],
    ):
        dst.state["history"] += [["sys", []], ["user", [act]]]
        dst.update([act])
    dst.state["history"][1][1] = [["inform", "hotel", "stars", "4"]]
    state = dst.update()
    hotel, train = state["belief_state"]["hotel"], state["belief_state"]["train"]
    assert (hotel["area"], hotel["stars"], train["day"]) == ("", "4", "monday")
    assert state["request_state"] == {"hotel": {"phone": 0}}


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (["customer", TRAIN], "has the speaker 'customer'"),
        ([0, TRAIN], "has the speaker 0"),
        ({"who": "user", "said": TRAIN}, "has no speaker"),
        ({"role": "user", "said": TRAIN}, "has no text"),
        ({"role": "user", "content": [{"said": TRAIN}]}, "has no text"),
        (["user", TRAIN, "12:00"], "has no text"),
        (["user", 2], "has no text"),
        (["user", "a" * 100_001], "the limit is 100,000"),
    ],
)
@pytest.mark.parametrize("before", [[], [["sys", MORE]]], ids=["even", "odd"])
def test_an_unclear_entry_is_named_and_loses_nothing(dst, entry, cause, before):
    talk(dst, [HOTEL])
    dst.state["history"] += [*before, entry]
    state = dst.to_cache()
    with pytest.raises(TrackerError, match=f"turn {3 + len(before)}, .*{cause}"):
        dst.update()
    assert dst.state == state
