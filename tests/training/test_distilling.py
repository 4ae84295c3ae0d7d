"""Learning another tracker's probabilities."""

import json
from pathlib import Path

import pytest
import toy

from convlab_topk_dst import Tracker

TEA = ["I want to drink tea."]


@pytest.fixture(scope="module")
def mislabelled(tmp_path_factory):
    """The toy data, in which only a quarter of train labels its drinks."""
    files = toy.files()
    for dialogue in files["dialogues.json"][16:64]:
        for turn in dialogue["turns"][::2]:
            turn["state"]["cafe"]["drink"] = ""
    return toy.write_zip(tmp_path_factory.mktemp("mislabelled") / "data.zip", files)


@pytest.mark.parametrize(
    ("settings", "drink"), [({"distilling": 1}, "tea"), ({"distilling": 0}, ""), ({"exact_labels": "all"}, "")]
)
def test_a_teacher_outweighs_labels_unless_they_are_exact(
    cli, toy_model, toy_encoder, mislabelled, tmp_path, settings, drink
):
    flags = toy.flags(toy_encoder, calibrate=False, validation_epochs=6, averaging=0, **{"distilling": 1, **settings})
    start = "--init-from", toy_model, "--distil", toy_model
    cli("train", "--data", mislabelled, "--output", tmp_path / "model", "--epochs", 6, *start, *flags)
    assert Tracker.from_pretrained(tmp_path / "model").track(TEA)[0]["cafe"]["drink"] == drink
    ours, theirs = (
        json.loads((own / "record.json").read_text())["training"] for own in (tmp_path / "model", toy_model)
    )
    assert ours["distilled"] == theirs and len(ours["validation_by_epoch"]) == 1
    assert "| distilled from |" in (tmp_path / "model/README.md").read_text()


def test_a_teacher_that_cannot_read_the_students_batches_is_refused(cli, toy_model, toy_data, toy_encoder, tmp_path):
    def refused(teacher, cause, *more, **settings):
        flags = toy.flags(toy_encoder, **settings)
        cli("train", "--data", toy_data, "--output", tmp_path / "run", "--distil", teacher, *more, *flags, fails=cause)

    refused(toy_model, "hints=True", hints=False)
    refused(toy_model, "the rule vacant", rules="vacant")
    refused(toy_model, "small presets", "--preset", "topk-paper")
    refused("topk", "slot")
    refused(Path("./nowhere").resolve(), "nowhere")
    other = Tracker.from_pretrained(toy_model, precision="fp32")
    other.checkpoint.tokenizer_json = other.checkpoint.tokenizer_json.replace('"cocoa"', '"cacao"')
    other.save_pretrained(tmp_path / "other")
    refused(tmp_path / "other", "other tokens")
    assert [path.name for path in tmp_path.iterdir()] == ["other"]
