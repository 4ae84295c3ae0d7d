"""Heads for two made-up versions of the toy data: fitted, stored, and then used on every path."""

import copy
import json
import pickle
import shutil

import pytest
import toy

from convlab_topk_dst import TopKDST, Tracker
from convlab_topk_dst.data.corpus import load_corpus
from convlab_topk_dst.decoding.conventions.questions import Question, TrackedExchange
from convlab_topk_dst.errors import TrackerError
from convlab_topk_dst.evaluation.scoring import Evaluation
from convlab_topk_dst.ontology.slots import Ontology, Slot
from recipe.multiwoz.conventions.run import VersionLabels, add_conventions
from recipe.multiwoz.conventions.spellings import usual_spellings

SAID = ["I need the bike at 13:30.", "I like the cafe called Blue Door.", "I want to drink tea.", "Thanks."]
DIALOGUE = [text for user in SAID for text in (user, "Done.")][:-1]


def relabelled(nameless):
    """Times are labelled a turn late, and tea is "The Tea". One version also leaves out names."""
    files = toy.files()
    for dialogue in files["dialogues.json"]:
        time = ""
        for state in (turn["state"] for turn in dialogue["turns"] if "state" in turn):
            state["bike"]["time"], time = time, state["bike"]["time"]
            state["cafe"]["drink"] = state["cafe"]["drink"].replace("tea", "The Tea")
            if nameless:
                state["cafe"]["name"] = ""
    return files


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("versions")
    return {
        version: toy.write_zip(folder / f"{version}.zip", relabelled(version == "2.0")) for version in ("2.1", "2.0")
    }


@pytest.fixture(scope="module")
def model(toy_model, data, tmp_path_factory):
    folder = shutil.copytree(toy_model, tmp_path_factory.mktemp("heads") / "model")
    versions = [VersionLabels.load(version, path, "train", 64) for version, path in data.items()]
    assert list(add_conventions(folder, versions)) == ["2.1", "2.0"]
    return folder


def load(folder, version="2.4"):
    return Tracker.from_pretrained(folder, conventions=version, precision="fp32")


def speak(dst, utterances, first=False):
    return [
        toy.filled(dst.update_turn("" if first and not at else "Done.", text)["belief_state"])
        for at, text in enumerate(utterances)
    ]


def test_each_version_gets_its_own_timing_names_and_spelling(model):
    time, name, tea = {"bike/time": "13:30"}, {"cafe/name": "blue door"}, {"cafe/drink": "the tea"}
    found = {
        version: [
            {k: v.lower() for k, v in toy.filled(state).items()} for state in load(model, version).track(DIALOGUE)
        ]
        for version in ("2.4", "2.1", "2.0")
    }
    assert found["2.4"][::3] == [time, {**time, **name, "cafe/drink": "tea"}]
    assert found["2.1"] == [{}, {**time, **name}, *[{**time, **name, **tea}] * 2]
    assert found["2.0"] == [{}, time, *[{**time, **tea}] * 2]


def test_the_heads_leave_the_default_and_its_results_alone(model, toy_model):
    old, new = load(toy_model), load(model)
    assert new.track_probabilities(DIALOGUE) == old.track_probabilities(DIALOGUE)
    assert new.checkpoint.results == old.checkpoint.results != []
    assert "Other conventions" not in (toy_model / "README.md").read_text()
    assert "64 train dialogues of toy, then of 64 train" in (model / "README.md").read_text()


def test_scores_on_held_out_dialogues_rise_and_are_recorded_apart(model, data, cli, tmp_path):
    folder = shutil.copytree(model, tmp_path / "model")
    command = "evaluate", "--model", folder, "--data", data["2.0"], "--split", "validation", "--json", "--record"
    plain, under = (json.loads(cli(*command, *more).out) for more in ([], ["--conventions", "2.0"]))
    assert plain["joint_goal_accuracy"] < 0.6 and under["joint_goal_accuracy"] > 0.9
    assert [result["data"] for result in load(folder).checkpoint.results] == ["toy", "toy, under 2.0's conventions"]

    assert list(add_conventions(folder, [VersionLabels.load("2.0", data["2.0"], "validation", 12)])) == ["2.0"]
    assert [result["data"] for result in load(folder).checkpoint.results] == ["toy"]


def test_another_decoding_keeps_the_conventions(model, data):
    tracker = load(model, "2.0")
    evaluation = Evaluation(tracker, load_corpus(data["2.0"]).split("validation"))
    assert evaluation.decoded(tracker.checkpoint.decoding).predicted == evaluation.predicted


def test_probabilities_are_the_versions_own(model):
    first = load(model, "2.1").track_probabilities(DIALOGUE)[0]["bike"]["time"]
    assert next(iter(first)) == "" and first[""] > 0.5


