"""What training does to its labels and dialogues."""

from collections import Counter

import pytest

from convlab_topk_dst import Tracker
from convlab_topk_dst.data.dialogues import Dialogue, Exchange
from convlab_topk_dst.training.references import References
from convlab_topk_dst.training.repair import add_acts, move_late_labels, negate_declined


@pytest.fixture(scope="module")
def checkpoint():
    return Tracker.from_pretrained("topk").checkpoint


def dialogue(ontology, *turns):
    """Each turn is what the user says, and the values that it adds by label."""
    keys, states = {}, []
    for _, changes in turns:
        keys.update({label: ontology.key(value) for label, value in changes.items()})
        states.append(ontology.state([keys.get(label, "") for label in ontology.index]))
    return Dialogue("", "train", [Exchange("Yes?", text) for text, _ in turns], states, [frozenset()] * len(turns))


def test_labels_are_repaired(checkpoint):
    ontology = checkpoint.ontology
    own = dialogue(
        ontology,
        ("A hotel in the north. I don't need parking.", {"hotel/parking": "yes"}),
        ("A cheap one.", {"hotel/area": "north", "hotel/price range": "cheap"}),
        ("And a train to Ely. How long does it take?", {"train/destination": "ely"}),
        ("Goodbye.", {}),
    )
    labels = list(map(ontology.keys, own.states))
    moved = move_late_labels(list(map(checkpoint.featurizer.turn, own.exchanges)), labels)
    first = ontology.state(negate_declined(own.exchanges, moved, ontology)[0])["hotel"]
    assert (first["area"], first["price range"], first["parking"]) == ("north", "", "no")
    assert add_acts(own, labels, ontology)[1:] == [set(), {("request", "train", "duration")}, {("bye", "general", "")}]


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
