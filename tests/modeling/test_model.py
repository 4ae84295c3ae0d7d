import pytest
import torch
import toy
from torch.testing import assert_close
from transformers import AutoModel

from convlab_topk_dst.data.dialogues import Exchange
from convlab_topk_dst.modeling.layers.attention import Cache
from convlab_topk_dst.modeling.layers.disentangled import DisentangledAttention
from convlab_topk_dst.modeling.layers.slot_attention import NameAttention
from convlab_topk_dst.modeling.paper import PaperModel
from convlab_topk_dst.training.presets import PRESETS

STREAMING = [name for name in PRESETS if not name.endswith("-paper")]


@pytest.fixture(scope="module")
def untrained(toy_encoder):
    corpus = toy.corpus()

    def build(name):
        checkpoint = toy.untrained(name, toy_encoder, corpus)
        checkpoint.model.requires_grad_(False)
        for weight in checkpoint.model.parameters():
            if not weight.any():
                weight += torch.randn_like(weight) * 0.1
        return checkpoint, [
            list(map(checkpoint.featurizer.turn, dialogue.exchanges)) for dialogue in corpus.split("train")[:4]
        ]

    return build


def parts(model, output):
    """The scores of the model's own events, of the mentions, and of the spans."""
    return output.events.tensor_split([len(model.events()), output.events.shape[-1] - output.stops.shape[-1]], -1)


def assert_same_start(longer, shorter):
    """Columns that only the longer has must be masked."""
    width = shorter.shape[-1]
    assert_close(longer[..., :width].clamp_min(-100), shorter.clamp_min(-100), atol=1e-4, rtol=1e-4)
    assert (longer[..., width:] < -100).all()


@pytest.mark.parametrize("name", PRESETS)
def test_padding_and_batching_change_no_result(untrained, name):
    checkpoint, dialogues = untrained(name)
    model = checkpoint.model
    together = model(checkpoint.featurizer.batch(dialogues, multiple=16))
    for row, turns in enumerate(dialogues):
        alone = model(checkpoint.featurizer.batch([turns]))
        for padded, single in zip(parts(model, together), parts(model, alone)):
            assert_same_start(padded[row, : len(turns)], single[0])
        if not isinstance(model, PaperModel):
            assert_same_start(together.stops[row, : len(turns)], alone.stops[0])
        assert_close(together.acts[row, : len(turns)], alone.acts[0])


@pytest.mark.parametrize("name", STREAMING)
def test_turn_by_turn_with_the_cache_equals_all_at_once(untrained, name):
    checkpoint, dialogues = untrained(name)
    model, turns = checkpoint.model, dialogues[0] + dialogues[1]
    whole, cache = model(checkpoint.featurizer.batch([turns])), Cache()
    assert (parts(model, whole)[2] > -100).any()
    for at, turn in enumerate(turns):
        cache = Cache(cache.present)
        step = model(checkpoint.featurizer.batch([[turn]], at), cache)
        for all_turns, single in zip(parts(model, whole), parts(model, step)):
            assert_same_start(all_turns[0, at], single[0, 0])
        assert_close(step.stops[0, 0], whole.stops[0, at, :, : step.stops.shape[-1]], atol=1e-4, rtol=1e-4)
        assert_close(step.acts[0, 0], whole.acts[0, at])


@pytest.mark.parametrize("name", PRESETS)
def test_without_the_named_attention_and_the_cues_the_slots_learn_nothing_of_the_dialogue(untrained, name):
    checkpoint, dialogues = untrained(name)
    model, queries = checkpoint.model, []
    if not isinstance(model, PaperModel):
        model.pointer.register_forward_hook(lambda _, __, found: queries.append(found[3][0, -1]))

    def scores():
        """After two turns of two dialogues: the scores to keep, copy, clear and take a candidate, and the query with
        which each slot points at mentions and spans."""
        found = []
        for turns in dialogues[:2]:
            output = model(checkpoint.featurizer.batch([turns[:2]]))
            found.append(torch.cat([parts(model, output)[0][0, -1], *queries[-1:]], -1))
        return found

    if not isinstance(model, PaperModel):
        model.cues.named.weight.zero_()
    first, second = scores()
    assert (first != second)[first > -100].float().mean() > 0.95
    kind = DisentangledAttention if name.startswith("ddsa") else NameAttention
    attentions = [layer for layer in model.modules() if isinstance(layer, kind)]
    assert len(attentions) == (2 if name.startswith("no-ddsa") else 1)
    for attention in attentions:
        attention.value.weight.zero_()
    assert_close(*scores(), atol=1e-4, rtol=1e-6)


