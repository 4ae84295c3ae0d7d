import json
import os

import numpy as np
import pytest
import toy
from convlab.dst.evaluate_unified_datasets import evaluate as convlab_scores

from convlab_topk_dst.evaluation.metrics import Comparison, calibration_error


def test_convlabs_scorer_gives_our_figures_on_our_file(cli, toy_model, tmp_path):
    files = toy.files()
    tests = [dialogue for dialogue in files["dialogues.json"] if dialogue["data_split"] == "test"]
    for number, dialogue in enumerate(tests):
        cafe = dialogue["turns"][2]["state"]["cafe"]
        cafe["drink"] = [f"{cafe['drink']}|juice", "", "none", cafe["drink"].upper()][number % 4].lstrip("|")
    data, file = toy.write_zip(tmp_path / "data.zip", files), tmp_path / "predictions.json"
    ours = json.loads(cli("evaluate", "--model", toy_model, "--data", data, "--predictions", file, "--json").out)
    theirs = convlab_scores(file)
    assert ours["joint_goal_accuracy_exact"] < ours["joint_goal_accuracy"] == theirs["accuracy"] < 1
    for name in ("slot_f1", "slot_precision", "slot_recall"):
        assert ours[name] == pytest.approx(theirs[name])
    gold = [turn["state"] for dialogue in tests for turn in dialogue["turns"] if turn["speaker"] == "user"]
    assert [row["state"] for row in json.loads(file.read_text())] == gold


def test_blank_labels_give_the_same_predictions(cli, toy_model, toy_data, tmp_path):
    files = toy.files()
    for dialogue in files["dialogues.json"]:
        for turn in dialogue["turns"][::2]:
            turn.update(state=toy.STATE, dialogue_acts={})
    found = []
    for data in (toy_data, toy.write_zip(tmp_path / "blank.zip", files)):
        cli("evaluate", "--model", toy_model, "--data", data, "--predictions", tmp_path / "predictions.json")
        found.append([row["predictions"] for row in json.loads((tmp_path / "predictions.json").read_text())])
    assert found[0] == found[1] and found[0][-1]["state"] != toy.STATE


def test_gold_states_without_their_empty_slots_give_the_same_scores(cli, toy_model, tmp_path):
    files, scores = toy.files(), []
    turns = [turn for dialogue in files["dialogues.json"] for turn in dialogue["turns"][::2]]
    for turn in turns:
        turn["state"]["bike"] = toy.STATE["bike"]
    for leave_out in (
        lambda state: state,
        lambda state: {domain: {slot: value for slot, value in state[domain].items() if value} for domain in state},
        lambda state: {domain: slots for domain, slots in state.items() if slots},
    ):
        for turn in turns:
            turn["state"] = leave_out(turn["state"])
        data = toy.write_zip(tmp_path / "data.zip", files)
        scores.append(json.loads(cli("evaluate", "--model", toy_model, "--data", data, "--json").out))
    assert scores[0] == scores[1] == scores[2] and scores[0]["by_domain"]["bike"]["joint_goal_accuracy"] < 1


def test_a_domain_is_scored_over_the_turns_that_label_it():
    gold = [{"cafe": {"drink": "tea"}}, {"bike": {"place": "park"}}]
    summary = Comparison(gold, [{"cafe": {"drink": "cocoa"}}, {"cafe": {"drink": "tea"}, **gold[1]}]).summary()
    assert summary["slot_accuracy"] == summary["joint_goal_accuracy"] == 0.5
    assert [scores["joint_goal_accuracy"] for scores in summary["by_domain"].values()] == [0, 1]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_predictions_that_cannot_be_written_leave_no_report(cli, toy_model, toy_data, tmp_path):
    outputs = ["--report", tmp_path / "report.html", "--predictions", "/dev/full"]
    cli("evaluate", "--model", toy_model, "--data", toy_data, *outputs, fails="No space left")
    assert not list(tmp_path.iterdir())


def test_the_three_rules_of_a_match():
    pairs = [
        ("tea", "tea"),
        ("green tea", "GreenTea"),
        ("tea|cocoa", "tea"),
        ("tea", ""),
        ("", "tea"),
        ("tea", "cocoa"),
    ]
    comparison = Comparison(*([{"cafe": {"drink": value}} for value in side] for side in zip(*pairs)))
    scores = comparison.scores()
    assert [6 * scores[f"joint_goal_accuracy{rule}"] for rule in ("", "_exact", "_literal")] == [3, 2, 1]
    assert {kind: found[:, 0].argmax() for kind, found in comparison.errors().items()} == {
        "missed": 3,
        "extra": 4,
        "wrong": 5,
    }


def test_calibration_error():
    confidence, right = np.array([0.95, 0.95, 0.25, 0.25]), np.array([1, 0, 0, 0])
    assert calibration_error(confidence, right) == pytest.approx((0.45 + 0.25) / 2)


def test_the_table_has_every_domain_slot_and_typing_style(cli, toy_model, toy_data):
    printed = cli("evaluate", "--model", toy_model, "--data", toy_data, "--typing").out
    assert all(part in printed for part in ("exact match", "ConvLab's rule", "slot F1", "bike/basket", "number words"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--split", "dev"], "no split 'dev'; it has 'train', 'validation', 'test'"),
        (["--model", "nonesuch"], "there is no model nonesuch"),
        (["--data", "nowhere.zip"], "nowhere.zip does not exist"),
        (["--device", "abacus"], "cannot use the device"),
        (["--model", "topk", "--record"], "must name a folder"),
    ],
)
def test_mistakes_are_named_and_leave_no_output(cli, toy_model, toy_data, tmp_path, arguments, cause):
    cli(
        "evaluate",
        "--model",
        toy_model,
        "--data",
        toy_data,
        "--predictions",
        tmp_path / "p.json",
        *arguments,
        fails=cause,
    )
    assert not list(tmp_path.iterdir())


def test_truncated_data_is_named(cli, toy_model, toy_data, tmp_path):
    (tmp_path / "data.zip").write_bytes(toy_data.read_bytes()[:500])
    cli("evaluate", "--model", toy_model, "--data", tmp_path, fails="truncated")


def test_an_output_never_replaces_an_input(cli, toy_model, toy_data):
    for taken in (toy_data, toy_model / "config.json", toy_model / "model.safetensors"):
        cli("evaluate", "--model", toy_model, "--data", toy_data.parent, "--predictions", taken, fails="also reads")
