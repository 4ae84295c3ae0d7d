"""What needs the data files of ConvLab's git checkout."""

import io
import json
import random
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import convlab
import numpy as np
import pytest

RL_CONFIG = Path(__file__).parent.parent / "examples/rl_config.json"


def test_most_simulated_dialogues_succeed(cli, convlab_checkout, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = json.loads(cli("simulate", "--dialogues", 20, "--json").out)
    ours, gold = (row["strict success"] for row in rows if row["goals"] == "trained domains")
    assert ours["value"] >= 0.75 and gold["value"] >= 0.85 and ours["low"] <= ours["value"] <= ours["high"]
    assert not list(tmp_path.iterdir())


def test_the_rl_environment_steps_with_a_real_vectoriser(convlab_checkout):
    from convlab.util.custom_util import env_config, get_config

    config = get_config(str(RL_CONFIG), [])
    vector = config["vectorizer_sys_activated"]
    environment, _ = env_config(config, SimpleNamespace(vector=vector, init_session=lambda: None))
    random.seed(0)
    np.random.seed(0)
    state, heard = environment.reset(), 0
    for _ in range(4):
        features, _ = vector.state_vectorize(state)
        assert len(features) == vector.state_dim and np.isfinite(features).all()
        heard += features[: vector.da_opp_dim].any()
        state, _, _ = environment.step([["reqmore", "general", "", ""]])
    assert heard >= 3


def test_the_rule_policy_books_in_the_right_domain(convlab_checkout):
    from convlab_topk_dst import TopKDST, UnifiedRulePolicy

    state = TopKDST().update("Book a table at Golden Wok for 2 people on Friday at 19:00.")
    [(intent, domain, slot, reference)] = UnifiedRulePolicy().predict(state)
    assert (intent, domain, slot) == ("book", "restaurant", "ref") and reference.isdecimal()


def test_importing_the_package_changes_nothing_in_convlab(convlab_checkout):
    script = """
import inspect, random, sys
import convlab.dialog_agent, convlab.policy.rule.multiwoz, convlab.nlg.template.multiwoz
def snapshot():
    modules = [random, *(module for name, module in sys.modules.items() if name.startswith("convlab."))]
    owners = [*modules, *(own for module in modules for own in vars(module).values() if inspect.isclass(own))]
    return {(id(owner), name): id(own) for owner in owners for name, own in vars(owner).items() if callable(own)}
before = snapshot()
from convlab_topk_dst import *
UnifiedRulePolicy(character="usr").init_session()
assert before.items() <= snapshot().items()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_chat_answers(cli, convlab_checkout, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("What is the postcode of Golden Wok?\n/new\nHello.\n"))
    first, _, second = cli("chat").out.split("user:")[1:4]
    assert "name = golden wok" in first and "cb43hl" in first and "no slots filled" in second


@pytest.fixture
def no_data_files(monkeypatch, tmp_path):
    monkeypatch.setattr(convlab, "__file__", str(tmp_path / "convlab/__init__.py"))
    for name in ("simulation", "rule_policy"):
        monkeypatch.delitem(sys.modules, f"convlab_topk_dst.pipeline.{name}", raising=False)


def test_without_the_data_files_simulate_says_how_to_get_them(cli, no_data_files):
    assert "git clone" in cli("simulate", fails="data/multiwoz/db").err


def test_without_the_data_files_chat_still_tracks(cli, no_data_files, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("I need a hotel.\nsystem: Which area?\nThe north.\n"))
    printed = cli("chat")
    assert "area = north" in printed.out and "data/multiwoz/db" in printed.err