@pytest.mark.parametrize("name", PRESETS)
def test_slots_hear_of_each_other_through_top_k_attention_alone(untrained, name):
    """Copies, clearing and the words that slots compete for are left out: they are scored from several slots."""
    checkpoint, dialogues = untrained(name)
    model, batch = checkpoint.model, checkpoint.featurizer.batch(dialogues[:1])
    slots = len(checkpoint.ontology.slots)
    columns = slice(None) if isinstance(model, PaperModel) else [0, *range(slots + 2, len(model.events()))]

    def moved_by(slot):
        push = torch.zeros(slots, model.config.width)
        push[slot] = torch.randn(model.config.width)
        plain = model(batch).events
        hook = model.reader.register_forward_hook(lambda _, __, read: (read[0] + push, read[1]))
        change = (model(batch).events - plain)[0, :, :, columns]
        hook.remove()
        return (change.abs() > 1e-5).any(0).any(-1)

    alone = torch.eye(slots, dtype=torch.bool)
    assert torch.stack([moved_by(slot) for slot in range(slots)]).equal(alone) == (not model.mixers)
    assert bool(model.mixers) == ("topk" in name or "star" in name)
    for mixer in model.mixers:
        mixer.query_key_value.weight[2 * model.config.width :] = 0
    assert torch.stack([moved_by(slot) for slot in range(slots)]).equal(alone)


def test_a_span_starts_and_stops_at_words_and_only_for_an_open_slot(untrained):
    checkpoint, _ = untrained("topk")
    turn = checkpoint.featurizer.turn(Exchange("Very well", "Zorp, the cafe"))
    output = checkpoint.model(checkpoint.featurizer.batch([[turn]]))
    starts = parts(checkpoint.model, output)[2][0, 0] > -100
    # [CLS] very well [SEP] z ##o ##r ##p , the cafe
    wanted = {slot.label: [1, 2, 4, 9, 10] if slot.name == "name" else [] for slot in checkpoint.ontology.slots}
    assert [row.nonzero()[:, 0].tolist() for row in starts] == list(wanted.values())
    assert (output.stops[0, 0, 0] > -100).nonzero()[:, 0].tolist() == [1, 2, 7, 9, 10]
    assert (output.stops[0, 0, 0] > 100).nonzero()[:, 0].tolist() == [2, 10]


def test_a_domain_is_cleared_as_one_and_so_is_everything(untrained):
    checkpoint, _ = untrained("topk")
    clearing, names = checkpoint.model.clearing, checkpoint.model.vectors().names
    slots = torch.randn(1, 1, 6, checkpoint.model.config.width)
    clearing.votes.bias.copy_(torch.tensor([9.0, -50.0]))
    cafe, bike = clearing(slots, names).view(2, 3)
    assert_close(cafe, cafe[0].expand(3))
    assert_close(bike, bike[0].expand(3))
    assert abs(cafe[0] - bike[0]) > 0.01
    clearing.votes.bias.copy_(torch.tensor([-50.0, 9.0]))
    everything = clearing(slots, names).flatten()
    assert_close(everything, everything[0].expand(6))
    assert everything[0] > -5


def test_on_one_exchange_the_encoder_is_bert(toy_encoder):
    checkpoint = toy.untrained("topk", toy_encoder, toy.corpus())
    batch = checkpoint.featurizer.batch([[checkpoint.featurizer.turn(Exchange("Very well.", "I want tea."))]])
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
