import io
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import toy

from convlab_topk_dst import Tracker, TrackerError
from convlab_topk_dst.data.lines import arriving_dialogues

FORMAT_1 = Path(__file__).parents[1] / "fixtures/format-1/topk"
PROGRAM = [sys.executable, "-m", "convlab_topk_dst", "track", "--model", str(FORMAT_1), "--precision", "fp32"]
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


def test_a_pipe_is_answered_line_by_line_up_to_a_bad_one():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with ThreadPoolExecutor(1) as reader, subprocess.Popen(PROGRAM, text=True, **pipes) as process:
        try:
            for utterances in (PLAIN, PLAIN[:1]):
                print(json.dumps(utterances), file=process.stdin, flush=True)
                assert len(json.loads(reader.submit(process.stdout.readline).result(120))) == len(utterances[::2])
            out, err = process.communicate(f"{json.dumps(PLAIN)}\n[1]\n", timeout=120)
        finally:
            process.kill()
    assert len(out.splitlines()) == 1 and "line 4 of standard input" in err and process.returncode == 1


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_under_standard_output_is_one_line():
    with open("/dev/full", "w") as full:
        done = subprocess.run(PROGRAM, input=LINES, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "error: No space left on device\n")


@pytest.mark.parametrize("indent", [None, 2])
def test_a_dialogues_json_gives_a_line_for_each_dialogue(cli, tmp_path, indent):
    dialogues = toy.files()["dialogues.json"][:3]
    (tmp_path / "dialogues.json").write_text(json.dumps(dialogues, indent=indent))
    printed = cli("track", tmp_path / "dialogues.json", "--model", FORMAT_1).out
    assert list(map(json.loads, printed.splitlines())) == Tracker.from_pretrained(FORMAT_1).track_batch(dialogues)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("indent", [None, 1])
def test_input_may_arrive_a_byte_at_a_time(encoding, indent):
    class Trickle(io.BytesIO):
        def read1(self, _):
            return self.read(1)

    text = "\r\n\r\n".join(
        json.dumps([utterance], ensure_ascii=False, indent=indent) for utterance in ("Café ☕", "a\u2028b")
    )
    groups = arriving_dialogues(Trickle(text.encode(encoding)), "a pipe")
    assert [dialogue for group in groups for dialogue in group] == [[("", "Café ☕")], [("", "a\u2028b")]]


def test_top_domains_and_spelling(cli, tmp_path):
    def track(utterances, *options, model=FORMAT_1):
        (tmp_path / "input").write_text(json.dumps(utterances))
        return json.loads(cli("track", tmp_path / "input", "--model", model, "--precision", "fp32", *options).out)

    tracker = Tracker.from_pretrained(FORMAT_1, precision="fp32")
    assert track(PLAIN, "--top", 2) == tracker.track_probabilities(PLAIN, top=2)
    assert track(PLAIN, "--domains", "bike") == tracker.track(PLAIN, domains=["bike"]) != tracker.track(PLAIN)
    cli("track", tmp_path / "input", "--model", FORMAT_1, "--domains", "boat", fails="no domain 'boat'")

    tracker.ontology.slots[0].database["tea"] = "TEA"
    tracker.save_pretrained(tmp_path / "model")
    for spelling, wanted in (("labels", "tea"), ("database", "TEA")):
        assert track(PLAIN, "--spelling", spelling, model=tmp_path / "model")[0]["cafe"]["drink"] == wanted


def test_today_reaches_the_tracker(cli, toy_model, tmp_path):
    (tmp_path / "input").write_text(LINES)
    cli("track", tmp_path / "input", "--model", toy_model, "--today", "2027-03-01")
    cli("track", tmp_path / "input", "--model", toy_model, "--today", "March", fails="must be a date")


def test_added_values_are_tracked_and_saved(tmp_path):
    tracker = Tracker.from_pretrained("topk")
    dialogue = [
        "I'm looking for a restaurant called Quillfeather Bistro.",
        "Sure.",
        "I need a taxi to Quillfeather Bistro.",
    ]
    assert "quillfeatherbistro" not in tracker.ontology.slots[tracker.ontology.index["restaurant/name"]].values
    tracker.add_values("restaurant", "name", ["Quillfeather Bistro"])
    tracker.save_pretrained(tmp_path)
    state = Tracker.from_pretrained(tmp_path).track(dialogue)[-1]
    assert state["restaurant"]["name"] == state["taxi"]["destination"] == "Quillfeather Bistro"
    with pytest.raises(TrackerError, match="there is no slot restaurant/chef"):
        tracker.add_values("restaurant", "chef", ["someone"])
