from pathlib import Path

import pytest

from convlab_topk_dst.storage.card import render_card
from convlab_topk_dst.storage.checkpoint import Checkpoint

CLAIMS = ("Rules repaired", "model-labelled phrasings", "Faker (MIT", "shared the encoder", "not applied", "CC BY-SA")


@pytest.fixture
def checkpoint():
    return Checkpoint.read(Path(__file__).parents[1] / "fixtures/format-1/topk", "topk")


@pytest.mark.parametrize(
    ("run", "settings", "claims"),
    [
        ({}, {}, ["Rules repaired"]),
        ({"recipe": True}, {"repair_labels": False, "everyday": 3.0}, ["model-labelled phrasings"]),
        ({"recipe": True, "trained_with": ["topk"]}, {"everyday": 0.0, "renaming": 0.0}, ["Rules repaired"]),
        ({"recipe": False}, {"everyday": 3.0, "renaming": 0.5}, ["Faker (MIT", "not applied"]),
        ({"trained_with": ["topk", "ddsa"], "data": "sgd"}, {}, ["Rules repaired", "shared the encoder", "CC BY-SA"]),
    ],
)
def test_a_card_says_what_the_run_learned_from_and_no_more(checkpoint, run, settings, claims):
    checkpoint.training.update(run)
    checkpoint.training["settings"].update(settings)
    card = render_card(checkpoint, checkpoint.stored(), None)
    assert [claim for claim in CLAIMS if claim in card] == claims


@pytest.mark.parametrize(("recorded", "name"), [("harbour", "harbour"), (True, "multiwoz"), (False, "none")])
def test_a_card_names_the_recipe_that_auto_chose(checkpoint, recorded, name):
    checkpoint.training["recipe"], checkpoint.training["settings"]["recipe"] = recorded, "auto"
    card = render_card(checkpoint, checkpoint.stored(), None)
    assert f"| recipe | {name} |" in card and (f"`{name}` recipe prepared" in card) == bool(recorded)
    assert "\nlanguage: en\n" in card


def test_a_card_names_the_slots_that_take_any_span(checkpoint):
    assert "add_values" in render_card(checkpoint, checkpoint.stored(), None)
    checkpoint.ontology.slots[2].open = True
    card = render_card(checkpoint, checkpoint.stored(), None)
    assert "in no database: cafe/name.\n" in card and "add_values" not in card
