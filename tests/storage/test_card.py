from dataclasses import replace
from pathlib import Path

import pytest
from huggingface_hub import ModelCard, constants, file_download

from convlab_topk_dst.storage.card import render_card
from convlab_topk_dst.storage.checkpoint import Checkpoint
from convlab_topk_dst.support.files import write_text

CLAIMS = ("Rules repaired", "model-labelled phrasings", "Faker (MIT", "overruled", "CC BY-SA")


@pytest.fixture
def checkpoint():
    return Checkpoint.read(Path(__file__).parents[1] / "fixtures/format-1/topk", "topk")


@pytest.mark.parametrize(
    ("run", "settings", "claims"),
    [
        ({}, {}, ["Rules repaired"]),
        ({"recipe": True}, {"repair_labels": False, "everyday": 3.0}, ["model-labelled phrasings"]),
        ({"recipe": True}, {"everyday": 0.0, "renaming": 0.0}, ["Rules repaired"]),
        ({"recipe": False}, {"everyday": 3.0, "renaming": 0.5}, ["Faker (MIT"]),
        ({"teacher": "abc", "data": "sgd"}, {}, ["Rules repaired", "overruled", "CC BY-SA"]),
        ({"recipe": False, "preparation": ["everyday", "renaming"]}, {}, ["model-labelled phrasings", "Faker (MIT"]),
    ],
)
def test_a_card_says_what_the_run_learned_from_and_no_more(checkpoint, run, settings, claims):
    checkpoint.training.update(run)
    checkpoint.training["settings"].update(settings)
    card = render_card(checkpoint, checkpoint.stored(), None)
    assert [claim for claim in CLAIMS if claim in card] == claims
    assert "\nlanguage: en\n" in card


def test_a_card_names_the_slots_that_take_any_span(checkpoint):
    assert "add_values" in render_card(checkpoint, checkpoint.stored(), None)
    checkpoint.ontology.slots[2].open = True
    card = render_card(checkpoint, checkpoint.stored(), None)
    assert "in no database: cafe/name.\n" in card and "add_values" not in card


def test_only_real_hub_ids_go_into_the_metadata(checkpoint, tmp_path, monkeypatch):
    def metadata(encoder):
        checkpoint.model.config = replace(checkpoint.model.config, encoder=encoder)
        return ModelCard(render_card(checkpoint, checkpoint.stored(), None)).data

    for module in (constants, file_download):  # Old clients copy the setting.
        for setting in ("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"):
            monkeypatch.setattr(module, setting, str(tmp_path), raising=False)
    for name, content in {"refs/main": "abc", "snapshots/abc/config.json": "{}"}.items():
        write_text(tmp_path / "models--lab--bert" / name, content)
    assert (metadata("models/bert").get("base_model"), metadata("models/bert").datasets) == (None, None)
    checkpoint.training.update(data=["toy", "sgd", "star"], hub_dataset="lab/toy")
    assert (metadata("lab/bert").get("base_model"), metadata("lab/bert").datasets) == (
        "lab/bert",
        ["lab/toy", "ConvLab/sgd"],
    )


def test_a_card_credits_each_training_set_of_each_run(checkpoint):
    earlier = {**checkpoint.training, "data": ["sgd_x", "hwu64", "written"]}
    checkpoint.training.update(data="multiwoz22", started_from=earlier)
    card = render_card(checkpoint, checkpoint.stored(), None)
    assert "| data | sgd\\_x, hwu64, written | multiwoz22 |" in card and "model-written and model-labelled" in card
    for credit in ("[SGD-X]", "licenses/by-sa/4.0", "[HWU64]", "licenses/by/4.0", "Copyright (c) 2019 Paweł"):
        assert credit in card
    assert "[STAR]" not in card
