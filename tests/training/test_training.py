"""The command `train`."""

import json
import os
import subprocess
import sys

import pytest
import torch
import toy

from convlab_topk_dst import Tracker
from convlab_topk_dst.cli import main
from convlab_topk_dst.training import fitting
from convlab_topk_dst.training.loop import Trainer
from convlab_topk_dst.training.presets import PRESETS

SLOW_TUNING = ["--set", "precision=fp32", "learning_rate=1e-5", "encoder_learning_rate=1e-5"]
"""So gentle that the toy model keeps what it has learnt."""


@pytest.fixture
def few(tmp_path):
    return toy.write_zip(tmp_path / "data.zip", toy.files(train=8, held_out=2))


def record(folder):
    return json.loads((folder / "record.json").read_text())


def weights(folder):
    return Tracker.from_pretrained(folder, precision="fp32").checkpoint.model.state_dict()


def test_a_tracker_learns_the_toy_data(cli, toy_model, toy_data):
    scores = json.loads(cli("evaluate", "--model", toy_model, "--data", toy_data, "--json").out)
    assert scores["joint_goal_accuracy"] > 0.8 and scores["request_f1"] > 0.8


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_trains_saves_loads_and_scores(cli, preset, toy_encoder, few, tmp_path):
    folder, flags = tmp_path / "model", toy.flags(toy_encoder, preset)
    cli("train", "--preset", preset, "--data", few, "--output", folder, "--epochs", 1, *flags, brief=True)
    found = cli("evaluate", "--model", folder, "--data", few, "--split", "validation", "--precision", "fp32", "--json")
    assert json.loads(found.out)["slot_accuracy"] == record(folder)["results"][0]["scores"]["slot_accuracy"]
    config = json.loads((folder / "config.json").read_text())
    assert config["assembly"] == ("paper" if preset.endswith("-paper") else "general")
    assert config["model"]["reader"] == PRESETS[preset].model.reader
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.zip", "model"]


@pytest.mark.parametrize("preset", ["topk", "topk-paper"])
def test_an_interrupted_run_resumes_to_the_same_weights(cli, preset, toy_encoder, few, tmp_path, monkeypatch):
    flags = toy.flags(toy_encoder, preset, save_steps=3, word_dropout=0.1, dropout=0.1, storage="float32")
    command = list(map(str, ["train", "--preset", preset, "--data", few, "--epochs", 4, *flags, "--output"]))
    step = Trainer._step

    def interrupted(trainer, batch):
        if trainer.progress.step == 4:
            raise KeyboardInterrupt
        return step(trainer, batch)

    cli(*command, tmp_path / "whole", brief=True)
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_step", interrupted)
        assert main([*command, str(tmp_path / "resumed")]) == 130
    assert not (tmp_path / "resumed").exists()
    cli(*command, tmp_path / "resumed", "--set", "seed=1", fails="unfinished run with other data or settings")
    assert "resuming from step 3" in cli(*command, tmp_path / "resumed", brief=True).err
    assert (tmp_path / "resumed/model.safetensors").read_bytes() == (tmp_path / "whole/model.safetensors").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["topk", "topk-paper"])
def test_torchrun_spreads_a_run_over_two_processes(preset, toy_encoder, few, tmp_path):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    loopback = ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    arguments = ["--preset", preset, "--data", few, "--output", tmp_path / "model", "--epochs", "2"]
    flags = toy.flags(toy_encoder, preset, batch_size=2)
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo"}
    command = [*launcher, *loopback, "-m", "convlab_topk_dst", "train", *arguments, *flags]
    finished = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert finished.returncode == 0 or "has not learnt" in finished.stderr, finished.stderr
    assert record(tmp_path / "model")["training"]["processes"] == 2
    assert finished.stdout.count("saved") == 1


def test_a_checkpoint_is_replaced_only_when_asked(cli, toy_model, toy_data, tmp_path):
    folder = tmp_path / "model"
    Tracker.from_pretrained(toy_model).save_pretrained(folder)
    (folder / "notes.txt").write_text("mine")
    before = (folder / "model.safetensors").read_bytes()
    arguments = ["train", "--data", toy_data, "--output", folder, "--init-from", toy_model, "--epochs", 0.2]
    cli(*arguments, *SLOW_TUNING, fails="--overwrite")
    assert (folder / "model.safetensors").read_bytes() == before
    cli(*arguments, *SLOW_TUNING, "--overwrite")
    assert (folder / "model.safetensors").read_bytes() != before and (folder / "notes.txt").read_text() == "mine"


def test_new_heads_are_trained_on_a_fixed_encoder(cli, toy_model, few, tmp_path):
    flags = ["--init-from", toy_model, *SLOW_TUNING, "inherit=encoder", "encoder_learning_rate=0"]
    cli("train", "--data", few, "--output", tmp_path / "model", "--epochs", 1, *flags, brief=True)
    old, new = weights(toy_model), weights(tmp_path / "model")
    assert all(torch.allclose(old[name], new[name], atol=1e-6) for name in old if name.startswith("encoder."))
    # This one starts at zero, and hardly moves at so low a learning rate.
    assert new["meaning.weight"].abs().max() < old["meaning.weight"].abs().max() / 10


