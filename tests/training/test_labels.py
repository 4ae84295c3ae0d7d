"""What training does to its labels and dialogues."""

from random import Random

import pytest
import toy

from convlab_topk_dst import Tracker
from convlab_topk_dst.recipes import COMPOSED
from convlab_topk_dst.training.augmentation import Augmenter
from convlab_topk_dst.training.examples import Examples
from convlab_topk_dst.training.labels import label
from convlab_topk_dst.training.presets import TrainingConfig
from convlab_topk_dst.training.teacher import relabel

NOISES = ["word_dropout", "punctuation_dropout", "mention_dropout", "value_swaps", "renaming", "speech"]


@pytest.fixture(scope="module")
def checkpoint():
    return Tracker.from_pretrained("topk").checkpoint


@pytest.fixture(scope="module")
def cafes(toy_encoder):
    return toy.untrained("topk", toy_encoder, toy.corpus())


def test_a_teacher_overrules_only_what_it_can_judge(checkpoint):
    wrong = {"train/destination": "ely", "hotel/area": "west"}
    own = toy.labelled(checkpoint.ontology, ("I need a train to Ely on Monday.", wrong))
    own.states[0]["attraction"]["name"] = "Unheard-of Hall"
    [found] = relabel([own], Tracker(checkpoint))
    wanted = {"train/destination": "ely", "train/day": "monday", "attraction/name": "Unheard-of Hall"}
    assert toy.filled(found.states[0]) == wanted


def augmented(checkpoint, own, seed=0, **settings):
    return Augmenter(checkpoint, TrainingConfig(**{**dict.fromkeys(NOISES, 0), **settings}))(own, 0, Random(seed))


@pytest.mark.parametrize("seed", range(3))
def test_a_swapped_venue_changes_in_the_text_and_in_every_label(checkpoint, seed):
    ontology, booked = checkpoint.ontology, {"restaurant/name": "golden wok", "restaurant/book day": "friday"}
    first = ("There is Golden Wok, in the north.", "Book Golden Wok, on Friday.", booked)
    own = toy.labelled(ontology, first, ("A taxi to it.", {"taxi/destination": "golden wok"}))
    swapped = augmented(checkpoint, own, seed, value_swaps=1)
    labels = dict(zip(ontology.index, swapped.labels[-1]))
    [key] = labels["restaurant/name"]
    assert key != "goldenwok" and key in ontology.venues["restaurant/name"]
    assert labels["taxi/destination"] == (key,) and labels["restaurant/book day"] == ("friday",)
    assert key in swapped.turns[0].said() and "goldenwok" not in swapped.turns[0].heard()


def test_only_small_slots_mentions_are_hidden(checkpoint):
    own = toy.labelled(checkpoint.ontology, ("Something cheap and Korean, for 3 at 18:30.", {}))
    plain, hidden = (augmented(checkpoint, own, mention_dropout=share).turns[0].said() for share in (0, 1))
    assert plain - hidden == {"cheap"} and hidden >= {"korean", "3", "18:30"}


def test_a_renamed_value_is_unknown_and_taught_as_a_span_but_composed_dialogues_stay(cafes):
    own = toy.labelled(cafes.ontology, ("I like the cafe called Blue Door.", {"cafe/name": "Blue Door"}))
    position, keys = cafes.ontology.index["cafe/name"], set()
    for seed in range(8):
        example = augmented(cafes, own, seed, renaming=1)
        [key], [span] = example.labels[0][position], example.spans[0]
        assert span.key == key == cafes.ontology.key(example.turns[0].typed(span.first, span.last))
        keys.add(key)
    assert len(keys - cafes.ontology.slots[position].values.keys()) >= 5
    own.split = COMPOSED
    assert augmented(cafes, own, renaming=1) == label(cafes, own)._replace(exact=True)


@pytest.mark.parametrize(
    ("system", "user", "value", "wanted"),
    [
        ("Try Zed's Den.", "Yes, the ZED'S DEN, please.", "Zed's Den", ["Zed's Den", "ZED'S DEN"]),
        ("", "Take me to the Zed Den.", "The Zed Den", ["the Zed Den"]),
        ("", "Take me to the Copper Kettle.", "The Copper Kettle", ["Copper Kettle"]),
        ("", "Zed or Zod.", "Zod|Zed", ["Zed", "Zod"]),
        ("Is it Zed", "Den it is.", "Zed Den", []),
        ("", "Not C, but C++.", "C++", ["C++"]),
    ],
)
def test_the_spans_that_are_taught_spell_an_open_slots_label(cafes, system, user, value, wanted):
    own = toy.labelled(cafes.ontology, (system, f"{user} Tea.", {"cafe/drink": "tea"}))
    own.states[0]["cafe"]["name"] = value
    example = label(cafes, own)
    assert [example.turns[0].typed(span.first, span.last) for span in example.spans[0]] == wanted


def test_a_long_dialogue_is_learnt_in_pieces_that_start_from_the_labelled_state(cafes, tmp_path):
    turns = [(f"I want to drink {drink}. " * 10, {"cafe/drink": drink}) for drink in toy.DRINKS * 15]
    own = toy.labelled(cafes.ontology, *turns)
    Examples.write(tmp_path / "examples", cafes, [own])
    stored = Examples(tmp_path / "examples")
    pieces = [label(cafes, *stored[place]) for place in range(len(stored))]
    assert len(pieces) > 2 and [row for piece in pieces for row in piece.labels] == label(cafes, own).labels
    assert [piece.before[0] for piece in pieces] == ["", *(piece.labels[-1][0][0] for piece in pieces[:-1])]


@pytest.mark.parametrize(
    ("drinks", "first", "kept"),
    [
        (["tea", "tea", "cocoa", "cocoa", "cocoa"], 0, 3),
        (["tea", "", ""], 0, 2),
        (["tea", "cocoa|tea", "cocoa|tea"], 0, 1),
        (["", "", ""], 0, 1),
        (["tea", "tea", "cocoa", "cocoa"], 1, 2),
    ],
)
def test_a_dialogue_without_its_ending_stops_at_its_last_change(cafes, drinks, first, kept):
    dialogue = toy.labelled(cafes.ontology, *[("Hm.", {})] * len(drinks))
    dialogue.states = [{"cafe": {"drink": drink}} for drink in drinks]
    for share, wanted in ((1, kept), (0, len(drinks) - first)):
        example = Augmenter(cafes, TrainingConfig(ending_dropout=share))(dialogue, first, Random(0))
        assert {len(own) for own in (example.turns, example.labels, example.acts, example.spans)} == {wanted}
