"""What earlier releases cached and pickled in mid-dialogue carries on as it did there."""

import json
import pickle
from pathlib import Path

import pytest
import toy

from convlab_topk_dst import TopKDST

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(params=["format-1", "format-2"])
def release(request):
    return FIXTURES / request.param


@pytest.fixture
def cached(release):
    return json.loads((release / "cached.json").read_text())


def from_the_pickle(release, _):
    """The fixture names each of the checkpoint's files, where the pickle that it was made from has their bytes."""

    class WithFiles(pickle.Unpickler):
        def persistent_load(self, name):
            return (release / "topk" / name).read_bytes()

    with open(release / "TopKDST.pickle", "rb") as file:
        return WithFiles(file).load()


def from_the_cache(release, state):
    dst = TopKDST(release / "topk", precision="fp32", device="cpu")
    dst.from_cache(state)
    return dst


def assert_goes_on(dst, turns):
    for turn in turns:
        state = dst.update_turn(turn.pop("system"), turn.pop("user"))
        assert {key: state[key] for key in turn} == turn


@pytest.mark.parametrize("reopen", [from_the_pickle, from_the_cache])
def test_the_same_states_follow(release, cached, reopen):
    assert_goes_on(reopen(release, cached["state"]), cached["then"])


def test_a_caller_may_drop_the_oldest_entries_across_the_upgrade(release, cached):
    for saved in cached, cached.get("shortened"):
        if saved:
            del saved["state"]["history"][:-2]
            assert_goes_on(from_the_cache(release, saved["state"]), saved["then"])


def test_its_written_value_survives_an_edit(release, cached):
    dst = from_the_cache(release, cached["state"])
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
