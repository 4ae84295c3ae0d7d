"""The paper presets are the papers' models, and nothing more."""

import pytest
import toy

from convlab_topk_dst import Tracker
from convlab_topk_dst.training.presets import PRESETS
from convlab_topk_dst.training.run import train

PAPER = [name for name in PRESETS if name.endswith("-paper")]


def trained(name, encoder, folder, **settings):
    train(toy.preset(name, encoder, epochs=0.2, **settings), toy.corpus(toy.files(train=8)), folder)
    return Tracker.from_pretrained(folder, precision="fp32").checkpoint


@pytest.mark.parametrize("preset", PAPER)
def test_it_has_none_of_our_additions(preset, toy_encoder, tmp_path):
    checkpoint = trained(preset, toy_encoder, tmp_path / "model")
    assert {name for name, _ in checkpoint.model.named_children()} == {"encoder", "reader", "mixers", "matching"}
    assert not checkpoint.ontology.acts and not any(slot.open for slot in checkpoint.ontology.slots)
    assert checkpoint.decoding.rules == ("silence",)
    config = PRESETS[preset].training
    assert not (config.repair_labels or config.references or config.everyday or config.renaming or config.speech)


def test_a_setting_asks_for_more(toy_encoder, tmp_path):
    checkpoint = trained("topk-paper", toy_encoder, tmp_path / "model", act_weight=1, rules="lapse, silence")
    assert ("request", "cafe", "phone") in checkpoint.ontology.acts and checkpoint.model.acts is not None
    assert checkpoint.decoding.rules == ("silence", "lapse")


@pytest.mark.slow
@pytest.mark.parametrize("preset", PAPER)
def test_it_learns_a_few_dialogues_by_heart(cli, preset, tmp_path):
    """On the real BERT-base."""
    files = toy.files()
    few = [{**dialogue, "turns": dialogue["turns"][:4]} for dialogue in files["dialogues.json"][:3]]
    files["dialogues.json"] = [*few * 10, *({**dialogue, "data_split": "validation"} for dialogue in few)]
    data = toy.write_zip(tmp_path / "data.zip", files)
    epochs = 36 if preset == "ddsa-topk-paper" else 18  # Six layers on top of DDSA are slow to start.
    settings = ["--epochs", epochs, "--set", "batch_size=6", "patience=36"]
    cli("train", "--preset", preset, "--data", data, "--output", tmp_path / "model", *settings)
    wanted = [[turn["state"] for turn in dialogue["turns"][::2]] for dialogue in few]
    assert Tracker.from_pretrained(tmp_path / "model").track_batch(few) == wanted
