import json

import pytest
import torch
import toy

from convlab_topk_dst import Tracker
from convlab_topk_dst.recipes.multiwoz import bundled
from convlab_topk_dst.training.loop import Trainer
from convlab_topk_dst.training.presets import get_preset


class Killed(BaseException):
    pass


@pytest.fixture
def recipe(cli, toy_encoder, tmp_path, monkeypatch):
    """Runs two tiny stages into a folder."""
    files = toy.files(train=16)
    data = toy.write_zip(tmp_path / "data.zip", files)
    for name in bundled.PRESETS:
        Tracker(toy.untrained(name, toy_encoder, toy.corpus(files))).save_pretrained(tmp_path / "start" / name)
    settings = {**toy.TINY, **toy.QUICK, "epochs": 1, "save_steps": 3, "averaging": 0.8, "storage": "float32"}
    stages = [bundled.TrainingStage({**settings, "seed": seed}, teacher=seed == 2) for seed in (1, 2)]
    monkeypatch.setattr(bundled, "STAGES", stages)
    deep = {**settings, "deepen": toy.write_parent(tmp_path / "parent", toy_encoder, (0, 2))}
    monkeypatch.setattr(bundled, "DEEP_TEACHER", bundled.DEEP_TEACHER._replace(settings=deep))
    monkeypatch.setattr(bundled, "DISTILLING", bundled.DISTILLING._replace(settings=settings))
    command = "recipe", "--data", data, "--start", tmp_path / "start", "--output"
    return lambda name, *more: cli(*command, tmp_path / name, *more)


def test_each_stage_trains_both_on_one_encoder_and_a_killed_one_resumes(recipe, tmp_path, monkeypatch, capsys):
    assert recipe("whole").out.count("saved ") == 4 and recipe("whole").out == ""
    first, second = (
        json.loads((tmp_path / f"whole/stage-{number}/ddsa/record.json").read_text())["training"] for number in (1, 2)
    )
    assert second["started_from"] == first and second["teacher"] and not first["teacher"]
    start, topk, ddsa = (
        Tracker.from_pretrained(tmp_path / name, precision="fp32").checkpoint.model.encoder.state_dict()
        for name in ("start/topk", "whole/stage-2/topk", "whole/stage-2/ddsa")
    )
    assert all(torch.equal(topk[name], ddsa[name]) for name in topk)
    assert not all(torch.equal(topk[name], start[name]) for name in topk)

    def save_and_die(trainer, folder, save=Trainer._save):
        save(trainer, folder)
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Trainer, "_save", save_and_die)
        recipe("killed")
    assert "resuming from step 3 of 4" in recipe("killed").err
    for name in bundled.PRESETS:
        whole, killed = (tmp_path / run / "stage-2" / name / "model.safetensors" for run in ("whole", "killed"))
        assert whole.read_bytes() == killed.read_bytes()


def test_distil_adds_a_deeper_teacher_and_its_students_to_a_finished_run(recipe, tmp_path):
    def files(stage):
        return {path: path.read_bytes() for path in (tmp_path / "run" / stage).glob("*/*")}

    def checkpoint(name):
        return Tracker.from_pretrained(tmp_path / "run" / name, precision="fp32").checkpoint

    recipe("run")
    finished, more = files("stage-2"), ("--distil", "--data-21", tmp_path / "data.zip")
    assert recipe("run", *more).out.count("on validation") == 3 and recipe("run", *more).out == ""
    assert files("stage-2") == finished
    teacher = checkpoint("teacher/topk")
    assert teacher.model.shape.layers == 4 and teacher.training["started_from"] == checkpoint("stage-2/topk").training
    for name in bundled.PRESETS:
        student = checkpoint(f"distilled/{name}")
        assert student.model.shape.layers == 2 and list(student.conventions) == ["2.1"]
        assert student.training["started_from"] == checkpoint(f"stage-2/{name}").training
        assert student.training["distilled"] == teacher.training


def test_finished_stages_are_not_taken_for_those_of_other_data(recipe, cli, tmp_path):
    recipe("run")
    other = toy.write_zip(tmp_path / "other.zip", toy.files(train=15))
    cli("recipe", "--data", other, "--start", tmp_path / "start", "--output", tmp_path / "run", fails="another --data;")


def test_a_missing_start_is_named(cli, toy_data, tmp_path):
    cli("recipe", "--data", toy_data, "--start", tmp_path / "nowhere", "--output", tmp_path / "run", fails="nowhere")
    assert not list(tmp_path.iterdir())


def test_the_real_stages_name_settings_that_exist():
    for stage in (*bundled.STAGES, bundled.DEEP_TEACHER, bundled.DISTILLING):
        for name in stage.presets:
            assert get_preset(name).updated(stage.settings).settings().items() >= stage.settings.items()
