import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import toy

from convlab_topk_dst import Tracker

MODEL = Path(__file__).parent.parent / "fixtures/format-1/topk"


@pytest.fixture
def evaluate(cli):
    return lambda *arguments, **more: cli("evaluate", "--model", MODEL, "--precision", "fp32", *arguments, **more)


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    """The toy data, marked as SGD is. Each dialogue lists the cafe alone, though some are about bicycles too."""
    files = toy.files()
    for dialogue in files["dialogues.json"]:
        dialogue["domains"] = ["cafe"]
        for turn in dialogue["turns"]:
            turn["active_intent"] = {"cafe": "Find"}
    files["ontology.json"]["domains"] = {
        domain: {"slots": {slot: {"is_categorical": slot != "name"} for slot in slots}}
        for domain, slots in toy.STATE.items()
    }
    return toy.write_zip(tmp_path_factory.mktemp("services") / "data.zip", files)


@pytest.fixture
def cases(tmp_path):
    lines = [
        {"kind": "drink", "turns": ["I want to drink tea."], "state": {"cafe/drink": drink}} for drink in ("tea", "ale")
    ]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return tmp_path / "cases.jsonl"


def test_a_model_without_spans_loses_the_renamed_values(evaluate, toy_data):
    summary = json.loads(evaluate("--data", toy_data, "--renamed", "--json").out)
    renamed = summary["renamed"]
    assert renamed["slots"] == ["cafe/name"] and renamed["unknown_values"] > 0
    assert renamed["difference"] == pytest.approx(renamed["joint_goal_accuracy"] - summary["joint_goal_accuracy"])
    assert renamed["interval"][0] <= renamed["difference"] < 0


def test_own_domains_are_used_said_and_recorded(cli, services, tmp_path):
    folder = shutil.copytree(MODEL, tmp_path / "model")
    arguments = "evaluate", "--model", folder, "--data", services
    plain, told = (json.loads(cli(*arguments, "--json", *more).out) for more in ([], ["--own-domains"]))
    assert (plain["own_domains"], told["own_domains"]) == (False, True)
    assert told["by_domain"]["bike"]["slot_recall"] == 0 < plain["by_domain"]["bike"]["slot_recall"]
    assert "given each dialogue's domains" in cli(*arguments, "--own-domains", "--record").out
    assert "given each dialogue's domains" in Tracker.from_pretrained(folder).checkpoint.results[-1]["data"]


def test_other_slots_are_left_out_and_named(evaluate, cli, tmp_path):
    files = toy.files()
    whole = json.loads(evaluate("--data", toy.write_zip(tmp_path / "whole.zip", files), "--json").out)
    turns = [turn for dialogue in files["dialogues.json"] for turn in dialogue["turns"] if "state" in turn]
    for labelled in (*turns, files["ontology.json"]):
        labelled["state"] = {"cafe": {**labelled["state"]["cafe"], "music": "jazz"}, "boat": {"pier": "north"}}
    data = toy.write_zip(tmp_path / "data.zip", files)
    summary = json.loads(evaluate("--data", data, "--json", "--renamed", "--report", tmp_path / "report.html").out)
    assert summary["left_out"] == {
        "only_in_data": ["cafe/music", "boat/pier"],
        "only_in_tracker": ["bike/place", "bike/time", "bike/basket"],
    }
    assert summary["joint_goal_accuracy"] == whole["by_domain"]["cafe"]["joint_goal_accuracy"]
    out = evaluate("--data", data).out
    assert "without 2 of its slots" in out and "the tracker lacks them: cafe/music, boat/pier" in out
    assert "slot F1" in out and "confidence above 0.9" in out
    cli("evaluate", "--model", "topk", "--data", data, fails="no slot in common")


def test_each_rule_is_left_out_in_turn(cli, tmp_path):
    tracker, files = Tracker.from_pretrained(MODEL), toy.files()
    tracker = tracker.decoded(replace(tracker.checkpoint.decoding, keep_weight=1e9))
    tracker.save_pretrained(tmp_path / "model")
    arguments = "--data", toy.write_zip(tmp_path / "data.zip", files), "--rules", "--json"
    by_rule = json.loads(cli("evaluate", "--model", tmp_path / "model", *arguments).out)["by_rule"]
    assert list(by_rule) == list(tracker.checkpoint.decoding.rules)
    assert by_rule["keep"]["difference"] > 0 == by_rule["lapse"]["difference"]


def test_every_table_is_printed(evaluate, services):
    out, err = vars(evaluate("--data", services, "--sgd", "--renamed", "--rules")).values()
    assert all(part in out for part in ("no way to output", "SGD's rule", "unseen", "became a known", "left out"))
    assert "warning" not in err


def test_a_low_ceiling_is_warned_of_beside_the_json(evaluate, tmp_path):
    files = json.loads(json.dumps(toy.files()).replace("tea", "kombucha"))
    result = evaluate("--data", toy.write_zip(tmp_path / "data.zip", files), "--json")
    assert list(json.loads(result.out)["ceiling"]["by_slot"]) == ["cafe/drink"]
    assert "warning: the model has no way to output" in result.err and "'kombucha'" in result.err


def test_cases_with_their_failures_and_rules(evaluate, cases):
    summary = json.loads(evaluate("--cases", cases, "--failures", "--rules", "--json").out)
    assert summary["right"] == summary["by_rule"]["lapse"]["right"] == 0.5 and len(summary["failures"]) == 1
    assert "cafe/drink: expected 'ale', got 'tea'" in evaluate("--cases", cases, "--failures", "--rules").out
    assert "expected" not in evaluate("--cases", cases).out


def test_the_shipped_cases_have_a_name(cli):
    assert json.loads(cli("evaluate", "--cases", "validation", "--json").out)["cases"] == 320


def test_options_that_do_not_apply_are_refused(evaluate, toy_data, cases):
    evaluate("--cases", cases, "--record", fails="--record needs --data")
    evaluate("--cases", cases, "--split", "test", fails="--split needs --data")
    evaluate("--cases", "nowhere.jsonl", fails="cannot read nowhere.jsonl")
    evaluate("--data", toy_data, "--failures", fails="--failures needs --cases")
    evaluate("--data", toy_data, "--sgd", fails="'active_intent'")
    evaluate("--data", toy_data, "--own-domains", fails="lists none")