@pytest.mark.parametrize("version", ["2.1", "2.0"])
def test_update_agrees_with_track_through_a_cache_and_a_pickle(model, version):
    wanted = Tracker.from_pretrained(model, conventions=version, precision="fp32", spelling="database").track(DIALOGUE)
    dst = TopKDST(model, conventions=version, precision="fp32")
    found = speak(dst, SAID[:1], first=True)
    for text in SAID[1:]:
        cached, dst = json.loads(json.dumps(dst.state)), pickle.loads(pickle.dumps(dst))
        dst.state = cached
        found += speak(dst, [text])
    assert found == list(map(toy.filled, wanted))


def test_an_edited_history_takes_the_versions_state_back_too(model):
    dst = TopKDST(model, conventions="2.0", precision="fp32")
    before = speak(dst, SAID[:3], first=True)[-1]
    dst.state["history"][-1][1] = "I want to drink cocoa."
    assert toy.filled(dst.update()["belief_state"]) == {**before, "cafe/drink": "cocoa"}


def test_a_callers_value_and_a_state_cached_without_the_option_stand(model):
    plain, dst = TopKDST(model, precision="fp32"), TopKDST(model, conventions="2.0", precision="fp32")
    named = speak(plain, SAID[:2], first=True)[-1]
    dst.state = copy.deepcopy(plain.state)
    assert speak(dst, ["Thanks."]) == [named] and "cafe/name" in named

    dst.init_session()
    speak(dst, SAID[:2], first=True)
    dst.state["belief_state"]["cafe"]["name"] = "Mine"
    assert speak(dst, ["Thanks."]) == [{"bike/time": "13:30", "cafe/name": "Mine"}]


def test_a_head_that_empties_every_slot_leaves_a_callers_value(model, monkeypatch):
    dst = TopKDST(model, conventions="2.0", precision="fp32")
    speak(dst, SAID[:2], first=True)
    dst.state["belief_state"]["cafe"]["name"] = "Mine"
    monkeypatch.setattr(TrackedExchange, "ask", lambda scene, at, held: Question({}, {"": {}}))
    assert speak(dst, ["Thanks.", "Thanks."]) == [{"cafe/name": "Mine"}] * 2


def test_added_values_and_saving_keep_the_heads_and_the_ontologys_spelling(model, tmp_path):
    tracker = load(model, "2.0")
    tracker.add_values("cafe", "place", ["station"])
    tracker.save_pretrained(tmp_path / "saved")
    assert load(tmp_path / "saved", "2.0").track(DIALOGUE) == load(model, "2.0").track(DIALOGUE)
    assert load(tmp_path / "saved").track(DIALOGUE)[-1]["cafe"]["drink"] == "tea"


def test_conventions_that_a_checkpoint_lacks_are_refused(model, toy_model, cli, toy_data, tmp_path):
    cli("evaluate", "--model", toy_model, "--data", toy_data, "--conventions", "2.1", fails="leave the option out")
    for version, message in (("2.2", "it has 2.4, 2.1, 2.0"), (2.1, "must be text")):
        with pytest.raises(TrackerError, match=message):
            load(model, version)
    folder = shutil.copytree(model, tmp_path / "model")
    load(toy_model).save_pretrained(folder)
    with pytest.raises(TrackerError, match="no conventions '2.1'"):
        load(folder, "2.1")


@pytest.mark.parametrize("file", ["conventions.json", "conventions.safetensors"])
@pytest.mark.parametrize("content", [None, b"", b"{}"])
def test_a_missing_or_damaged_part_is_named(model, tmp_path, file, content):
    path = shutil.copytree(model, tmp_path / "model") / file
    path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(TrackerError, match=file):
        load(path.parent, "2.1")


def test_only_the_heads_that_are_missing_or_out_of_date_are_fitted(model, toy_model, data, tmp_path):
    folder = shutil.copytree(model, tmp_path / "model")
    first, second = (VersionLabels.load(version, path, "train", 64) for version, path in data.items())
    assert list(add_conventions(folder, [first, second])) == []
    assert list(add_conventions(folder, [first, VersionLabels.load("2.0", data["2.0"], "validation", 12)])) == ["2.0"]
    heads = load(folder).checkpoint.conventions
    assert [labels["split"] for labels in heads["2.0"].learned_from] == ["train", "validation"]
    assert (folder / "model.safetensors").read_bytes() == (toy_model / "model.safetensors").read_bytes()


def test_spellings_follow_the_labels_but_not_a_clean_up_of_the_databases():
    ontology = Ontology([Slot("cafe", "name")], normaliser=2)
    slot, key = ontology.slots[0], ontology.key
    for ours, listed in (("mill", "the mill"), ("kettle", "the kettle"), ("pier 2", "pier two"), ("oven", "the oven")):
        slot.values[key(ours)], slot.database[key(ours)] = ours, listed
    ontology.venues["cafe/name"] = {name: {} for name in slot.values}
    dialogue = toy.labelled(ontology, *(("", {"cafe/name": venue}) for venue in ("mill", "kettle", "pier 2")))
    dialogue.states[1]["cafe"]["name"] = "The Kettle"
    assert sorted(usual_spellings(ontology, [dialogue])["cafe/name"].values()) == ["pier two", "the kettle", "the oven"]
