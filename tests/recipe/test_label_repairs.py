"""What the MultiWOZ recipe does to labels and dialogues."""

from collections import Counter

import pytest
import toy

from convlab_topk_dst import Tracker
from recipe.multiwoz.references import References
from recipe.multiwoz.repair import repair


@pytest.fixture(scope="module")
def checkpoint():
    return Tracker.from_pretrained("topk").checkpoint


def repaired(checkpoint, *turns):
    """Each turn's values by label, and its acts."""
    ontology = checkpoint.ontology
    dialogue = toy.labelled(ontology, *turns)
    featurized = list(map(checkpoint.featurizer.turn, dialogue.exchanges))
    labels, acts = repair(dialogue, featurized, list(map(ontology.keys, dialogue.states)), ontology)
    return [{slot.label: slot.spell(key) for slot, key in zip(ontology.slots, keys) if key} for keys in labels], acts


def test_missing_acts_are_added(checkpoint):
    _, acts = repaired(
        checkpoint,
        ("A hotel in the north.", {"hotel/area": "north"}),
        ("A cheap one.", {"hotel/area": "north", "hotel/price range": "cheap"}),
        ("And a train to Ely. How long does it take?", {"train/destination": "ely"}),
        ("Goodbye.", {}),
    )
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


def test_references_are_replayed_in_both_directions(checkpoint):
    ontology = checkpoint.ontology
    sleep = ("Find me the Allenbell.", {"hotel/name": "allenbell"})
    eat = ("Find me Golden Wok.", {"restaurant/name": "golden wok"})
    ride = ("From the hotel to the restaurant.", {"taxi/departure": "allenbell", "taxi/destination": "golden wok"})
    train = [toy.labelled(ontology, sleep, eat, ride), *[toy.labelled(ontology, eat, sleep, ("Thanks.", {}))] * 30]
    replayed = References(checkpoint).replay(train, 1, seed=0)
    assert len(replayed) > len(train) and References(checkpoint).replay(train, 0, seed=0) == train
    rides = Counter(
        (dialogue.exchanges[-1].user.startswith("From the restaurant"), dialogue.states[-1]["taxi"]["departure"])
        for dialogue in replayed
    )
    assert rides.keys() == {(True, "golden wok"), (False, "allenbell")}
