"""What version 0.1 cached and pickled in mid-dialogue carries on as it did there."""

import json
import pickle
from pathlib import Path

import pytest
import toy

from convlab_topk_dst import TopKDST

FIXTURES = Path(__file__).parent.parent / "fixtures/format-1"


@pytest.fixture
def cached():
    return json.loads((FIXTURES / "cached.json").read_text())


class WithFiles(pickle.Unpickler):
    """The fixture names each of the checkpoint's files, where the pickle that it was made from has their bytes."""

    def persistent_load(self, name):
        return (FIXTURES / "topk" / name).read_bytes()


def from_the_pickle(_):
    with open(FIXTURES / "TopKDST.pickle", "rb") as file:
        return WithFiles(file).load()


def from_the_cache(state):
    dst = TopKDST(FIXTURES / "topk", precision="fp32", device="cpu")
    dst.from_cache(state)
    return dst


@pytest.mark.parametrize("reopen", [from_the_pickle, from_the_cache])
def test_the_same_states_follow(cached, reopen):
    dst = reopen(cached["state"])
    for turn in cached["then"]:
        state = dst.update_turn(turn.pop("system"), turn.pop("user"))
        assert {key: state[key] for key in turn} == turn


def test_its_written_value_survives_an_edit(cached):
    dst = from_the_cache(cached["state"])
    dst.update()
    dst.state["history"][1][1] = "I want to drink cocoa."
    state = dst.update()["belief_state"]
    assert (state["cafe"]["drink"], state["cafe"]["name"], state["bike"]["basket"]) == ("cocoa", "", "Wicker")


@pytest.mark.parametrize("key", ["kinglynn", "anotherkeyforit"])
def test_the_bundled_tracker_takes_over_from_its_predecessor(cached, key):
    dst, old = TopKDST(precision="fp32"), cached["state of the bundled topk"]
    chances = old["topk_dst"]["belief"]["train/destination"]
    chances[key] = chances.pop("kinglynn")
    dst.from_cache(old)
    assert dst.update()["belief_state"] == old["belief_state"]
    train = dst.update_turn("On which day will you take the train?", "On Monday.")["belief_state"]["train"]
    assert train == {**old["belief_state"]["train"], "day": "monday"}


def test_a_tracker_of_the_newest_format_takes_over(cached, toy_encoder, tmp_path):
    toy.untrained("topk", toy_encoder, toy.corpus()).write(tmp_path / "new")
    dst, old = TopKDST(tmp_path / "new", precision="fp32"), cached["state"]
    assert dst.tracker.ontology.normaliser > 1
    dst.from_cache(old)
    state = dst.update()
    assert all(state[key] == old[key] for key in ("belief_state", "request_state", "user_action"))
    assert len(dst.update_turn("Done.", "Thanks.")["topk_dst"]["exchanges"]) == 4
