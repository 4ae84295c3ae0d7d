"""The derived graph against the PyTorch modules, for every assembly and reader."""

from dataclasses import replace
from pathlib import Path

import pytest
import torch
from torch.testing import assert_close

from convlab_topk_dst import Tracker
from convlab_topk_dst.data.dialogues import Exchange
from convlab_topk_dst.modeling.general import GeneralModel
from convlab_topk_dst.modeling.layers.attention import Cache
from convlab_topk_dst.modeling.paper import PaperModel
from convlab_topk_dst.runtime import kernels
from convlab_topk_dst.runtime.export.kinds import FLOAT, PAIRED
from convlab_topk_dst.runtime.general_engine import GeneralGraph
from convlab_topk_dst.runtime.graph_network import GraphNetwork
from convlab_topk_dst.storage.checkpoint import Checkpoint
from convlab_topk_dst.text import TYPED
from convlab_topk_dst.training.presets import PRESETS

pytestmark = pytest.mark.skipif(not kernels.installed(), reason="needs ONNX Runtime")
TOY = Path(__file__).parents[1] / "fixtures/format-1/topk"
SIZES = {"heads": 2, "feed_forward": 32, "inner_width": 16, "domain_heads": 2, "slot_heads": 4, "window": 2}
DIALOGUE = [
    Exchange("", "Hello."),
    Exchange("What else?", "I want to drink tea by the harbour."),
    Exchange("", ""),
    Exchange("Blue Door is by the park.", "I need the bike at 09:15."),
    Exchange("Done.", "Thanks."),
]
CASES = [(name, "") for name in PRESETS] + [(name, old) for name in ("topk", "ddsa") for old in ("listed", "streaming")]


@pytest.fixture(autouse=True)
def own_store(tmp_path, monkeypatch):
    monkeypatch.setenv("CONVLAB_TOPK_DST_CACHE", str(tmp_path))


def untrained(preset, assembly="", **changes):
    toy = Checkpoint.read(TOY, "toy")
    config = replace(PRESETS[preset].model, **{**SIZES, "width": toy.model.shape.hidden, **changes})
    toy.ontology.slots[2].open = True
    if not assembly and config.context == "window":
        toy.ontology = replace(toy.ontology, normaliser=TYPED, holds=True)
    torch.manual_seed(0)
    checkpoint = Checkpoint.create(config, toy.model.shape, toy.tokenizer_json, toy.ontology, assembly)
    checkpoint.set_weights({k: v + 0.05 * torch.randn_like(v) for k, v in checkpoint.model.state_dict().items()})
    return checkpoint


def graph_of(model, featurizer, chosen):
    if isinstance(model, GeneralModel):
        return GeneralGraph(model, featurizer, chosen, 1).for_schema(model.vectors(), None)
    return GraphNetwork(model, featurizer, chosen, 1)


def assert_alike(found, wanted):
    for logits, other in zip(found, wanted):
        assert_close(torch.tensor(logits).clamp(-100, 100), other.clamp(-100, 100), atol=1e-3, rtol=0)


@pytest.mark.parametrize(("preset", "assembly"), CASES)
def test_the_graph_computes_what_torch_does(preset, assembly):
    checkpoint = untrained(preset, assembly)
    model, featurizer = checkpoint.model.prepare_for_inference(torch.device("cpu"), "fp32"), checkpoint.featurizer
    graph, turns = graph_of(model, featurizer, FLOAT), list(map(featurizer.turn, DIALOGUE))
    if isinstance(model, PaperModel):
        for count in (1, 4):
            batch = featurizer.batch([[featurizer.with_history(turns[:count], [])]])
            assert_alike(graph(batch, Cache()), model(batch))
        return
    for size in (1, 2, len(turns)):
        ours, theirs = Cache(), Cache()
        for at in range(0, len(turns), size):
            batch = featurizer.batch([turns[at : at + size]], at)
            ours, theirs = Cache(ours.present), Cache(theirs.present)
            assert_alike(graph(batch, ours), model(batch, theirs))


@pytest.mark.parametrize("kind", ["chosen", "forced"])
def test_in_int8_the_graph_rounds_but_stays_close(kind):
    checkpoint = untrained("topk", width=256, feed_forward=256, k=0)
    model, featurizer = checkpoint.model.prepare_for_inference(torch.device("cpu"), "fp32"), checkpoint.featurizer
    chosen = kernels.int8_kernels() if kind == "chosen" else PAIRED
    batch = featurizer.batch([list(map(featurizer.turn, DIALOGUE))])
    found = torch.tensor(graph_of(model, featurizer, chosen)(batch, Cache()).events)
    assert 1e-3 < (found.clamp_min(-100) - model(batch).events.clamp_min(-100)).abs().max() < 0.3


@pytest.mark.parametrize(("preset", "assembly"), [("topk", ""), ("ddsa", ""), ("topk", "listed"), ("topk-paper", "")])
def test_dialogues_that_share_a_pass_do_not_see_each_other(preset, assembly, monkeypatch):
    checkpoint = untrained(preset, assembly)
    dialogues = [DIALOGUE[1:2], [], DIALOGUE[3:], DIALOGUE * 6, DIALOGUE[:2], *[DIALOGUE * 2] * 5]
    monkeypatch.setenv(kernels.SETTING, "no-vnni")
    reference = Tracker(checkpoint, "cpu", "fp32")
    wanted = [reference.predict([dialogue])[0] for dialogue in dialogues]
    monkeypatch.setenv(kernels.SETTING, "no-int8")
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    tracker = Tracker(checkpoint, "cpu")
    assert (reference.engine.path, tracker.engine.path) == ("torch, fp32", "ONNX Runtime, fp32")
    for ours, theirs in zip(tracker.predict(dialogues), wanted):
        assert [turn.keys for turn in ours] == [turn.keys for turn in theirs]
        for turn, other in zip(ours, theirs):
            assert turn.chances + turn.reading.acts == pytest.approx(other.chances + other.reading.acts, abs=2e-3)
