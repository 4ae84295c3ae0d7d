"""Different values stay different, even where their words run together into one key."""

import pytest

from convlab_topk_dst import Tracker
from convlab_topk_dst.ontology.additions import add_rows, add_values
from convlab_topk_dst.ontology.mentions import MentionFinder
from convlab_topk_dst.ontology.slots import Ontology, Slot

DIFFERENT_NUMBERS = [
    ("Unit 1, 23 Mill Lane", "Unit 12, 3 Mill Lane"),
    ("Unit 1 23 Mill Lane", "Unit 12 3 Mill Lane"),
    ("Flat 1, 2 High Street", "Flat 12 High Street"),
    ("12 High Street", "1/2 High Street"),
]
DIFFERENT = [*DIFFERENT_NUMBERS, ("Anchor", "Anchors"), ("Williams Bakery", "William Bakery")]


def shops(*batches):
    ontology = Ontology([Slot("shop", "name", open=True), Slot("shop", "type")], normaliser=2)
    for names in batches:
        add_values(ontology, "shop/name", names, None, set())
    return ontology


def mentioned(ontology, name):
    text, finder = f"send it to {name} please", MentionFinder(ontology, set())
    said = ontology.text.read(text)
    mentions = finder.find([word.text for word in said.words], said.readings)
    return {ontology.slots[0].spell(mention.key) for mention in finder.without_namesakes(mentions, said, text)}


def linked(ontology, name):
    return ontology.slots[0].spell(MentionFinder(ontology, set()).link(0, name))


@pytest.mark.parametrize("names", DIFFERENT)
@pytest.mark.parametrize("at_once", [True, False])
def test_added_values_stay_apart(names, at_once):
    ontology = shops(names) if at_once else shops(names[:1], names[1:], names)
    assert len(ontology.slots[0].database) == 2
    for name in names:
        assert mentioned(ontology, name) == {name}
        assert linked(ontology, name.lower()) == name
        assert ontology.state(ontology.keys({"shop": {"name": name}}))["shop"]["name"] == name


@pytest.mark.parametrize(("known", "said"), DIFFERENT_NUMBERS)
def test_other_numbers_are_not_the_known_value(known, said):
    ontology = shops([known])
    assert mentioned(ontology, said) == set()
    assert linked(ontology, said) == said.lower()


@pytest.mark.parametrize(
    ("known", "said"),
    [
        ("Unit 1, 23 Mill Lane", "unit 1 23 mill lane"),
        ("Restaurant Two Two", "restaurant 22"),
        ("King's Arms", "Kings Arms"),
        ("Anchor", "anchor's"),
    ],
)
def test_another_spelling_is_still_the_known_value(known, said):
    ontology = shops([known])
    assert mentioned(ontology, said) == {known}
    assert linked(ontology, said) == known


def test_a_phone_number_may_be_grouped_in_any_way():
    assert linked(shops(["01223 356354"]), "0122 335 6354") == "01223 356354"


def test_rows_keep_names_apart_but_not_the_plural_of_an_attribute():
    ontology = shops()
    rows = {"row 1": {"name": "Anchor", "type": "pub"}, "row 2": {"name": "Anchors", "type": "pubs"}}
    add_rows(ontology, "shop", rows, set())
    assert list(ontology.venues["shop/name"].values()) == [{"shop/type": "pub"}] * 2


def test_an_alias_goes_to_the_value_that_it_names():
    ontology = shops(["Anchor"])
    add_values(ontology, "shop/name", ["Anchors"], {"Anchors": ["the chandlery"]}, set())
    assert linked(ontology, "the chandlery") == "Anchors"


def test_a_saved_tracker_tells_added_names_apart(tmp_path):
    tracker, names = Tracker.from_pretrained("topk", precision="fp32", device="cpu"), ["Anchor", "Anchors"]
    tracker.add_values("restaurant", "name", names)
    tracker.save_pretrained(tmp_path / "saved")
    saved = Tracker.from_pretrained(tmp_path / "saved", precision="fp32", device="cpu")
    states = [saved.track([f"I am looking for a restaurant called {name}."])[-1] for name in names]
    assert [state["restaurant"]["name"] for state in states] == names


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("Northwich", set()), ("Bicester", set()), ("Norwhich", {"Norwich"}), ("Lecestar", {"Leicester"})],
)
def test_a_word_two_edits_away_is_a_typing_mistake_only_if_it_sounds_alike(typed, meant):
    assert mentioned(shops(["Norwich", "Leicester"]), typed) == meant
