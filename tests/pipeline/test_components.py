"""The components under each of ConvLab's callers."""

import copy
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from convlab.dialog_agent import PipelineAgent
from convlab.dialog_agent.env import Environment
from convlab.dst import DST
from convlab.nlu import NLU
from convlab.policy import Policy

from convlab_topk_dst import DisentangledDST, TopKDST, Tracker, TrackerError

USER = [
    "I'm looking for a cheap guest house in the north.",
    "Yes please, for 2 people and 3 nights from Tuesday.",
    "I also need a train to Ely on the same day.",
    "What is the phone number of the guest house?",
]
SYSTEM = ["Worth House fits. Shall I book it?", "That is booked.", "When would you like to leave?", "It is 555."]
TEXT = [text for pair in zip(USER, SYSTEM) for text in pair]


class Script(Policy):
    def __init__(self, lines):
        self.lines = lines

    def init_session(self, **_):
        self.left = list(self.lines)

    def predict(self, state):
        return self.left.pop(0)


@pytest.fixture(scope="module", params=[TopKDST, DisentangledDST])
def component(request):
    return request.param(precision="fp32", return_confidence_scores=True)


@pytest.fixture
def dst(component):
    component.init_session()
    return component


@pytest.fixture
def wanted(dst):
    states = [copy.deepcopy(dst.update_turn(*exchange)["belief_state"]) for exchange in zip([None, *SYSTEM], USER)]
    assert states[-1]["hotel"]["book stay"] == "3" and states[-1]["train"]["destination"] == "ely"
    dst.init_session()
    return states


def in_an_agent(dst):
    agent = PipelineAgent(None, dst, Script(SYSTEM), None, name="sys")
    for text in USER:
        agent.response(text)
        yield dst.state


def in_an_agent_that_is_given_messages(dst):
    agent = PipelineAgent(None, dst, Script(SYSTEM), None, name="sys")
    for text in USER:
        agent.response({"role": "user", "content": text})
        yield dst.state


def in_the_rl_environment(dst):
    environment = Environment(None, PipelineAgent(None, None, Script(USER), None, name="user"), None, dst)
    yield environment.reset()
    for text in SYSTEM[:-1]:
        yield environment.step(text)[0]


def on_the_deploy_server(dst):
    for system, user in zip([None, *SYSTEM], USER):
        dst.from_cache(json.loads(json.dumps(dst.to_cache())))
        dst.state["system_action"] = None
        dst.state["history"] += [["sys", system], ["usr", user]]
        yield dst.update(user)


def behind_an_nlu(dst):
    class Deaf(NLU):
        def predict(self, utterance, context=()):
            return [["inform", "police", "", ""]]

    agent = PipelineAgent(Deaf(), dst, Script(SYSTEM), None, name="sys")
    for text in USER:
        agent.response(text)
        assert dst.state["user_action"] == [["inform", "police", "", ""]]
        yield dst.state


def as_plain_strings(dst):
    for end in range(1, len(TEXT), 2):
        dst.state["history"] = TEXT[:end]
        yield dst.update()


def each_from_a_new_session(dst):
    for end in range(1, len(TEXT), 2):
        dst.init_session()
        dst.state["history"] = TEXT[:end]
        yield dst.update()


def written_down_afterwards(dst):
    for user, system in zip(USER, SYSTEM):
        yield dst.update(user)
        dst.state["history"] += [["user", user], ["sys", system]]


def with_only_the_system_written_down(dst):
    for user, system in zip(USER, SYSTEM):
        yield dst.update(user)
        dst.state["history"].append(["sys", system])


def as_messages(dst):
    dst.update({"role": "system", "content": "You are the concierge at the Acorn Guest House."})
    for user, system in zip(USER, SYSTEM):
        yield dst.update({"role": "user", "content": [{"type": "text", "text": user}]})
        dst.update({"role": "assistant", "content": system})


def interleaved_with_another_dialogue(dst):
    ours, other = dst.to_cache(), dst.to_cache()
    for system, user in zip([None, *SYSTEM], USER):
        dst.state = other
        dst.update_turn("Anything else?", "An expensive Thai restaurant in the west.")
        dst.state = ours
        yield dst.update_turn(system, user)


@pytest.mark.parametrize(
    "caller",
    [
        in_an_agent,
        in_an_agent_that_is_given_messages,
        in_the_rl_environment,
        on_the_deploy_server,
        behind_an_nlu,
        as_plain_strings,
        each_from_a_new_session,
        written_down_afterwards,
        with_only_the_system_written_down,
        as_messages,
        interleaved_with_another_dialogue,
    ],
)
def test_every_caller_gets_the_same_states(dst, wanted, caller):
    seen = [copy.deepcopy(state) for state in caller(dst)]
    assert [state["belief_state"] for state in seen] == wanted
    assert seen[-1]["topk_dst"]["exchanges"] == [list(pair) for pair in zip(["", *SYSTEM], USER)]