@pytest.mark.parametrize("window", [1, 3])
def test_another_window_keeps_what_was_learnt_of_near_turns(cli, toy_model, few, tmp_path, window):
    flags = ["--init-from", toy_model, "--set", "learning_rate=0", "encoder_learning_rate=0", f"window={window}"]
    cli("train", "--data", few, "--output", tmp_path / "model", "--epochs", 0.2, *flags, brief=True)
    old, new = weights(toy_model), weights(tmp_path / "model")
    tables = [name for name in old if name.endswith("turn_bias.table")]
    assert len(tables) == 4 and all(new[name].shape[1] == window + 1 for name in tables)
    assert all(torch.allclose(old[name][:, :2], new[name][:, :2], atol=1e-6) for name in tables)


def test_a_source_with_the_datas_slots_keeps_its_ontology_and_the_data_extends_it(cli, toy_model, tmp_path):
    source, files = Tracker.from_pretrained(toy_model, precision="fp32"), toy.files(train=8, held_out=2)
    source.add_values("cafe", "place", ["station"], aliases={"station": ["terminus"]})
    source.save_pretrained(tmp_path / "source")
    files["cafe_db.json"].append({"name": "The Hatch"})
    files["dialogues.json"][0]["turns"][0]["state"]["cafe"].update(drink="juice", place="terminus")
    data, flags = toy.write_zip(tmp_path / "data.zip", files), ["--init-from", tmp_path / "source", *SLOW_TUNING]
    cli("train", "--data", data, "--output", tmp_path / "model", "--epochs", 0.1, *flags)
    ontology = Tracker.from_pretrained(tmp_path / "model", precision="fp32").ontology
    drink, place, name, _, time, _ = ontology.slots
    assert (time.kind, drink.listed, place.listed) == ("time", [*toy.DRINKS, "juice"], [*toy.PLACES, "station"])
    assert ontology.key("terminus", place) == "station" and "The Hatch" in name.database.values()


def test_data_without_a_validation_split_is_trained_on(cli, toy_model, tmp_path):
    data = toy.write_zip(tmp_path / "data.zip", toy.files(train=8, held_out=0))
    flags = ["--init-from", toy_model, "--epochs", 1, *SLOW_TUNING]
    assert "no validation split" in cli("train", "--data", data, "--output", tmp_path / "model", *flags).out


@pytest.mark.parametrize(("turns_needed", "weighted_slots"), [(10, 6), (1000, 0)])
def test_only_a_sizeable_validation_split_chooses_weights(toy_model, monkeypatch, turns_needed, weighted_slots):
    monkeypatch.setattr(fitting, "_TURNS_FOR_WEIGHTS", turns_needed)
    tracker = Tracker.from_pretrained(toy_model, precision="fp32")
    fitted = tracker.fit(toy.files(train=4)["dialogues.json"], epochs=1, learning_rate=0, encoder_learning_rate=0)
    decoding = fitted.checkpoint.decoding
    assert (len(decoding.empty_weights), "empty_weights" in decoding.rules) == (weighted_slots, bool(weighted_slots))


def test_a_run_reads_a_sample_of_each_split_and_says_so(cli, toy_data, toy_model, tmp_path):
    flags = ["--init-from", toy_model, *SLOW_TUNING, "train_dialogues=8", "validation_dialogues=3"]
    cli("train", "--data", toy_data, "--output", tmp_path / "model", "--epochs", 1, *flags)
    [result] = record(tmp_path / "model")["results"]
    assert record(tmp_path / "model")["training"]["dialogues"] == 8
    assert (result["data"], result["scores"]["dialogues"]) == ("toy, a sample of 3 dialogues", 3)


@pytest.mark.trains
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--preset", "nonesuch"], "there is no preset 'nonesuch'"),
        (["--set", "renaming=0.5"], "there is no setting 'renaming'"),
        (["--set", "patience=2"], "there is no setting 'patience' for the general network"),
        (["--preset", "topk-paper", "--set", "window=2"], "there is no setting 'window' for a paper preset"),
        (["--preset", "topk-paper", "--today", "2027-03-01"], "cannot go with a paper preset"),
        (["--set", "k=few"], "a whole number"),
        (["--set", "heads=7"], "must divide"),
        (["--epochs", "-1"], "epochs is -1"),
        (["--set", "encoder=./nowhere"], "does not exist"),
    ],
)
def test_bad_settings_are_refused_and_leave_nothing(cli, toy_data, tmp_path, arguments, cause):
    cli("train", "--data", toy_data, "--output", tmp_path / "model", *arguments, fails=cause)
    assert not list(tmp_path.iterdir())


def test_a_model_that_has_not_learnt_is_saved_and_said_to_be_so(toy_encoder, few, tmp_path, capsys):
    frozen = toy.flags(toy_encoder, learning_rate=0, encoder_learning_rate=0)
    assert main(list(map(str, ["train", "--data", few, "--output", tmp_path / "model", "--epochs", 1, *frozen]))) == 1
    error = capsys.readouterr().err
    assert "has not learnt" in error and "the data has 8" in error
    assert (tmp_path / "model/model.safetensors").exists()
