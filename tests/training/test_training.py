import json
import os
import signal
import subprocess
import sys
import time

import pytest
import torch
import toy

from convlab_topk_dst import Tracker
from convlab_topk_dst.cli import main
from convlab_topk_dst.training.loop import Progress
from convlab_topk_dst.training.presets import PRESETS

PROGRAM = [sys.executable, "-m", "convlab_topk_dst"]
ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}


def record(folder):
    return json.loads((folder / "record.json").read_text())


def test_a_tracker_learns_the_toy_data(cli, toy_model, toy_data):
    scores = json.loads(cli("evaluate", "--model", toy_model, "--data", toy_data, "--json").out)
    assert scores["joint_goal_accuracy"] > 0.9 and scores["request_f1"] > 0.9


def test_it_finds_values_that_train_never_had_and_leaves_an_unfilled_slot_empty(toy_model):
    state = Tracker.from_pretrained(toy_model).track(["I need the bike at 11:07."])[0]
    assert state["bike"] == {"place": "", "time": "11:07", "basket": ""}


@pytest.mark.parametrize("preset", [name for name in PRESETS if name != "topk"])
def test_every_preset_trains_saves_loads_and_scores(cli, preset, toy_encoder, tmp_path):
    data, folder = toy.write_zip(tmp_path / "data.zip", toy.files(train=8)), tmp_path / "model"
    cli(
        "train",
        "--preset",
        preset,
        "--data",
        data,
        "--output",
        folder,
        "--epochs",
        1,
        *toy.flags(toy_encoder),
        brief=True,
    )
    found = cli("evaluate", "--model", folder, "--data", data, "--split", "validation", "--precision", "fp32", "--json")
    assert json.loads(found.out)["slot_accuracy"] == record(folder)["results"][0]["scores"]["slot_accuracy"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.zip", "model"]


def test_a_killed_run_resumes_to_the_same_weights(toy_data, toy_encoder, tmp_path):
    def command(name):
        settings = toy.flags(toy_encoder, save_steps=5, word_dropout=0.1, dropout=0.1, storage="float32")
        return [*PROGRAM, "train", "--data", toy_data, "--output", tmp_path / name, "--epochs", "4", *settings]

    subprocess.run(command("whole"), env=ONE_THREAD, check=True)
    with subprocess.Popen(command("killed"), env=ONE_THREAD) as killed:
        while killed.poll() is None and not (tmp_path / "killed.partial/state").exists():
            time.sleep(0.01)
        killed.kill()
    assert killed.wait() == -signal.SIGKILL and not (tmp_path / "killed").exists()
    resumed = subprocess.run(command("killed"), env=ONE_THREAD, capture_output=True, text=True, check=True)
    assert "resuming from step" in resumed.stderr
    assert (tmp_path / "killed/model.safetensors").read_bytes() == (tmp_path / "whole/model.safetensors").read_bytes()


def test_torchrun_spreads_a_run_over_two_processes(toy_model, toy_data, toy_encoder, tmp_path):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    loopback = ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    arguments = ["--data", toy_data, "--output", tmp_path / "model", "--init-from", toy_model, "--epochs", "2"]
    environment = {**ONE_THREAD, "GLOO_SOCKET_IFNAME": "lo"}
    command = [*launcher, *loopback, *PROGRAM[1:], "train", *arguments, *toy.flags(toy_encoder, learning_rate=1e-3)]
    finished = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    training = record(tmp_path / "model")["training"]
    assert training["processes"] == 2
    assert "16/16" in finished.stderr and len(training["validation_by_epoch"]) == 2
    weights = [Tracker.from_pretrained(own).checkpoint.model.state_dict() for own in (toy_model, tmp_path / "model")]
    assert not torch.allclose(*(own["pointer.project.weight"] for own in weights), atol=1e-3)
    assert max(training["validation_by_epoch"]) > 0.9


def test_training_stops_early_without_a_gain(cli, toy_data, toy_encoder, tmp_path):
    frozen = toy.flags(toy_encoder, learning_rate=0, encoder_learning_rate=0, patience=2)
    cli("train", "--data", toy_data, "--output", tmp_path / "model", "--epochs", 30, *frozen, brief=True)
    assert record(tmp_path / "model")["training"]["epochs"] == 3
    assert Progress(validation=[0.1, 0.5, 0.4]).measures_without_gain == 1


def test_a_checkpoint_is_replaced_only_when_asked(cli, toy_model, toy_data, toy_encoder, tmp_path):
    folder = tmp_path / "model"
    Tracker.from_pretrained(toy_model).save_pretrained(folder)
    (folder / "notes.txt").write_text("mine")
    before = (folder / "model.safetensors").read_bytes()
    arguments = ["train", "--data", toy_data, "--output", folder, "--epochs", 0.2, *toy.flags(toy_encoder)]
    cli(*arguments, fails="--overwrite")
    assert (folder / "model.safetensors").read_bytes() == before
    cli(*arguments, "--overwrite")
    assert (folder / "model.safetensors").read_bytes() != before and (folder / "notes.txt").read_text() == "mine"


def test_a_teacher_mends_wrong_labels(cli, toy_model, toy_encoder, tmp_path):
    content = toy.files()
    for turn in (turn for own in content["dialogues.json"][:50] for turn in own["turns"][::2]):
        turn["state"]["cafe"]["drink"] = ""
    data, folder = toy.write_zip(tmp_path / "data.zip", content), tmp_path / "model"
    arguments = ["train", "--data", data, "--output", folder, "--epochs", 3, *toy.flags(toy_encoder, calibrate=False)]
    cli(*arguments, "--teacher", "topk", fails="only the data has cafe/drink")
    drinks = []
    for teacher in ([], ["--teacher", toy_model]):
        cli(*arguments, "--init-from", toy_model, "--overwrite", *teacher)
        drinks.append(Tracker.from_pretrained(folder).track(["I want to drink cocoa."])[0]["cafe"]["drink"])
    assert drinks == ["", "cocoa"] and "teacher's fingerprint" in (folder / "README.md").read_text()


def test_new_heads_are_trained_on_a_fixed_encoder(cli, toy_model, toy_data, toy_encoder, tmp_path):
    flags = toy.flags(toy_encoder, inherit="encoder", encoder_learning_rate=0, learning_rate=1e-5)
    cli(
        "train",
        "--data",
        toy_data,
        "--output",
        tmp_path / "model",
        "--epochs",
        1,
        "--init-from",
        toy_model,
        *flags,
        brief=True,
    )
    old, new = (Tracker.from_pretrained(own).checkpoint.model.state_dict() for own in (toy_model, tmp_path / "model"))
    kept = {name for name in old if name.startswith("encoder.")} | {"tag_projection.weight"}
    assert all(torch.allclose(old[name], new[name], atol=1e-6) for name in kept)
    # This one starts at zero, and hardly moves at so low a learning rate.
    assert new["pointer.form.weight"].abs().max() < old["pointer.form.weight"].abs().max() / 10


def test_keep_weight_changes_the_decoding_and_not_the_network(cli, toy_model, toy_data, toy_encoder, tmp_path):
    folders = {weight: tmp_path / str(weight) for weight in (1, 0.25)}
    for weight, folder in folders.items():
        flags = toy.flags(toy_encoder, rules="keep", keep_weight=weight, averaging=0)
        cli("train", "--data", toy_data, "--output", folder, "--epochs", 0.2, "--init-from", toy_model, *flags)
        assert Tracker.from_pretrained(folder).checkpoint.decoding.keep_weight == weight
    assert len({(folder / "model.safetensors").read_bytes() for folder in folders.values()}) == 1


def test_a_bundled_checkpoint_is_fine_tuned_onto_new_slots(cli, toy_data, tmp_path):
    cli("evaluate", "--model", "topk", "--data", toy_data, fails="no slot in common")
    cli("train", "--init-from", "topk", "--data", toy_data, "--output", tmp_path / "model", "--epochs", 5)
    scores = json.loads(cli("evaluate", "--model", tmp_path / "model", "--data", toy_data, "--json").out)
    assert scores["joint_goal_accuracy"] > 0.9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--preset", "nonesuch"], "there is no preset 'nonesuch'"),
        (["--set", "colour=red"], "there is no setting 'colour'"),
        (["--set", "rules=silence,guessing"], "there is no decoding rule 'guessing'"),
        (["--set", "keep_weight=0.5"], "keep_weight needs the rule keep"),
        (["--set", "rules=keep", "keep_weight=0"], "keep_weight is 0"),
        (["--set", "recipe=nonesuch"], "nonesuch"),
        (["--set", "k=few"], "a whole number"),
        (["--set", "heads=7"], "must divide"),
        (["--epochs", "-1"], "epochs is -1"),
        (["--set", "encoder=./nowhere"], "does not exist"),
    ],
)
def test_bad_settings_are_refused_and_leave_nothing(cli, toy_data, tmp_path, arguments, cause):
    cli("train", "--data", toy_data, "--output", tmp_path / "model", *arguments, fails=cause)
    assert not list(tmp_path.iterdir())


