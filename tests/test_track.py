import io
import json

import pytest
import toy

from convlab_topk_dst import Tracker, TrackerError

PLAIN = ["I want to drink tea.", "Done.", "Leave a bike at the park."]
LINES = f"{json.dumps(PLAIN)}\n{json.dumps(toy.files()['dialogues.json'][0])}\n"


def test_each_line_of_dialogue_gives_a_line_of_states(cli, toy_model, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(LINES.encode())))
    plain, unified = map(json.loads, cli("track", "--model", toy_model).out.splitlines())
    assert [(state["cafe"]["drink"], state["bike"]["place"]) for state in plain] == [("tea", ""), ("tea", "park")]
    assert unified == [turn["state"] for turn in toy.files()["dialogues.json"][0]["turns"][::2]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_and_crlf_change_nothing(cli, toy_model, tmp_path, encoding):
    (tmp_path / "clean").write_text(LINES)
    (tmp_path / "saved").write_bytes(f"{LINES}\n".replace("\n", "\r\n").encode(encoding))
    cli("track", tmp_path / "saved", "--model", toy_model, "--output", tmp_path / "states")
    assert (tmp_path / "states").read_text() == cli("track", tmp_path / "clean", "--model", toy_model).out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (LINES[:-20], "line 2 of"),
        (LINES + "[]", "has no turns"),
        (LINES + "[1, 2]", "must be a string"),
        (LINES + '"hello"', "a list of utterances"),
    ],
)
def test_a_bad_line_leaves_no_partial_output(cli, toy_model, tmp_path, text, cause):
    (tmp_path / "input").write_text(text)
    cli("track", tmp_path / "input", "--model", toy_model, fails=cause)


def test_added_values_are_tracked_and_saved(tmp_path):
    tracker = Tracker.from_pretrained("topk")
    dialogue = [
        "I'm looking for a restaurant called Quillfeather Bistro.",
        "Sure.",
        "I need a taxi to Quillfeather Bistro.",
    ]
    assert tracker.track(dialogue)[0]["restaurant"]["name"] != "Quillfeather Bistro"
    tracker.add_values("restaurant", "name", ["Quillfeather Bistro"])
    tracker.save_pretrained(tmp_path)
    state = Tracker.from_pretrained(tmp_path).track(dialogue)[-1]
    assert state["restaurant"]["name"] == state["taxi"]["destination"] == "Quillfeather Bistro"
    with pytest.raises(TrackerError, match="there is no slot restaurant/chef"):
        tracker.add_values("restaurant", "chef", ["someone"])
