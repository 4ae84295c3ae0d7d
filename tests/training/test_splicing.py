"""Dialogues that go on with a piece of one about another domain."""

from dataclasses import replace
from random import Random

import pytest
import toy

from convlab_topk_dst.modeling.streaming import FEW_SLOTS
from convlab_topk_dst.recipes import COMPOSED
from convlab_topk_dst.training.examples import Examples
from convlab_topk_dst.training.presets import TrainingConfig
from convlab_topk_dst.training.splicing import Splicer
from convlab_topk_dst.training.steps import Steps

STATE = {domain: {"title": "", "town": "", "time": ""} for domain in ("Films_1", "Films_2", "Songs_1")}
FILM = [
    ("A film in Ely at 18:30.", {"Films_1/town": "Ely", "Films_1/time": "18:30"}),
    ("Red Kite sounds good.", {"Films_1/title": "Red Kite"}),
    ("Thanks.", {}),
]
OTHER_FILM = [("Show Long Tide.", {"Films_2/title": "Long Tide"})]
SONG = [
    ("I want a song.", {}),
    ("Play Slow Rain.", {"Songs_1/title": "Slow Rain"}),
    ("In Ely, at 18:30.", {"Songs_1/town": "Ely", "Songs_1/time": "18:30"}),
]


def prepared(encoder, folder, dialogues, state=STATE):
    """As in SGD, a dialogue's states have only its own domains."""
    entries = {f"{domain}/{slot}": {"is_categorical": slot == "seats"} for domain in state for slot in state[domain]}
    files = toy.files_of(dialogues, state, entries)
    for dialogue in files["dialogues.json"]:
        for turn in dialogue["turns"][::2]:
            turn["state"] = {domain: turn["state"][domain] for domain in dialogue["domains"]}
    data = toy.corpus(files)
    checkpoint = toy.untrained("topk", encoder, data)
    Examples.write(folder / "examples", checkpoint, data.split("train"))
    return checkpoint, Examples(folder / "examples")


@pytest.fixture(scope="module")
def media(toy_encoder, tmp_path_factory):
    return prepared(toy_encoder, tmp_path_factory.mktemp("media"), [FILM, OTHER_FILM, SONG])


@pytest.mark.parametrize("seed", range(8))
def test_a_song_follows_a_film_and_may_take_its_town_but_not_its_title(media, seed):
    checkpoint, examples = media
    dialogue, added = Splicer(examples, checkpoint.ontology)(*examples[0], Random(seed))
    assert added == {"Songs_1"}
    said = [FILM[0][0], "Red Kite sounds good. I want a song.", "Play Slow Rain."]
    assert [exchange.user for exchange in dialogue.exchanges] == said
    either = {"town": "|ely", "time": "|18:30"}
    assert [state.get("Songs_1") for state in dialogue.states] == [None, either, {**either, "title": "Slow Rain"}]
    assert dialogue.states[-1]["Films_1"] == {"title": "Red Kite", "town": "Ely", "time": "18:30"}
    assert len(dialogue.acts) == 3


TRIP = {
    "Trains": {"from": "", "to": ""},
    "Inns": {"town": ""},
    "Films_1": STATE["Films_1"],
    "Films_2": STATE["Films_2"],
}
STAY = [
    ("From Hove to Rye.", {"Trains/from": "Hove", "Trains/to": "Rye"}),
    ("An inn there too.", {"Inns/town": "Rye"}),
]
INN = [("An inn in Ely.", {"Inns/town": "Ely"})]


def endings(checkpoint, examples, place):
    """What the user adds to a dialogue's last change, with the new domain's labels."""
    splice, found = Splicer(examples, checkpoint.ontology), {}
    for seed in range(40):
        dialogue, [added] = splice(*examples[place], Random(seed))
        at = next(at for at, state in enumerate(dialogue.states) if added in state)
        found[dialogue.exchanges[at].user.split(". ", 1)[1]] = dialogue.states[at][added]
    return found


