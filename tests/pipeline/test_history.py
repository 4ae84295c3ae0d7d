"""Histories that callers edit, shorten, or write in their own way."""

import copy
import json
from pathlib import Path

import pytest

from convlab_topk_dst import TopKDST, TrackerError

HOTEL, ASK = "I need a cheap guest house in the north.", "What is the phone number of the guest house?"
TRAIN, FOOD, DAY = "I also need a train to Ely.", "I want an Italian restaurant too.", "The train is on Sunday."
USER = [HOTEL, ASK, TRAIN, DAY, FOOD]
SYSTEM = [None, "Very well.", "It is 555.", "When will you go?", "Noted."]
MORE = "Anything else?"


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


def replace_all(history):
    history[:] = [["sys", None], ["user", "Find me a museum."]]


@pytest.mark.parametrize(
    "edit", [replace_text, replace_the_first, remove_an_exchange, insert_an_exchange, take_back_the_last, replace_all]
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


def test_an_emptied_state_with_another_history_is_a_new_dialogue(dst):
    talk(dst, USER)
    history = [["user", "A hotel in the west, please."]]
    dst.state.update(belief_state=dst.tracker.empty_state(), history=history)
    assert outcome(dst.update()) == afresh(dst, history)


@pytest.mark.parametrize("systems", [SYSTEM, [None, *[MORE] * 4]], ids=["varied", "repeated"])
@pytest.mark.parametrize("pinned", [[], [{"role": "system", "content": ""}]], ids=["", "pinned"])
@pytest.mark.parametrize("kept", [2, 3, 4, 5])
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
    dst = TopKDST(Path(__file__).parent.parent / "fixtures/format-1/topk", precision="fp32")
    dst.update_turn(None, "I want to drink cocoa.")
    sizes = []
    for number in range(160):
        dst.state["history"] = dst.state["history"][-100:]
        dst.update_turn("Very well.", f"Thanks{'.' * (1 + number % 3)}")
        sizes.append(len(json.dumps(dst.state["topk_dst"])))
    assert dst.state["belief_state"]["cafe"]["drink"] == "cocoa" and sizes[-1] < 1.1 * sizes[-10]
    assert dst.state["topk_dst"]["dropped"] + len(dst.state["history"]) == 2 * 161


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


@pytest.mark.parametrize("keys", [("role", "content"), ("speaker", "utterance")])
@pytest.mark.parametrize("system", ["assistant", "System"])
def test_dict_entries_are_read(dst, keys, system):
    wanted = talk(dst, USER)
    entries = [dict(zip(keys, (system if who == "sys" else who, text))) for who, text in dst.state["history"]]
    assert afresh(dst, entries) == wanted


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (["customer", TRAIN], "the speaker must be one of"),
        ([0, TRAIN], "the speaker must be one of"),
        ({"role": "tool", "content": TRAIN}, "the speaker must be one of"),
        ({"who": "user", "said": TRAIN}, "a dict needs"),
        ({"role": "user", "content": [{"type": "text", "text": TRAIN}]}, "a turn is text"),
        (["user", TRAIN, "12:00"], "a turn is text"),
        (["user", 2], "a turn is text"),
    ],
)
@pytest.mark.parametrize("before", [[], [["sys", MORE]]], ids=["even", "odd"])
def test_an_unclear_entry_is_named_and_loses_nothing(dst, entry, cause, before):
    talk(dst, [HOTEL])
    dst.state["history"] += [*before, entry]
    state = dst.to_cache()
    with pytest.raises(TrackerError, match=rf"\[{2 + len(before)}\].*{cause}"):
        dst.update()
    assert dst.state == state
