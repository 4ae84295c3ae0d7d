import pytest
import torch
import toy
from torch.testing import assert_close
from transformers import AutoModel

from convlab_topk_dst.data.corpus import load_corpus
from convlab_topk_dst.data.ontology_builder import build_ontology
from convlab_topk_dst.modeling.layers.attention import Cache
from convlab_topk_dst.runtime.hardware import pick_precision
from convlab_topk_dst.training.presets import PRESETS
from convlab_topk_dst.training.start import from_encoder


@pytest.fixture(scope="module")
def untrained(toy_data, toy_encoder):
    corpus = load_corpus(toy_data)
    dialogues = corpus.split("train")
    ontology = build_ontology(corpus, dialogues)

    def build(name):
        torch.manual_seed(0)
        checkpoint = from_encoder(PRESETS[name].updated({**toy.TINY, "encoder": toy_encoder}).model, ontology)
        checkpoint.model.eval()
        return checkpoint, [list(map(checkpoint.featurizer.turn, own.exchanges)) for own in dialogues[:4]]

    return build


@pytest.mark.parametrize("name", PRESETS)
def test_padding_and_batching_change_no_result(untrained, name):
    checkpoint, dialogues = untrained(name)
    together = checkpoint.model(checkpoint.featurizer.batch(dialogues, multiple=16))
    for row, turns in enumerate(dialogues):
        alone = checkpoint.model(checkpoint.featurizer.batch([turns]))
        chances = together.events[row, : len(turns)].softmax(-1)[..., : alone.events.shape[-1]]
        assert_close(chances, alone.events[0].softmax(-1))
        assert_close(together.acts[row, : len(turns)], alone.acts[0])


@pytest.mark.parametrize("name", PRESETS)
def test_the_named_attention_is_on_the_path_to_every_value(untrained, name):
    checkpoint, dialogues = untrained(name)
    model = checkpoint.model
    events = model(checkpoint.featurizer.batch(dialogues[:1])).events
    events[events > -1000].sum().backward(retain_graph=True)
    assert all(mixer.query_key_value.weight.grad.any() for mixer in model.mixers)
    assert all(weight.grad.any() for key, weight in model.reader.named_parameters() if key.endswith("query.weight"))


def test_on_one_exchange_the_encoder_is_bert(untrained, toy_encoder):
    checkpoint, dialogues = untrained("topk")
    batch = checkpoint.featurizer.batch([dialogues[0][1:2]])
    bert = AutoModel.from_pretrained(toy_encoder).eval()
    wanted = bert(batch.tokens, token_type_ids=batch.segments).last_hidden_state
    assert_close(checkpoint.model.encoder(batch, batch.token_turns, Cache()), wanted)


def test_the_paper_presets_have_the_papers_sizes():
    topk, ddsa = PRESETS["topk-paper"], PRESETS["ddsa-paper"]
    assert (topk.model.layers, topk.model.k, topk.model.heads, topk.training.batch_size) == (6, 3, 4, 16)
    assert (ddsa.model.layers, ddsa.model.domain_heads, ddsa.model.slot_heads, ddsa.training.batch_size) == (
        0,
        16,
        32,
        8,
    )
    assert (ddsa.training.encoder_learning_rate, ddsa.training.learning_rate) == (4e-5, 1e-4)


@pytest.mark.skipif(pick_precision("auto", torch.device("cpu")) != "int8", reason="needs VNNI")
@pytest.mark.parametrize("name", PRESETS)
def test_the_int8_graph_computes_what_torch_does(untrained, name, monkeypatch):
    from convlab_topk_dst.runtime import int8

    checkpoint, dialogues = untrained(name)
    with torch.no_grad():
        for weight in checkpoint.model.parameters():
            weight += 0.05 * torch.randn_like(weight)
    model = checkpoint.model.fix(torch.device("cpu"), "fp32")
    whole = checkpoint.featurizer.batch(dialogues[:1])
    wanted = model(whole)
    rounded, _ = int8.Int8Model(model, 1)(whole, Cache())
    assert 0 < (torch.tensor(rounded).softmax(-1) - wanted.events.softmax(-1)).abs().mean() < 1e-3

    # Without the rounding, it must agree closely: at once, and turn by turn against its cache.
    monkeypatch.setattr(int8.translation, "int8_product", lambda g, layer, x: g("MatMul", x, layer.weight.T))
    graph, cache = int8.Int8Model(model, 1), Cache()
    events, acts = map(torch.tensor, graph(whole, Cache()))
    assert_close(events.clamp_min(-100), wanted.events.clamp_min(-100), atol=1e-3, rtol=0)
    assert_close(acts, wanted.acts, atol=1e-3, rtol=0)
    for at, turn in enumerate(dialogues[0]):
        cache = Cache(cache.present)
        own = torch.tensor(graph(checkpoint.featurizer.batch([[turn]], at), cache)[0])[0, 0]
        assert_close(own.clamp_min(-100), events[0, at, :, : own.shape[-1]].clamp_min(-100), atol=1e-3, rtol=0)
