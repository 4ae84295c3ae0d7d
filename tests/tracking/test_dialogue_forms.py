"""Each way to write a dialogue gives the same states through ``Tracker``, a component and the command."""

import json
from pathlib import Path

import pytest
import toy
from convlab.util.unified_datasets_util import load_dst_data
from datasets import Dataset

from convlab_topk_dst import TopKDST, Tracker, TrackerError
from convlab_topk_dst.data.dialogues import parse_dialogue, read_exchanges

TINY = Path(__file__).parents[1] / "fixtures/format-2/topk"
TEA, DONE, BIKE = "I want to drink tea.", "Very well. What else?", "Leave a bike at the park."
EXCHANGES = [("", TEA), (DONE, BIKE)]
PROMPT = "I like the cafe called The Copper Kettle."


def message(role, content, **more):
    return {"role": role, "content": content, **more}


def parts(*texts):
    return [{"type": "image_url", "image_url": {"url": "a.png"}}, *({"type": "text", "text": text} for text in texts)]


FORMS = {
    "strings": [TEA, DONE, BIKE],
    "pairs": [["user", TEA], ["system", DONE], ["usr", BIKE]],
    "an agent's pairs": [["sys", "null"], ["user", TEA], ["sys", DONE], ["user", BIKE], ["sys", []]],
    "two in a row": [["user", TEA], ["sys", "Very well."], ["sys", "What else?"], ["user", BIKE]],
    "unified": [{"speaker": who, "utterance": text} for who, text in [("user", TEA), ("System", DONE), ("user", BIKE)]],
    "messages": [
        message("system", PROMPT),
        message("developer", parts(PROMPT)),
        message("user", parts("I want to", "drink tea.")),
        {"role": "assistant", "tool_calls": [{"id": "1"}]},
        message("tool", PROMPT, tool_call_id="1"),
        message("user", [{"type": "tool_result", "content": PROMPT}]),
        message("assistant", DONE),
        message("user", BIKE),
    ],
}


@pytest.fixture(scope="module")
def tracker():
    return Tracker.from_pretrained(TINY, precision="fp32")


@pytest.mark.parametrize("turns", FORMS.values(), ids=list(FORMS))
def test_every_form_is_read_alike_everywhere(tracker, cli, tmp_path, turns):
    assert read_exchanges(turns, "it") == read_exchanges({"messages": turns}, "it") == EXCHANGES
    states = tracker.track(turns)
    assert [(state["cafe"]["drink"], state["bike"]["place"]) for state in states] == [("tea", ""), ("tea", "park")]
    dst = TopKDST(TINY, precision="fp32")
    dst.state["history"] = turns
    assert dst.update()["belief_state"] == states[-1]
    (tmp_path / "input").write_text("\n".join(map(json.dumps, [turns, {"messages": turns}, [turns, turns]])))
    printed = cli("track", tmp_path / "input", "--model", TINY, "--precision", "fp32").out
    assert list(map(json.loads, printed.splitlines())) == [states] * 4


def test_either_speaker_may_be_first_or_speak_twice():
    turns = [message("assistant", DONE), message("user", TEA), message("user", BIKE)]
    assert read_exchanges(turns, "it") == [(DONE, TEA), ("", BIKE)]


def test_the_command_refuses_pairs_with_an_unknown_speaker(cli, tmp_path):
    (tmp_path / "input").write_text(json.dumps([["customer", TEA], ["agent", DONE]]))
    cli("track", tmp_path / "input", "--model", TINY, fails="has the speaker 'customer'")


def test_rows_of_load_dst_data_are_tracked_without_their_labels(tracker):
    dialogues = toy.files()["dialogues.json"][:3]
    wanted = [state for states in tracker.track_batch(dialogues) for state in states]
    for turn in (turn for dialogue in dialogues for turn in dialogue["turns"]):
        turn["state"] = "not even a state"
    rows = load_dst_data({"test": dialogues})["test"]
    assert [states[-1] for states in tracker.track_batch(rows)] == wanted
    dst = TopKDST(TINY, precision="fp32")
    assert [dst.update(row)["belief_state"] for row in rows] == wanted


@pytest.mark.parametrize("column", [None, "turns"])
def test_a_dataset_is_mapped_with_the_padding_that_arrow_adds(tracker, column):
    states = {TEA: {"cafe": {"drink": "tea"}}, BIKE: {"bike": {"place": "park"}}}
    answer = {"speaker": "system", "utterance": DONE}
    dialogues = [{"turns": [{"speaker": "user", "utterance": t, "state": s}, answer]} for t, s in states.items()]
    dataset = Dataset.from_list(dialogues)
    mapped = dataset.map(lambda row: {"states": tracker.track(row[column] if column else row)})
    assert [row["states"] for row in mapped] == tracker.track_batch(dialogues) == tracker.track_batch(dataset)


def test_padding_is_no_label():
    state = {"cafe": {"drink": "tea", "name": None}, "bike": None}
    turn = {"speaker": "user", "utterance": TEA, "role": None, "state": state, "dialogue_acts": {"binary": None}}
    dialogue = parse_dialogue({"turns": [{**turn, "active_intent": {"cafe": "find", "bike": None}}]}, "it")
    assert (dialogue.states, dialogue.services) == ([{"cafe": {"drink": "tea"}}], [("cafe",)])


def test_turns_may_be_columns():
    columns = {"speaker": ["user", "system", "user"], "utterance": [TEA, DONE, BIKE]}
    assert read_exchanges({"turns": columns}, "it") == EXCHANGES


@pytest.mark.parametrize("turns", [[message("system", PROMPT)], [["user", [["inform", "cafe", "drink", "tea"]]]]])
def test_a_dialogue_in_which_the_user_says_no_words_is_refused(tracker, turns):
    with pytest.raises(TrackerError, match="no user turns|no text"):
        tracker.track(turns)