def test_at_a_prompt_the_argument_is_enough(dst):
    dst.update("I need a train to Ely.")
    train = dst.update("Leaving on Sunday.")["belief_state"]["train"]
    assert (train["destination"], train["day"]) == ("ely", "sunday")


def test_a_pickle_carries_on_the_dialogue(dst, wanted):
    dst.update_turn(None, USER[0])
    assert pickle.loads(pickle.dumps(dst)).update_turn(SYSTEM[0], USER[1])["belief_state"] == wanted[1]


def test_a_second_update_for_the_same_turn_changes_nothing(dst):
    first = copy.deepcopy(dst.update_turn(None, USER[0]))
    again = dst.update(USER[0])
    assert (again["belief_state"], again["user_action"]) == (first["belief_state"], first["user_action"])


def test_a_replaced_history_is_tracked_afresh(dst):
    dst.update_turn(None, USER[0])
    dst.state["history"] = [["sys", None], ["user", "I need a train to Ely."]]
    state = dst.update()["belief_state"]
    assert state["train"]["destination"] == "ely" and not any(state["hotel"].values())


def test_values_that_a_caller_writes_are_kept(dst):
    dst.update_turn(None, "I need a train to Ely.")
    dst.state["belief_state"]["train"]["destination"] = ""
    dst.state["belief_state"]["hospital"]["department"] = "Eye Clinic"
    for _ in range(2):
        state = dst.update_turn("Anything else?", "No, thank you.")["belief_state"]
        assert (state["train"]["destination"], state["hospital"]["department"]) == ("", "Eye Clinic")


def test_a_system_without_an_nlg_is_understood(dst):
    dst.update_turn(None, "I want a place to eat.")
    state = dst.update_turn([["request", "restaurant", "food", ""]], "It doesn't matter.")
    assert state["belief_state"]["restaurant"]["food"] == "dontcare"


def test_a_user_without_an_nlg_is_understood(dst):
    acts = [["inform", "hotel", "type", "guest house"]]
    dst.state["history"].append(["user", acts])
    assert dst.update(acts)["belief_state"]["hotel"]["type"] == "guesthouse" and dst.state["user_action"] == acts


def test_acts_come_from_the_text(dst):
    def acts(text):
        return dst.update_turn("Yes?", text)["user_action"]

    assert acts("Can you help me find a train?") == [["inform", "train", "", ""]]
    assert acts("I am going to Ely.") == [["inform", "train", "destination", "ely"]]
    assert acts("How much is the ticket?") == [["request", "train", "price", ""]]
    assert dst.state["request_state"] == {"train": {"price": 0}}
    assert ["thank", "general", "", ""] in acts("Thank you so much for your help.")
    assert ["bye", "general", "", ""] in acts("That is all. Goodbye.")


def test_the_uncertainty_fields_are_whole_from_the_start(dst):
    for state in (dst.to_cache(), dst.update("I need a train to Ely. How long does it take?")):
        for domain, slots in state["belief_state"].items():
            assert state["active_domains"][domain] == any(slots.values())
            for slot, value in slots.items():
                chances = state["belief_state_probs"][domain][slot]
                assert (chances["inform"] > 0.5) == bool(value) and 0 <= chances["request"] <= 1
                assert 0 <= state["entropy"][domain][slot] <= 1 and dst.confidence_thresholds[domain][slot] > 0
    assert state["belief_state_probs"]["train"]["duration"]["request"] > 0.5


@pytest.mark.parametrize(
    "text",
    ["", None, "   ", "🙂🙂🙂", "\ud83d\x00", "x" * 10**4],
    ids=lambda text: ascii(text)[:16],
)
def test_strange_input_neither_crashes_an_agent_nor_wipes_its_state(dst, text):
    agent = PipelineAgent(None, dst, Script(SYSTEM[1:]), None, name="sys")
    agent.response(USER[0])
    before, saved = copy.deepcopy(dst.state["belief_state"]), dst.info_dict
    agent.response(text)
    assert dst.state["belief_state"] == before and isinstance(dst.state["user_action"], list)
    assert dst.info_dict is not saved


@pytest.mark.parametrize(
    "call",
    [
        lambda agent: agent.dst.update_turn("How many?", 3),
        lambda agent: agent.dst.update(3),
        lambda agent: agent.dst.update(["I need", "a train"]),
        lambda agent: agent.dst.update({"said": "Three."}),
        lambda agent: agent.response("lorem ipsum " * 10_000),
    ],
)
def test_a_refused_turn_leaves_the_state_as_it_was(dst, wanted, call):
    agent = PipelineAgent(None, dst, Script(SYSTEM), None, name="sys")
    agent.response(USER[0])
    before = dst.to_cache()
    with pytest.raises(TrackerError):
        call(agent)
    assert {**dst.state, "user_action": before["user_action"]} == before  # The agent writes that before it calls.
    agent.response(USER[1])
    assert dst.state["belief_state"] == wanted[1]


