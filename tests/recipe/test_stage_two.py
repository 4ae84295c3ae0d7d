"""Each variation of a MultiWOZ dialogue must keep its labels true."""

from datetime import date
from random import Random

import pytest

from convlab_topk_dst.data.dialogues import Dialogue, Exchange
from convlab_topk_dst.modeling.descriptions import general_schema
from convlab_topk_dst.storage.checkpoint import Checkpoint
from convlab_topk_dst.storage.downloads import locate_checkpoint
from convlab_topk_dst.text.typed import read_typed
from convlab_topk_dst.training.acts import UNLABELLED, act_labels
from convlab_topk_dst.training.targets import TargetFinder, letters
from recipe.multiwoz.clutter import cluttered
from recipe.multiwoz.conversations import conversations
from recipe.multiwoz.variation import Variation, dated

BOOKING = Dialogue(
    "",
    "written",
    [
        Exchange("", "A guesthouse in the north from Monday, please"),
        Exchange("Acorn Guest House?", "Yes, but on Friday"),
    ],
    [
        {"hotel": {"type": "guesthouse", "area": "north", "book day": "monday"}},
        {"hotel": {"type": "guesthouse", "area": "north", "book day": "friday", "name": "acorn guest house"}},
    ],
    [None, None],
)


@pytest.fixture(scope="module")
def checkpoint():
    return Checkpoint.read(locate_checkpoint("topk"), "topk")


def test_some_event_gives_each_label_of_each_draw(checkpoint):
    variation, areas, names = Variation(checkpoint), set(), set()
    for seed in range(60):
        ontology, [passage], today = variation.sample([BOOKING], Random(seed))
        turns = list(map(checkpoint.featurizer.for_ontology(ontology).on(today).turn, passage.exchanges))
        finder = TargetFinder(ontology, general_schema(ontology), turns, window=8)
        finder.add(passage)
        targets = finder.targets()
        reachable = targets.right.any(-1)
        reachable[targets.spans[:, 0], targets.spans[:, 1]] = True
        assert reachable.all(), passage
        assert letters(passage.states[0]["hotel/area"]) in letters(passage.exchanges[0].user)
        areas.add(passage.states[0]["hotel/area"])
        names.add(passage.states[-1].get("hotel/name"))
    assert len(areas) > 3 and len(names) > 10


@pytest.mark.parametrize("seed", range(5))
def test_a_date_stands_for_its_weekday_and_without_today_for_none(seed):
    today = date(2027, 3, 1 + seed)
    known, unknown = dated(BOOKING, today, Random(seed)), dated(BOOKING, None, Random(seed))
    assert "Friday" not in known.exchanges[-1].user + unknown.exchanges[-1].user
    assert "friday" in {reading.key for reading in read_typed(known.exchanges[-1].user, today).readings}
    assert [one.states[-1]["hotel"]["book day"] for one in (known, unknown)] == ["friday", ""]


def test_clutter_spares_the_words_of_labels():
    openings = {cluttered(BOOKING, Random(seed)).exchanges[0].user for seed in range(50)}
    assert len(openings) > 5 and all("A guesthouse in the north from Monday" in text for text in openings)


def test_a_written_conversation_teaches_requests_and_no_other_act(checkpoint):
    acts = checkpoint.ontology.acts
    rows = [
        act_labels(checkpoint.ontology, turn) for one in conversations("validation", checkpoint) for turn in one.acts
    ]
    seen = {(act[0] == "request", label) for row in rows for act, label in zip(acts, row)}
    assert seen == {(True, 0), (True, 1), (False, UNLABELLED)}
