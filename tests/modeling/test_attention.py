"""Each attention against a plain loop over its equations, as docs/models.md reads them."""

import math

import pytest
import torch
from torch.testing import assert_close

from convlab_topk_dst.modeling.config import ALL
from convlab_topk_dst.modeling.layers.attention import Cache
from convlab_topk_dst.modeling.layers.disentangled import DisentangledAttention
from convlab_topk_dst.modeling.layers.slot_attention import Context, Names, PlainAttention, SlotAttention
from convlab_topk_dst.modeling.layers.topk import TopKLayer, topk_softmax
from convlab_topk_dst.modeling.layers.value_matching import ValueMatching

HIDDEN, WIDTH = 12, 8
PAIRS = [(0, 0), (0, 2), (1, 1), (1, 2)]
TOKEN_TURNS = [0, 0, 0, 1, 1, 2, 2, 2, -1, -1]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def scrambled(module):
    """No weight keeps a starting value, such as 0 or 1, that could hide a mistake."""
    with torch.no_grad():
        for name, weight in module.named_parameters():
            weight.add_(torch.randn_like(weight) * (0.02 if "turn_bias" in name else 0.2))
    return module.eval()


def softmax(scores):
    powers = [math.exp(score.item()) for score in scores]
    return [power / sum(powers) for power in powers]


def part(vector, number, count):
    size = len(vector) // count
    return vector[number * size : (number + 1) * size]


def normalised(vector, norm):
    centred = vector - vector.mean()
    return centred / (centred.square().mean() + norm.eps).sqrt() * norm.weight + norm.bias


def inputs():
    domain_of, slot_of = map(torch.tensor, zip(*PAIRS))
    names = Names(torch.randn(2, WIDTH), torch.randn(3, WIDTH), torch.randn(len(PAIRS), WIDTH), domain_of, slot_of)
    hidden = torch.randn(1, len(TOKEN_TURNS), HIDDEN)
    return names, Context(hidden, torch.arange(3), torch.tensor([TOKEN_TURNS]), Cache())


def look(query, key, turn_bias, tokens, turn, head, heads, window):
    """One head's weight for each token that a turn may see."""
    seen = [
        (token, turn - said_in)
        for token, said_in in zip(tokens, TOKEN_TURNS)
        if said_in >= 0 and 0 <= turn - said_in <= window
    ]
    query = part(query, head, heads)
    scores = [
        query @ part(key(token), head, heads) / math.sqrt(len(query)) + 10 * turn_bias.table[head, distance]
        for token, distance in seen
    ]
    return [(weight, token) for weight, (token, _) in zip(softmax(scores), seen)]


def read(attention, name, tokens, turn, window):
    heads = []
    for head in range(attention.heads):
        seen = look(
            attention.query(name), attention.key, attention.turn_bias, tokens, turn, head, attention.heads, window
        )
        heads.append(sum(weight * part(attention.value(token), head, attention.heads) for weight, token in seen))
    return attention.output(torch.cat(heads))


def joined(join, name, *readings):
    return join.second(join.first(torch.cat([name, *readings])).clamp(min=0))


@pytest.mark.parametrize("window", [0, 1])
def test_slot_attention(window):
    reader, (names, context) = scrambled(SlotAttention(hidden=HIDDEN, width=WIDTH, heads=2, window=window)), inputs()
    found = reader(names, context)[0][0]
    for turn in range(3):
        for slot, name in enumerate(names.slots):
            wanted = joined(reader.join, name, read(reader.attention, name, context.hidden[0], turn, window))
            assert_close(found[turn, slot], wanted)


@pytest.mark.parametrize("window", [0, 1])
def test_the_ablation_of_ddsa(window):
    reader, (names, context) = scrambled(PlainAttention(hidden=HIDDEN, width=WIDTH, heads=2, window=window)), inputs()
    found = reader(names, context)[0][0]
    for turn in range(3):
        for pair, (domain, slot) in enumerate(PAIRS):
            by_domain = read(reader.domain_attention, names.domains[domain], context.hidden[0], turn, window)
            by_slot = read(reader.slot_attention, names.bare_slots[slot], context.hidden[0], turn, window)
            assert_close(found[turn, pair], joined(reader.join, names.slots[pair], by_domain, by_slot))


