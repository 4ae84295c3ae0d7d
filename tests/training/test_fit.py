"""The general network's targets, `Tracker.fit`, and `train` on the general checkpoint."""

import json
import pickle
from datetime import date

import pytest
import toy
from datasets import Dataset

from convlab_topk_dst import Tracker, TrackerError
from convlab_topk_dst.data.dialogues import Exchange, parse_dialogue
from convlab_topk_dst.data.schemas import read_schema
from convlab_topk_dst.training.labelled import fitted_ontology
from convlab_topk_dst.training.samples import Passage, Sample, passages
from convlab_topk_dst.training.targets import TargetFinder

pytestmark = pytest.mark.trains

SCHEMA = {
    "title": "order",
    "properties": {
        "tier": {"enum": ["T1", "T2"]},
        "day": {"type": "string", "format": "date"},
        "note": {"type": "string"},
        "count": {"type": "integer", "maximum": 9},
    },
}
CODE_WORDS = {"heron": "T1", "walnut": "T2"}
"""No schema could tell these."""
FRAMES = ["Give me the {} one.", "{} please", "I'd like {} today, thanks", "Can I have {}?", "Make it {}."]


def dialogue(text, **state):
    return {"turns": [{"speaker": "user", "utterance": text, "state": {"order": state}}]}


def code_dialogues():
    return [dialogue(frame.format(word), tier=tier) for frame in FRAMES for word, tier in CODE_WORDS.items()]


@pytest.fixture(scope="module")
def tracker():
    return Tracker.from_schema(SCHEMA, today="2027-03-01")


def tiers(tracker):
    return [tracker.track([f"I'll take {word}, then."])[-1]["order"]["tier"] for word in CODE_WORDS]


def test_fit_learns_what_no_schema_tells_and_leaves_the_old_tracker(tracker, tmp_path):
    before = tracker.checkpoint.stored().fingerprint
    better = tracker.fit(Dataset.from_list(code_dialogues()), epochs=25)
    assert tiers(better) == ["T1", "T2"] != tiers(tracker)
    assert tracker.checkpoint.stored().fingerprint == before
    better.save_pretrained(tmp_path / "better")
    for copy in (Tracker.from_pretrained(tmp_path / "better"), pickle.loads(pickle.dumps(better))):
        assert tiers(copy) == ["T1", "T2"]
    assert "Schema-Guided Dialogue" in (tmp_path / "better/README.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("dialogues", "settings", "cause"),
    [
        ([], {}, "no dialogues to learn from"),
        ([{**dialogue("hi", note="hi"), "data_split": "test"}], {}, "no dialogues to learn from"),
        ([["Hello."]], {}, "user turn 1 of dialogue 1 has no state"),
        ([dialogue("hi", colour="red")], {}, "order/colour, which its ontology lacks"),
        ([dialogue("hi")], {}, "fill no slot"),
        ([dialogue("gold", tier="gold")], {}, "'gold' for order/tier, which must be one of T1, T2"),
        ([dialogue("Friday", day="Friday")], {}, "must be a date"),
        ([dialogue("ten", count="10")], {}, "within its bounds"),
        ([dialogue("two", count="2")], {"renaming": 1}, "no setting 'renaming'"),
    ],
)
def test_fit_refuses_before_it_trains(tracker, dialogues, settings, cause):
    with pytest.raises(TrackerError, match=cause):
        tracker.fit(dialogues, **settings)


@pytest.mark.slow
def test_train_starts_from_the_general_checkpoint_and_learns_requests(cli, tmp_path):
    data = toy.write_zip(tmp_path / "data.zip", toy.files(train=24))
    cli("train", "--data", data, "--output", tmp_path / "model", "--epochs", 5)
    [result] = json.loads((tmp_path / "model/record.json").read_text())["results"]
    assert result["scores"]["slot_f1"] > 0.8
    trained = Tracker.from_pretrained(tmp_path / "model")
    assert trained.ontology.typed and ("request", "cafe", "phone") in trained.ontology.acts
    assert trained.track(["I like the cafe called old mill bakery."])[-1]["cafe"]["name"] == "Old Mill Bakery"
    assert not (tmp_path / "model.partial").exists()


def test_a_text_slot_follows_labels_that_are_not_the_words():
    ontology = read_schema({"state": {"order": {"time": "", "food": "", "name": ""}}})
    raw = [
        dialogue(f"{hour} pm, shellfish, for Ada", time=f"{hour + 12}:00", food="seafood", name="Ada")
        for hour in (5, 7)
    ]
    time, food, name = fitted_ontology(ontology, [parse_dialogue(one, "") for one in raw], closed_lists=True).slots
    assert (time.kind, food.open, food.listed, name.listed) == ("time", True, ["seafood"], [])


def test_a_long_dialogue_is_learnt_in_passages_that_know_the_state_before_them():
    turns = [{"speaker": "user", "utterance": "word " * 100, "state": {"order": {"count": str(n)}}} for n in range(9)]
    raw = [entry for turn in turns for entry in (turn, {"speaker": "system", "utterance": "Yes?"})]
    first, second = passages(parse_dialogue(raw, ""))
    assert len(first.exchanges) + len(second.exchanges) == 9
    assert (first.before, second.before) == ({}, first.states[-1])


@pytest.mark.parametrize(("text", "label"), [("for Ada's birthday", "Ada"), ("for ada's pantry", "ada's pantry")])
def test_a_span_is_taught_with_or_without_its_possessive(tracker, text, label):
    turn = tracker.checkpoint.featurizer.turn(Exchange("", text))
    finder = TargetFinder(tracker.ontology, tracker.checkpoint.model.schema, [turn], window=8)
    finder.add(Passage([Exchange("", text)], [{"order/note": label}]))
    assert [turn.value(start, end) for _, _, start, end in finder.targets().spans.tolist()] == [label]


def test_the_right_events_are_those_that_give_the_label(tracker):
    exchanges = [Exchange("", "3 on Friday, for Ada"), Exchange("OK.", "two more, and no note")]
    first = {"order/count": "3", "order/day": "2027-03-05", "order/note": "Ada"}
    sample = Sample(tracker.ontology, [Passage(exchanges, [first, {"order/count": "5", "order/day": "2027-03-05"}])])
    featurizer = tracker.checkpoint.featurizer.on(date(2027, 3, 1))
    turns = list(map(featurizer.turn, exchanges))
    finder = TargetFinder(sample.ontology, tracker.checkpoint.model.schema, turns, window=8)
    finder.add(sample.passages[0])
    targets = finder.targets()
    events = [*tracker.checkpoint.model.events(), *(mention.key for turn in turns for mention in turn.mentions)]

    def right(turn, slot):
        return {events[event] for event in targets.right[turn, slot].nonzero()[:, 0]}

    tier, day, note, count = range(4)
    assert [right(0, slot) for slot in (tier, day, note, count)] == [{-1, tier}, {"2027-03-05"}, set(), {"3"}]
    [(turn, slot, start, end)] = targets.spans.tolist()
    assert (turn, slot, turns[0].typed(start, end)) == (0, note, "Ada")
    assert (right(1, day), right(1, note), right(1, count)) == ({-1, day}, {""}, set())
    assert {(turn, slot, events[event]) for turn, slot, event in targets.shifts.tolist()} == {(1, count, " +2 count")}
