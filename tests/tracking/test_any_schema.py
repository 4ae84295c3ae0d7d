"""The bundled general checkpoint, on schemas that it has never seen."""

import io
import json
import pickle
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest
import toy

from convlab_topk_dst import Tracker, TrackerError
from convlab_topk_dst.data.dialogues import Exchange
from convlab_topk_dst.data.schemas import read_schema
from convlab_topk_dst.modeling.layers.attention import Cache
from convlab_topk_dst.runtime.export.kinds import FLOAT
from convlab_topk_dst.runtime.general_engine import GeneralGraph

BIKES = Path(__file__).parents[2] / "examples" / "bike_repair.json"
MONDAY = "2027-03-01"
WEATHER = {
    "name": "get_weather",
    "description": "Get a weather forecast",
    "parameters": {"type": "object", "properties": {"city": {"type": "string", "description": "The city"}}},
}


@pytest.fixture(scope="module")
def bikes():
    """In fp32, in which no CPU's rounding decides a close call."""
    return Tracker.from_schema(BIKES, today=MONDAY, precision="fp32")


def last(tracker, turns, **options):
    return {label.split("/")[1]: value for label, value in toy.filled(tracker.track(turns, **options)[-1]).items()}


def test_the_readmes_example(bikes):
    state = last(bikes, ["Could you look at my brakes on Thursday, about half three?"])
    assert state == {"jobs": "brakes", "drop_off_date": "2027-03-04", "drop_off_time": "15:30"}


@pytest.mark.parametrize(
    ("turns", "state"),
    [
        (["Hello.", "What is your name?", "Fergus McAllister"], {"name": "Fergus McAllister"}),
        (["The gears and the brakes need doing."], {"jobs": "brakes, gears"}),
        (["Hi", "What is your budget?", "£1,200 at most"], {"budget": "1200"}),
        (["Hi", "Do you need it back the same day?", "No."], {"collect_today": "no"}),
        (["I'll bring it at 9am.", "Fine.", "Make it an hour later."], {"drop_off_time": "10:00"}),
        (["I'll bring it on 9 March.", "Fine.", "Actually, two days later."], {"drop_off_date": "2027-03-11"}),
        (
            ["I'll drop it off on Friday.", "Fine.", "Actually, I'll drop it off on Tuesday instead."],
            {"drop_off_date": "2027-03-02"},
        ),
        (["Thanks, goodbye."], {}),
    ],
)
def test_each_type_and_kind_of_change(bikes, turns, state):
    assert last(bikes, turns) == state


def test_today_comes_from_the_dialogue_the_call_the_tracker_or_the_clock(bikes):
    turns = ["I'll bring it in tomorrow."]
    assert last(bikes, turns)["drop_off_date"] == "2027-03-02"
    assert last(bikes, turns, today=date(2028, 2, 28))["drop_off_date"] == "2028-02-29"
    dated = [{"turns": turns, "today": "2030-12-31"}, turns]
    found = [states[-1]["bike_repair"]["drop_off_date"] for states in bikes.track_batch(dated, today="2027-06-01")]
    assert found == ["2031-01-01", "2027-06-02"]
    days = {date.today()}
    tomorrow = date.fromisoformat(last(Tracker.from_schema(BIKES), turns)["drop_off_date"])
    assert tomorrow - timedelta(days=1) in days | {date.today()}
    with pytest.raises(TrackerError, match="today is 'soon'"):
        bikes.track(turns, today="soon")


def test_several_domains_and_some_of_them():
    tracker = Tracker.from_schema([json.loads(BIKES.read_text()), WEATHER], today=MONDAY)
    turns = ["What's the weather like in São Paulo?", "Sunny.", "Good. My brakes need fixing."]
    assert last(tracker, turns) == {"city": "São Paulo", "jobs": "brakes"}
    assert last(tracker, turns, domains=["bike_repair"]).get("city") is None
    assert last(tracker, turns[:1], domains=["get_weather"]) == {"city": "São Paulo"}