@pytest.mark.parametrize("window", [0, 1])
def test_disentangled_attention(window):
    heads, readings = 3, 5
    sizes = {"hidden": HIDDEN, "width": WIDTH, "domain_heads": heads, "slot_heads": readings, "inner_width": 6}
    selection = torch.eye(6)[[domain * 3 + slot for domain, slot in PAIRS]]
    reader, (names, context) = scrambled(DisentangledAttention(**sizes, window=window, selection=selection)), inputs()

    def pair_vector(turn, domain, slot):
        joined_heads = []
        for head in range(heads):
            query = reader.domain_query(domain)
            seen = look(query, reader.domain_key, reader.turn_bias, context.hidden[0], turn, head, heads, window)
            head_readings = [
                sum(w * part(reader.value(token), r, readings) for w, token in seen) for r in range(readings)
            ]
            query = part(reader.slot_query(slot), head, heads)
            keys = [reader.slot_key(reading) + bias for reading, bias in zip(head_readings, reader.slot_key_bias)]
            choice = softmax([query @ key / math.sqrt(len(query)) for key in keys])
            joined_heads.append(sum(weight * reading for weight, reading in zip(choice, head_readings)))
        return torch.cat(joined_heads)

    found = reader(names, context)[0][0]
    for turn in range(3):
        every = [pair_vector(turn, domain, slot) for domain in names.domains for slot in names.bare_slots]
        for pair, name in enumerate(names.slots):
            real = sum(weight * vector for weight, vector in zip(reader.pairs[pair], every))
            assert_close(found[turn, pair], joined(reader.join, name, reader.output(real)))


def topk_layer(k):
    return scrambled(TopKLayer(width=WIDTH, heads=2, k=k, feed_forward=10, dropout=0.0))


@pytest.mark.parametrize("k", [1, 3, ALL])
def test_topk_self_attention(k):
    layer, slots = topk_layer(k), torch.randn(6, WIDTH)
    found = layer(slots)[0]
    normal = [normalised(slot, layer.attention_norm) for slot in slots]
    queries, keys, values = zip(*(layer.query_key_value(slot).chunk(3) for slot in normal))
    for slot, query in enumerate(queries):
        heads = []
        for head in range(2):
            scores = [part(query, head, 2) @ part(key, head, 2) / math.sqrt(WIDTH / 2) for key in keys]
            best = sorted(range(6), key=lambda other: -scores[other])[: k or 6]  # noqa: B023
            weights = softmax([scores[other] for other in best])
            heads.append(sum(weight * part(values[other], head, 2) for weight, other in zip(weights, best)))
        mixed = normalised(layer.output(torch.cat(heads)) + normal[slot], layer.feed_forward_norm)
        assert_close(found[slot], layer.contract(layer.expand(mixed).clamp(min=0)) + mixed)


@pytest.mark.parametrize("k", [ALL, 6, 50])
def test_k_of_all_is_ordinary_self_attention(k):
    layer, slots = topk_layer(k), torch.randn(6, WIDTH)
    ordinary = torch.nn.MultiheadAttention(WIDTH, 2)
    ordinary.in_proj_weight, ordinary.in_proj_bias = layer.query_key_value.weight, layer.query_key_value.bias
    ordinary.out_proj = layer.output
    normal = layer.attention_norm(slots)
    attended, weights = ordinary(normal, normal, normal, average_attn_weights=False)
    mixed = layer.feed_forward_norm(attended + normal)
    assert_close(layer(slots), (layer.contract(layer.expand(mixed).relu()) + mixed, weights))


@pytest.mark.parametrize("k", [1, 2, 5])
@pytest.mark.parametrize("tied", [False, True])
def test_exactly_k_scores_survive(k, tied):
    weights = topk_softmax(torch.ones(4, 7, 7) if tied else torch.randn(4, 7, 7), k)
    assert ((weights > 0).sum(-1) == k).all()
    assert_close(weights.sum(-1), torch.ones(4, 7))


def test_with_k_of_one_queries_and_keys_get_no_gradient():
    layer = topk_layer(1)
    layer(torch.randn(6, WIDTH))[0].square().sum().backward()
    query, key, value = layer.query_key_value.weight.grad.chunk(3)
    assert not query.any() and not key.any() and value.any()


def test_value_matching_is_the_negative_distance():
    matching, slots, values = scrambled(ValueMatching(width=WIDTH)), torch.randn(3, WIDTH), torch.randn(5, WIDTH)
    points = [normalised(matching.linear(slot), matching.norm).tolist() for slot in slots]
    wanted = [[-math.dist(point, value.tolist()) for value in values] for point in points]
    assert_close(matching(slots, values), torch.tensor(wanted))
