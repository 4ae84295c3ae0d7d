"""What training does to its labels and dialogues."""

from collections import Counter

import numpy as np
import pytest

from convlab_topk_dst import Tracker
from convlab_topk_dst.data.dialogues import Dialogue, Exchange
from convlab_topk_dst.recipes.multiwoz.references import References
from convlab_topk_dst.recipes.multiwoz.repair import repair
from convlab_topk_dst.training.augmentation import Augmenter
from convlab_topk_dst.training.examples import Example
from convlab_topk_dst.training.presets import TrainingConfig
from convlab_topk_dst.training.teacher import relabel


@pytest.fixture(scope="module")
def checkpoint():
    return Tracker.from_pretrained("topk").checkpoint


def dialogue(ontology, *turns):
    """Each turn is what the user says, after the system if that is given first, and the values that it adds."""
    keys, states = {}, []
    for *_, changes in turns:
        keys.update({label: ontology.key(value) for label, value in changes.items()})
        states.append(ontology.state([keys.get(label, "") for label in ontology.index]))
    exchanges = [Exchange(*("Yes?", *turn[:-1])[-2:]) for turn in turns]
    return Dialogue("", "train", exchanges, states, [frozenset()] * len(turns))


def repaired(checkpoint, *turns):
    """Each turn's values by label, and its acts."""
    ontology = checkpoint.ontology
    own = dialogue(ontology, *turns)
    featurized = list(map(checkpoint.featurizer.turn, own.exchanges))
    labels, acts = repair(own, featurized, list(map(ontology.keys, own.states)), ontology)
    return [{slot.label: slot.spell(key) for slot, key in zip(ontology.slots, keys) if key} for keys in labels], acts


def test_late_labels_are_moved_and_missing_acts_added(checkpoint):
    states, acts = repaired(
        checkpoint,
        ("A hotel in the north.", {}),
        ("A cheap one.", {"hotel/area": "north", "hotel/price range": "cheap"}),
        ("And a train to Ely. How long does it take?", {"train/destination": "ely"}),
        ("Goodbye.", {}),
    )
    assert states[0] == {"hotel/area": "north"}
    assert acts[1:] == [set(), {("request", "train", "duration")}, {("bye", "general", "")}]


@pytest.mark.parametrize(
    ("system", "user", "wanted"),
    [
        ("Anything else?", "I don't need parking.", {"hotel/parking": "no"}),
        ("Anything else?", "It doesn't have to offer wifi.", {"hotel/internet": "dontcare"}),
        ("Anything else?", "Do they have parking?", {"hotel/parking": "yes"}),
        ("Anything else?", "The area really doesn't matter.", {"hotel/area": "dontcare"}),
        ("Which part of town suits you?", "I'm not picky.", {"hotel/area": "dontcare"}),
        ("Do you prefer a certain star rating?", "No.", {"hotel/stars": "dontcare"}),
        ("Do you prefer a certain price?", "No.", {}),
        ("Shall I look in another area?", "No.", {}),
        ("Try the Allenbell.", "What's their postcode?", {"hotel/name": "allenbell"}),
        ("Would the Allenbell work?", "Yes.", {"hotel/name": "allenbell"}),
        ("There are the Allenbell and the Avalon.", "The Avalon, then.", {"hotel/name": "avalon"}),
        ("There are the Allenbell and the Avalon.", "What's their postcode?", {}),
        ("Try the Allenbell.", "Thanks. Now find me a train and book it.", {}),
        ("Shall I book the Allenbell?", "No need to book, thanks.", {}),
    ],
)
def test_what_the_labels_leave_out_is_added(checkpoint, system, user, wanted):
    opening = {"hotel/price range": "cheap"}
    states, _ = repaired(checkpoint, ("A cheap room.", opening), (system, user, {}), ("Thanks.", {}))
    assert states == [opening, {**opening, **wanted}, {**opening, **wanted}]


@pytest.mark.parametrize("turn", [("Try a different hotel.", {}), ("Make it the west.", {"hotel/area": "west"})])
def test_a_venue_that_is_given_up_is_dropped(checkpoint, turn):
    states, _ = repaired(checkpoint, ("Find me the Allenbell.", {"hotel/name": "allenbell"}), turn)
    assert [state.get("hotel/name") for state in states] == ["allenbell", None]


def test_a_teacher_overrules_only_what_it_can_judge(checkpoint):
    wrong = {"train/destination": "ely", "hotel/area": "west"}
    own = dialogue(checkpoint.ontology, ("I need a train to Ely on Monday.", wrong))
    own.states[0]["attraction"]["name"] = "Unheard-of Hall"
    [found] = relabel([own], Tracker(checkpoint))
    filled = {f"{d}/{s}": value for d, slots in found.states[0].items() for s, value in slots.items() if value}
    assert filled == {"train/destination": "ely", "train/day": "monday", "attraction/name": "Unheard-of Hall"}


def augmented(checkpoint, own, seed=0, **settings):
    ontology = checkpoint.ontology
    turns, labels = list(map(checkpoint.featurizer.turn, own.exchanges)), list(map(ontology.keys, own.states))
    quiet = dict.fromkeys(["word_dropout", "punctuation_dropout", "mention_dropout", "value_swaps"], 0)
    augment = Augmenter(checkpoint, TrainingConfig(**{**quiet, **settings}))
    return augment(Example(turns, [""] * len(labels[0]), labels, []), np.random.default_rng(seed))


@pytest.mark.parametrize("seed", range(3))
def test_a_swapped_venue_reads_as_if_it_had_been_typed(checkpoint, seed):
    def about(name):
        booked = {"restaurant/name": name, "restaurant/book day": "friday"}
        first = (f"There is {name}, in the north.", f"Book {name}, on Friday.", booked)
        return dialogue(checkpoint.ontology, first, ("A taxi to it.", {"taxi/destination": name}))

    swapped = augmented(checkpoint, about("golden wok"), seed, value_swaps=1)
    position = checkpoint.ontology.index["restaurant/name"]
    name = checkpoint.ontology.slots[position].spell(swapped.labels[0][position], database=True)
    assert name != "golden wok" and swapped == augmented(checkpoint, about(name))


def test_only_small_slots_mentions_are_hidden(checkpoint):
    own = dialogue(checkpoint.ontology, ("Something cheap and Korean, for 3 at 18:30.", {}))
    assert augmented(checkpoint, own, mention_dropout=1).turns[0].said() == {"korean", "3", "18:30"}


def test_references_are_replayed_in_both_directions(checkpoint):
    ontology = checkpoint.ontology
    sleep = ("Find me the Allenbell.", {"hotel/name": "allenbell"})
    eat = ("Find me Golden Wok.", {"restaurant/name": "golden wok"})
    ride = ("From the hotel to the restaurant.", {"taxi/departure": "allenbell", "taxi/destination": "golden wok"})
    train = [dialogue(ontology, sleep, eat, ride), *[dialogue(ontology, eat, sleep, ("Thanks.", {}))] * 30]
    replayed = References(checkpoint).replay(train, 1, seed=0)
    assert len(replayed) > len(train) and References(checkpoint).replay(train, 0, seed=0) == train
    rides = Counter(
        (own.exchanges[-1].user.startswith("From the restaurant"), own.states[-1]["taxi"]["departure"])
        for own in replayed
    )
    assert rides.keys() == {(True, "golden wok"), (False, "allenbell")}
