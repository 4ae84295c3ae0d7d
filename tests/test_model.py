import pytest
import torch
import toy
from torch.testing import assert_close
from transformers import AutoModel

from convlab_topk_dst.data.corpus import load_corpus
from convlab_topk_dst.data.ontology_builder import build_ontology
from convlab_topk_dst.modeling.attention import Cache
from convlab_topk_dst.modeling.int8 import Int8Linear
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


@pytest.mark.skipif(not getattr(torch.cpu, "get_capabilities", dict)().get("avx512_vnni"), reason="needs VNNI")
def test_int8_is_close_to_fp32_and_treats_each_token_alone():
    torch.manual_seed(0)
    linear, tokens = torch.nn.Linear(64, 48), torch.randn(2, 20, 64) * torch.logspace(-1, 2, 20)[:, None]
    with torch.inference_mode():
        found, wanted = Int8Linear(linear)(tokens), linear(tokens)
        assert ((found - wanted).norm(dim=-1) < 0.03 * wanted.norm(dim=-1)).all()
        assert_close(Int8Linear(linear)(tokens[:1, :3]), found[:1, :3])
