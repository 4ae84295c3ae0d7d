"""ConvLab's simulator and evaluator, on its own data files if they are there, or else on a tiny town's."""

import io
import json
import subprocess
import sys

import pytest


def test_most_simulated_dialogues_succeed(cli, convlab_checkout, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = json.loads(cli("simulate", "--dialogues", 20, "--json").out)
    ours, gold = (row["strict success"] for row in rows if row["goals"] == "trained domains")
    assert ours["value"] >= 0.75 and gold["value"] >= 0.85 and ours["low"] <= ours["value"] <= ours["high"]
    assert not list(tmp_path.iterdir())


def test_decoding_rules_can_be_left_out(cli, convlab_checkout, monkeypatch):
    from convlab_topk_dst.decoding.decoder import Decoder

    used, conclude = set(), Decoder.conclude

    def spy(decoder, *arguments):
        used.update(decoder._decoding.rules)
        return conclude(decoder, *arguments)

    monkeypatch.setattr(Decoder, "conclude", spy)
    rows = json.loads(cli("simulate", "--dialogues", 1, "--json", "--without", "lapse", "floor").out)
    assert rows[0]["tracker"] == "topk without lapse, floor on text" and used and not used & {"lapse", "floor"}
    cli("simulate", "--without", "gravity", fails="gravity")


def test_importing_the_package_changes_nothing_in_convlab(convlab_checkout):
    script = """
import inspect, random, sys
import convlab.dialog_agent, convlab.policy.rule.multiwoz, convlab.nlg.template.multiwoz
def snapshot():
    modules = [random, *(module for name, module in sys.modules.items() if name.startswith("convlab."))]
    owners = [*modules, *(member for module in modules for member in vars(module).values() if inspect.isclass(member))]
    return {(id(owner), name): id(item) for owner in owners for name, item in vars(owner).items() if callable(item)}
before = snapshot()
from convlab_topk_dst import *
UnifiedRulePolicy(character="usr").init_session()
assert before.items() <= snapshot().items()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.fixture
def no_data_files(monkeypatch, tmp_path):
    monkeypatch.setattr("convlab.__file__", str(tmp_path / "convlab/__init__.py"))
    for name in ("simulation", "rule_policy"):
        monkeypatch.delitem(sys.modules, f"convlab_topk_dst.pipeline.{name}", raising=False)


def test_without_the_data_files_simulate_says_how_to_get_them(cli, no_data_files):
    assert "git clone" in cli("simulate", fails="data/multiwoz/db").err


def test_without_the_data_files_chat_still_tracks(cli, no_data_files, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("I need a hotel.\nsystem: Which area?\nThe north.\n"))
    printed = cli("chat")
    assert "area = north" in printed.out and "data/multiwoz/db" in printed.err
