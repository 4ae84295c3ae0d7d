"""What a run starts from."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
import toy

from convlab_topk_dst import TrackerError
from convlab_topk_dst.data.multiwoz_release import empty_state
from convlab_topk_dst.data.schemas import read_schema
from convlab_topk_dst.modeling.general import GeneralModel
from convlab_topk_dst.training import run
from convlab_topk_dst.training.plan import make_plan, read_source

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(scope="module")
def general():
    return read_source("general")


def test_the_default_is_to_tune_the_general_checkpoint(general):
    plan = make_plan(None, None, {})
    assert (plan.preset.name, plan.preset.model, plan.long_schedule) == ("general", general.model.config, False)


@pytest.mark.parametrize(
    ("preset", "changes", "reader", "has_new_layers"),
    [
        ("star", {}, "slot", False),
        ("ddsa", {}, "disentangled", True),
        (None, {"k": "1"}, "slot", False),
        (None, {"layers": "4"}, "slot", True),
        (None, {"inherit": "encoder"}, "slot", True),
    ],
)
def test_new_layers_get_the_long_schedule(general, preset, changes, reader, has_new_layers):
    plan = make_plan(preset, general, changes)
    assert (plan.preset.model.reader, plan.long_schedule) == (reader, has_new_layers)


@pytest.mark.parametrize(("preset", "changes"), [("topk-paper", {}), (None, {"encoder": "lab/bert"})])
def test_a_paper_preset_and_another_encoder_start_from_no_checkpoint(preset, changes):
    plan = make_plan(preset, None, changes)
    assert plan.source is None and plan.long_schedule


def test_a_checkpoint_gives_its_architecture_unless_a_preset_names_another():
    paper = read_source(str(FIXTURES / "format-1/ddsa-topk-paper"))
    preset = make_plan(None, paper, {}).preset
    assert (preset.model, preset.training.encoder_learning_rate) == (paper.model.config, 4e-5)
    with pytest.raises(TrackerError, match="cannot start from a paper preset"):
        make_plan("topk", paper, {})
    with pytest.raises(TrackerError, match="cannot name another"):
        make_plan(None, paper, {"encoder": "lab/bert"})


@pytest.mark.parametrize("folder", ["format-1/topk", "format-2/topk"])
def test_an_earlier_streaming_checkpoint_gives_what_fits_to_the_general_network(folder):
    source = read_source(str(FIXTURES / folder))
    plan = make_plan(None, source, {})
    model = plan.first_checkpoint(read_schema(toy.SCHEMA)).model
    assert isinstance(model, GeneralModel) and plan.long_schedule
    for name in ("encoder.layers.0.expand.weight", "mixers.0.query_key_value.weight"):
        assert torch.equal(model.state_dict()[name], source.model.state_dict()[name])


@pytest.mark.parametrize("typed", [True, False])
def test_multiwoz_data_starts_from_topk_if_that_is_a_general_network(monkeypatch, typed):
    topk = SimpleNamespace(ontology=SimpleNamespace(typed=typed))
    monkeypatch.setattr(run, "read_source", {"topk": topk}.get)
    corpus = toy.corpus(toy.files(train=1))
    assert run.multiwoz_source(corpus) is None
    assert run.multiwoz_source(replace(corpus, empty_state=empty_state())) is (topk if typed else None)
