"""Learning another tracker's probabilities."""

import json
from pathlib import Path

import pytest
import toy

from convlab_topk_dst import Tracker
from convlab_topk_dst.storage.checkpoint import Checkpoint
from convlab_topk_dst.training.distilling import Distiller
from convlab_topk_dst.training.labels import label
from convlab_topk_dst.training.presets import TrainingConfig
from convlab_topk_dst.training.targets import Targets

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
    ("settings", "drink"),
    [
        ({"trusted_slots": "bike/*", "distilling_trusted": 0}, "tea"),
        ({"trusted_slots": "*/drink", "distilling_trusted": 0}, ""),
        ({"distilling": 0}, ""),
        ({"exact_labels": "all"}, ""),
    ],
)
def test_a_teacher_outweighs_labels_unless_they_are_exact_or_trusted(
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


def test_each_slot_keeps_its_share_when_a_step_runs_only_some_domains(toy_model):
    checkpoint = Checkpoint.read(toy_model, "toy")
    model, config = checkpoint.model, TrainingConfig(distilling=0.8, trusted_slots="*/drink, bike/time,")
    examples = [label(checkpoint, toy.labelled(checkpoint.ontology, ("Hm.", {})))]
    batch, scope = checkpoint.featurizer.batch([examples[0].turns]), model.schema.scope(["bike"])
    targets = Targets.of(examples, batch, model.events(scope), scope.slots.tolist())
    taught = Distiller(checkpoint, checkpoint, config, "toy")(batch, targets, scope)
    shares = {model.schema.slots[slot]: share.item() for slot, share in zip(scope.slots, taught.shares)}
    assert shares == pytest.approx({"bike/place": 0.8, "bike/time": 0.2, "bike/basket": 0.8})


def test_a_teacher_that_cannot_read_the_students_batches_is_refused(cli, toy_model, toy_data, toy_encoder, tmp_path):
    def refused(teacher, cause, *more, **settings):
        flags = toy.flags(toy_encoder, **settings)
        cli("train", "--data", toy_data, "--output", tmp_path / "run", "--distil", teacher, *more, *flags, fails=cause)

    refused(toy_model, "hints=True", hints=False)
    refused(toy_model, "the rule vacant", rules="vacant")
    refused(toy_model, "small presets", "--preset", "topk-paper")
    refused(toy_model, "'cafe/drinks', which fits no slot", trusted_slots="bike/*,cafe/drinks")
    refused("topk", "slot")
    refused(Path("./nowhere").resolve(), "nowhere")
    other = Tracker.from_pretrained(toy_model, precision="fp32")
    other.checkpoint.tokenizer_json = other.checkpoint.tokenizer_json.replace('"cocoa"', '"cacao"')
    other.save_pretrained(tmp_path / "other")
    refused(tmp_path / "other", "other tokens")
    assert [path.name for path in tmp_path.iterdir()] == ["other"]