def test_under_the_rule_vacant_a_slot_learns_to_be_filled_only_if_it_is_empty(cli, toy_encoder, tmp_path):
    """The pause is longer than the network can see, so only the state tells the two uses of "Whatever" apart."""
    pause, order = [("Thanks.", {})] * 4, {own: (f"I want to drink {own}.", {"cafe/drink": own}) for own in toy.DRINKS}
    dialogues = [
        [*pause, ("Whatever.", {"cafe/drink": "tea"})],
        [order["cocoa"], *pause, ("Whatever.", {})],
        [order["cocoa"], order["coffee"]],
    ]
    data = toy.write_zip(tmp_path / "data.zip", toy.files_of(dialogues * 4, {"cafe": {"drink": "", "place": ""}}))
    flags = toy.flags(toy_encoder, rules="vacant", exact_labels="all", window=1, calibrate=False, validation_epochs=50)
    cli("train", "--data", data, "--output", tmp_path / "model", "--epochs", 50, *flags)
    said = [[text for turn in own for text in ("Done.", turn[0])][1:] for own in dialogues]
    for precision in ("fp32", "auto"):
        found = Tracker.from_pretrained(tmp_path / "model", precision=precision).track_batch(said)
        assert [states[-1]["cafe"]["drink"] for states in found] == ["tea", "cocoa", "coffee"]


def test_a_model_that_has_not_learnt_is_saved_and_said_to_be_so(toy_encoder, tmp_path, capsys):
    data = toy.write_zip(tmp_path / "data.zip", toy.files(train=4))
    frozen = toy.flags(toy_encoder, learning_rate=0, encoder_learning_rate=0, calibrate=False)
    arguments = ["train", "--data", data, "--output", tmp_path / "model", "--epochs", 1, *frozen]
    assert main(list(map(str, arguments))) == 1
    assert "has not learnt" in (error := capsys.readouterr().err) and "the data has 4" in error
    assert (tmp_path / "model/model.safetensors").exists()