def test_one_graph_gives_torchs_scores_for_every_schema(bikes):
    checkpoint = bikes.checkpoint
    graph = GeneralGraph(checkpoint.model.eval().requires_grad_(False), checkpoint.featurizer, FLOAT, 1)
    exchanges = [Exchange("", "Brakes, in Leeds, on 3 May"), Exchange("When?", "At 7 or so"), Exchange("OK", "")]
    for schema in (BIKES, WEATHER, [json.loads(BIKES.read_text()), WEATHER]):
        other = checkpoint.with_ontology(read_schema(schema))
        model = other.model.eval().requires_grad_(False)
        batch = other.featurizer.batch([list(map(other.featurizer.turn, exchanges))])
        ours, theirs = graph.for_schema(model.vectors(), None)(batch, Cache()), model(batch)
        for found, wanted in ((ours.events, theirs.events), (ours.stops, theirs.stops)):
            assert np.allclose(found.clip(-50, 50), wanted.numpy().clip(-50, 50), atol=5e-3)


def test_added_values_give_their_spelling():
    tracker = Tracker.from_schema(WEATHER)
    tracker.add_values("get_weather", "city", ["New York"], aliases={"New York": ["NYC"]})
    assert last(tracker, ["what's the weather in nyc"]) == {"city": "New York"}
    assert last(tracker, ["What's the weather in Yorkton?"]) == {"city": "Yorkton"}


def test_it_saves_and_pickles_with_its_schema(bikes, tmp_path):
    bikes.save_pretrained(tmp_path / "bikes")
    turns = ["A puncture. Can I come on Friday at 9am?"]
    copies = [
        Tracker.from_pretrained(tmp_path / "bikes", today=MONDAY, precision="fp32"),
        pickle.loads(pickle.dumps(bikes)),
    ]
    assert [copy.track(turns) for copy in copies] == [bikes.track(turns)] * 2
    assert "model-written and model-labelled" in (tmp_path / "bikes/README.md").read_text("utf-8")


def test_a_checkpoint_with_fixed_slots_takes_no_schema():
    with pytest.raises(TrackerError, match="needs the model `general`"):
        Tracker.from_schema(BIKES, Path(__file__).parents[1] / "fixtures/format-2/topk")


def test_the_component_follows_a_schema_turn_by_turn(bikes):
    from convlab_topk_dst import TopKDST

    dst = TopKDST(schema=BIKES, precision="fp32")
    dst.update_turn(None, "I'll drop it off tomorrow at 9am. The gears need fixing.", today=MONDAY)
    dst.state = json.loads(json.dumps(dst.state))
    state = dst.update_turn("Fine.", "Make it an hour later.", today=MONDAY)
    assert toy.filled(state["belief_state"]) == {
        "bike_repair/jobs": "gears",
        "bike_repair/drop_off_date": "2027-03-02",
        "bike_repair/drop_off_time": "10:00",
    }
    assert state["user_action"] == [["inform", "bike_repair", "drop_off_time", "10:00"]]


def test_track_and_evaluate_take_a_schema(cli, tmp_path):
    turn = {"speaker": "user", "utterance": "I'll drop it off tomorrow. The brakes need fixing."}
    state = {"bike_repair": {"jobs": "brakes", "drop_off_date": "2027-03-02"}}
    data = tmp_path / "dialogues.json"
    data.write_text(json.dumps([{"data_split": "test", "today": MONDAY, "turns": [{**turn, "state": state}]}]))
    [tracked] = json.loads(cli("track", data, "--schema", BIKES).out)
    assert toy.filled(tracked) == toy.filled(state)
    report = tmp_path / "report.html"
    scores = json.loads(cli("evaluate", "--data", data, "--schema", BIKES, "--json", "--report", report).out)
    assert (scores["slot_f1"], scores["ceiling"]["out_of_reach"]) == (1, 0) and "drop_off_date" in report.read_text()


def test_chat_asks_for_what_is_required_and_missing(cli, monkeypatch):
    monkeypatch.setattr(
        "sys.stdin", io.StringIO("Could you fix the gears? I can come tomorrow at 9am.\nMy name is Ada Quill\n")
    )
    printed = cli("chat", "--schema", BIKES, "--today", MONDAY, "--precision", "fp32").out
    answers = [line for line in printed.splitlines() if line.startswith("system:")]
    assert "What is the name" in answers[0] and "That is all I need" in answers[1]
    assert "drop_off_date = 2027-03-02" in printed and "name = Ada Quill" in printed
