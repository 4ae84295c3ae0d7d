import random
import re

import pytest

from convlab_topk_dst.errors import TrackerError
from convlab_topk_dst.evaluation.renamed import held_out
from convlab_topk_dst.ontology.slots import Slot
from convlab_topk_dst.text.v1 import value_key
from recipe.multiwoz import invented
from recipe.multiwoz.invented import KINDS, draw, invent, like


def names(kind, count, near=()):
    rng = random.Random(0)
    return [invent(kind, rng, near) for _ in range(count)]


@pytest.mark.parametrize("kind", KINDS)
def test_names_are_seeded_varied_and_not_held_out(kind):
    drawn = names(kind, 1000)
    assert drawn[:50] == names(kind, 50)
    assert len(set(drawn)) > (80 if kind == "food" else 700)
    assert not any(re.search(r"[{}|]|  |^ | $", name) for name in drawn)
    assert {value_key(name) for name in drawn}.isdisjoint(value_key(n) for ns in held_out().values() for n in ns)


def test_a_held_out_name_is_drawn_again(monkeypatch):
    offered = iter([held_out()["town"][0].upper(), "Elsewhere"])
    monkeypatch.setattr(invented, "_expand", lambda kind, rng: next(offered))
    assert invent("town", random.Random(0)) == "Elsewhere"


def test_near_misses_share_a_word_but_are_other_things():
    drawn = [value_key(name) for name in names("restaurant", 2000, ["golden wok"])]
    assert 0.22 < sum("golden" in key or "wok" in key for key in drawn) / len(drawn) < 0.38
    assert not any(re.fullmatch(r"(golden|wok|goldenwok)(restaurant|house|cafe|kitchen)?", key) for key in drawn)


@pytest.mark.parametrize(
    "value, shape",
    [
        ("AB-1234x", r"[A-Z]{2}-[1-9]\d{3}[a-z]"),
        ("jane.roe@mail.com", r"[a-z]+\.[a-z]+@[a-z]+\.com"),
        ("Anna's Song of Rain", r"[A-Z][a-z]*'s [A-Z][a-z]* of [A-Z][a-z]*"),
        ("$12.50", r"\$\d\d\.\d\d"),
    ],
)
def test_like_keeps_the_shape(value, shape):
    new = like(value, random.Random(0))
    assert new != value and re.fullmatch(shape, new)


def test_draw_goes_by_the_slot():
    rng = random.Random(0)
    assert 70 < sum(draw(Slot("restaurant", "food"), "thai", rng) is not None for _ in range(300)) < 130
    assert draw(Slot("Trains_1", "date_of_journey"), "March 3rd", rng) is None
    assert draw(Slot("parcel", "code"), "123", rng).isdecimal()


def test_an_unknown_kind_is_refused():
    with pytest.raises(TrackerError, match="planet"):
        invent("planet", random.Random(0))
