import configparser
from pathlib import Path

import pytest

from convlab_topk_dst import TrackerError
from convlab_topk_dst.support import versions
from convlab_topk_dst.support.scratch import PREFIX
from convlab_topk_dst.training.workspace import check_output, claim


def test_a_fresh_volume_counts_as_empty(tmp_path):
    for name in ("lost+found", f"{PREFIX}left"):
        (tmp_path / name).mkdir()
    check_output(tmp_path, overwrite=False)
    (tmp_path / "notes").touch()
    with pytest.raises(TrackerError, match="not empty"):
        check_output(tmp_path, overwrite=False)


def test_an_output_that_cannot_be_written_is_refused_at_the_start(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(TrackerError, match="cannot write"):
        check_output(tmp_path / "file/model", overwrite=False)


def test_training_names_the_libraries_that_are_below_the_extras_floors(monkeypatch):
    setup = configparser.ConfigParser()
    setup.read(Path(__file__).parents[2] / "setup.cfg")
    floors = dict(line.split(">=") for line in setup["options.extras_require"]["train"].split())
    assert floors == versions.TRAINING_FLOORS
    monkeypatch.setattr(versions, "version", {**floors, "torch": "2.13.0+cpu", "transformers": "4.24.0"}.get)
    with pytest.raises(TrackerError, match=r"needs transformers 4.31 or later \(this is 4.24.0\);"):
        versions.require_training_libraries()


def test_a_users_folder_is_never_taken_for_a_runs(tmp_path):
    (tmp_path / "examples").mkdir()
    (tmp_path / "examples/notes.txt").touch()
    with pytest.raises(TrackerError, match="in the way"):
        claim(tmp_path, {"seed": 1}, overwrite=True)


def test_an_output_with_a_users_readme_is_refused_at_the_start(tmp_path):
    (tmp_path / "README.md").touch()
    with pytest.raises(TrackerError, match="README.md"):
        check_output(tmp_path, overwrite=True)