@pytest.mark.parametrize(
    ("slot", "value", "kept"),
    [
        ("parking", True, "yes"),
        ("parking", np.False_, "no"),
        ("stars", 4.0, "4"),
        ("stars", np.float32(4), "4"),
        ("book people", 12, "12"),
    ],
)
def test_a_written_number_or_flag_becomes_the_slots_value(dst, slot, value, kept):
    dst.state["belief_state"]["hotel"][slot] = value
    assert dst.update()["belief_state"]["hotel"][slot] == kept
    dst.init_session()
    assert dst.update([["inform", "hotel", slot, value]])["belief_state"]["hotel"][slot] == kept


@pytest.mark.parametrize("value", [float("nan"), float("inf"), np.float32("nan"), ["4", "5"]])
def test_what_is_no_value_is_refused(dst, value):
    dst.state["belief_state"]["hotel"]["stars"] = value
    with pytest.raises(TrackerError, match="hotel/stars was given"):
        dst.update_turn(None, USER[0])
    assert dst.state["history"] == []


def test_a_state_with_other_slots_is_refused_and_not_emptied(dst):
    cached = json.loads((Path(__file__).parents[1] / "fixtures/format-2/cached.json").read_text())["state"]
    dst.from_cache(cached)
    with pytest.raises(TrackerError, match="values for cafe/name, .* no such slots"):
        dst.update_turn("Done.", "Thanks.")
    assert dst.state == cached


def test_under_a_data_sets_conventions_it_spells_as_tracker_does_and_otherwise_as_the_database():
    dialogue = ["Tell me about Kings College, please."]
    [wanted] = Tracker.from_pretrained("topk", conventions="2.1", precision="fp32").track(dialogue)
    assert TopKDST(conventions="2.1", precision="fp32").update(*dialogue)["belief_state"] == wanted
    assert TopKDST().update(*dialogue)["belief_state"]["attraction"]["name"] == "king's college"
    assert wanted["attraction"]["name"] == "kings college"


def test_each_component_is_a_dst_that_refuses_the_others_weights():
    assert issubclass(TopKDST, DST) and issubclass(DisentangledDST, DST)
    with pytest.raises(TrackerError, match="DDSA; load it with DisentangledDST"):
        TopKDST("ddsa")
    with pytest.raises(TrackerError, match="load it with TopKDST"):
        DisentangledDST("topk")


def test_another_data_set_brings_its_own_ontology(toy_model):
    state = TopKDST(toy_model).update("I like the cafe called copper kettle.")["belief_state"]
    assert list(state) == ["cafe", "bike"] and state["cafe"]["name"] == "The Copper Kettle"


def test_without_convlab_chat_tracks_and_demo_says_how_to_install_it():
    script = "import sys; sys.modules['convlab'] = None; from convlab_topk_dst.cli import main; "
    script += "main(['chat']); main(['demo'])"
    done = subprocess.run([sys.executable, "-c", script], input="A train to Ely.\n", capture_output=True, text=True)
    assert "destination = ely" in done.stdout
    assert "error: this needs ConvLab" in done.stderr and "--no-deps convlab" in done.stderr
    assert "Traceback" not in done.stderr


_FORKING = """
import gc, os, signal, torch
from convlab_topk_dst import Tracker

torch.set_num_threads(2)
tracker, dialogue = Tracker.from_pretrained("topk", device="cpu"), ["I need a train to Ely."]
wanted = tracker.track(dialogue)
if not os.fork():
    signal.alarm(60)
    same = tracker.track(dialogue) == wanted
    del tracker
    gc.collect()
    os._exit(not same)
assert os.wait()[1] == 0
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its workers")
def test_a_forked_worker_uses_and_frees_the_tracker():
    subprocess.run([sys.executable, "-c", _FORKING], check=True)


def test_the_demo_follows_its_dialogue(cli):
    last = cli("demo").out.split("user:")[-1]
    assert "destination = golden wok" in last and "leave at = 18:52" in last and "book stay = 3" in last


def test_a_component_takes_a_tracker_as_it_is():
    tracker = Tracker.from_pretrained("topk")
    tracker.add_values("train", "destination", ["Quillon"])
    assert TopKDST(tracker).update("A train to Quillon, please.")["belief_state"]["train"]["destination"] == "Quillon"
    with pytest.raises(TrackerError, match="leave them out"):
        TopKDST(tracker, precision="fp32")
    with pytest.raises(TrackerError, match="the tracker is a checkpoint of slot attention"):
        DisentangledDST(tracker)
