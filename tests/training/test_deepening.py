"""Moving a trained tracker onto a deeper encoder."""

import json
from dataclasses import replace

import pytest
import torch
import toy

from convlab_topk_dst import Tracker
from convlab_topk_dst.errors import TrackerError
from convlab_topk_dst.storage.checkpoint import Checkpoint
from convlab_topk_dst.training.deepening import deepen
from convlab_topk_dst.training.start import load_encoder


@pytest.mark.parametrize("twins", [(0, 2), (1, 3), (0, 1)])
def test_each_layers_training_goes_to_its_twin_and_the_rest_is_kept(toy_model, toy_encoder, tmp_path, twins):
    parent = toy.write_parent(tmp_path / "parent", toy_encoder, twins)
    tracker = Checkpoint.read(toy_model, "toy")
    before, after = tracker.model.state_dict(), deepen(tracker, parent).model.state_dict()
    shallow, deep = (load_encoder(str(own))[2] for own in (toy_encoder, parent))
    for name, weight in after.items():
        if not name.startswith("encoder.layers."):
            assert torch.equal(weight, before[name]), name
        elif (layer := int(name.split(".")[2])) in twins:
            own = name.replace(f".{layer}.", f".{twins.index(layer)}.")
            torch.testing.assert_close(weight - deep[name], before[own] - shallow[own])
        else:
            assert torch.equal(weight, deep[name]), name


def test_a_deepened_tracker_trains_loads_and_teaches_the_shallow_one(cli, toy_model, toy_data, toy_encoder, tmp_path):
    parent = toy.write_parent(tmp_path / "parent", toy_encoder, (0, 2))
    train = "train", "--data", toy_data, "--init-from", toy_model, "--epochs", 1, "--output"
    cli(*train, tmp_path / "deep", *toy.flags(toy_encoder, deepen=parent))
    cli(*train, tmp_path / "taught", "--distil", tmp_path / "deep", *toy.flags(toy_encoder))
    deep, taught = (Tracker.from_pretrained(tmp_path / name).checkpoint for name in ("deep", "taught"))
    assert (deep.model.shape.layers, deep.model.config.encoder, taught.model.shape.layers) == (4, parent, 2)
    assert deep.training["started_from"] == json.loads((toy_model / "record.json").read_text())["training"]


def test_an_encoder_that_is_not_the_parent_is_refused(cli, toy_model, toy_data, toy_encoder, tmp_path):
    def refused(encoder, cause, *start):
        flags = toy.flags(toy_encoder, deepen=encoder)
        cli("train", "--data", toy_data, "--output", tmp_path / "runs/deep", *start, *flags, fails=cause)

    start = "--init-from", toy_model
    refused(toy_encoder, "needs --init-from")
    refused(toy_encoder, "has 2 already", *start)
    refused(tmp_path / "nowhere", "does not exist", *start)
    refused(toy.write_encoder(tmp_path / "wide", num_hidden_layers=4, hidden_size=64), "sizes or tokens", *start)
    refused(toy.write_parent(tmp_path / "stranger", toy_encoder, ()), "not cut from it", *start)
    refused(toy.write_parent(tmp_path / "reversed", toy_encoder, (2, 0)), "not cut from it", *start)
    assert not list(tmp_path.glob("runs/*"))


def test_a_tracker_whose_encoder_was_replaced_since_is_refused(toy_model, toy_encoder, tmp_path):
    parent = toy.write_parent(tmp_path / "parent", toy_encoder, (0, 2))
    tracker = Checkpoint.read(toy_model, "toy")
    tracker.model.config = replace(tracker.model.config, encoder=parent)
    with pytest.raises(TrackerError, match="no longer the encoder"):
        deepen(tracker, parent)