def test_a_turn_that_refers_back_must_take_the_town_of_the_dialogue_that_it_now_follows(toy_encoder, tmp_path):
    prepare = prepared(toy_encoder, tmp_path, [FILM, OTHER_FILM, STAY, INN], TRIP)
    found = endings(*prepare, 0)
    assert (found["An inn there too."], found["An inn in Ely."]) == ({"town": "ely"}, {"town": "Ely"})
    assert endings(*prepare, 1).keys() == {"An inn in Ely."}, "that film has no town to refer to"


def test_two_slots_are_not_made_to_take_the_same_value(toy_encoder, tmp_path):
    back = [
        ("An inn in Ely, and a film in Rye.", {"Inns/town": "Ely", "Films_2/town": "Rye"}),
        ("A train between them.", {"Trains/from": "Ely", "Trains/to": "Rye"}),
    ]
    there = [("From Rye to Ely.", {"Trains/from": "Rye", "Trains/to": "Ely"})]
    assert "A train between them." not in endings(*prepared(toy_encoder, tmp_path, [FILM, back, there], TRIP), 0)


def test_a_closed_value_that_an_earlier_domain_had_may_be_said_or_carried(toy_encoder, tmp_path):
    stay = [
        ("Two to Rye.", {"Trains/to": "Rye", "Trains/seats": "2"}),
        ("An inn there for us.", {"Inns/town": "Rye", "Inns/seats": "2"}),
    ]
    film = [("Three for a film in Rye.", {"Films/town": "Rye", "Films/seats": "3"})]
    inn = [("An inn for three.", {"Inns/seats": "3"})]
    state = {
        domain: {place: "", "seats": ""} for domain, place in (("Trains", "to"), ("Inns", "town"), ("Films", "town"))
    }
    found = endings(*prepared(toy_encoder, tmp_path, [film, stay, inn], state), 0)
    assert found["An inn there for us."] == {"town": "rye", "seats": "2||3"}


def test_a_dialogue_stays_whole_if_it_is_composed_or_no_other_domain_is_left(media, toy_encoder, tmp_path):
    checkpoint, examples = media
    composed = replace(examples[0][0], split=COMPOSED)
    assert Splicer(examples, checkpoint.ontology)(composed, 0, Random(0)) == (composed, set())
    checkpoint, examples = prepared(toy_encoder, tmp_path, [FILM, OTHER_FILM])
    assert Splicer(examples, checkpoint.ontology)(*examples[0], Random(0)) == (examples[0][0], set())


def test_a_value_that_may_be_taken_over_is_renamed_with_its_source(media):
    checkpoint, examples = media
    steps = Steps(checkpoint, examples, TrainingConfig(splicing=1, renaming=1), (0, 1), 1)
    index = checkpoint.ontology.index
    lasts = [steps._draw(0, Random(seed)).example.labels[-1] for seed in range(12)]
    for name in ("town", "time"):
        assert len({labels[index[f"Films_1/{name}"]] for labels in lasts}) > 2
        assert all(labels[index[f"Songs_1/{name}"]] == ("", *labels[index[f"Films_1/{name}"]]) for labels in lasts)


def test_in_a_large_ontology_the_added_domain_is_run_and_taught_though_it_stays_empty(toy_encoder, tmp_path):
    state = {**STATE, "Other": {f"slot{number}": "" for number in range(FEW_SLOTS)}}
    slow = [("I want a song.", {}), ("Any will do.", {}), ("Play Slow Rain.", {"Songs_1/title": "Slow Rain"})]
    checkpoint, examples = prepared(toy_encoder, tmp_path, [OTHER_FILM, slow], state)
    steps = Steps(checkpoint, examples, TrainingConfig(splicing=1, part_size=1), (0, 1), 1)
    for seed in range(12):
        part = steps._part([steps._draw(0, Random(seed))], Random(seed))
        assert [checkpoint.ontology.domains[at] for at in part.scope.domains] == ["Films_2", "Songs_1"]
        assert part.targets.right[0, :, 3:, 0].all() and not part.targets.right[0, :, 3:, 1:].any()
