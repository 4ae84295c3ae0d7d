"""ConvLab's DDPT learns from the tracker's states, with the example's config, on the tiny town."""

import json
import runpy
from pathlib import Path
from unittest.mock import MagicMock

import pytest
import torch

CONFIG = Path(__file__).parents[2] / "examples/ddpt_config.json"


@pytest.fixture
def ddpt(tiny_checkout, monkeypatch):
    """Its folder. Random vectors stand for those that RoBERTa would give the town's slots and acts."""
    from convlab.policy.vtrace_DPT.transformer_model import node_embedder

    for name in ("RobertaTokenizer", "RobertaModel"):
        monkeypatch.setattr(node_embedder, name, MagicMock())
    embedder = node_embedder.NodeEmbedderRoberta
    monkeypatch.setattr(embedder, "embed_sentences", lambda _, sentences: torch.randn(len(sentences), 768))
    return tiny_checkout / "convlab/policy/vtrace_DPT"


def test_it_hears_the_users_acts_and_updates_its_weights(ddpt):
    from convlab.policy.vtrace_DPT import VTRACE, train
    from convlab.policy.vtrace_DPT.memory import Memory
    from convlab.task.multiwoz.goal_generator import GoalGenerator
    from convlab.util.custom_util import create_goals, env_config, get_config

    config = get_config(str(CONFIG), [])
    policy, memory = VTRACE(vectorizer=config["vectorizer_sys_activated"]), Memory()
    environment, _ = env_config(config, policy)
    states = [environment.reset(), *(environment.step([["reqmore", "general", "", ""]])[0] for _ in range(3))]
    heard = set()
    for state in states:
        policy.vector.state_vectorize(state)
        heard.update(node["node_type"] for node in policy.vector.kg_info if node["value"])
    assert {"user act", "user goal"} <= heard

    train.emotion_temperature_logs = []  # After 3.0.1, the script makes this global only when it is run.
    train.create_episodes(environment, policy, 2, memory, create_goals(GoalGenerator(), 2))
    before = [weight.clone() for weight in policy.policy.parameters()]
    policy.update(memory)
    after = list(policy.policy.parameters())
    assert not all(map(torch.equal, before, after)) and all(weight.isfinite().all() for weight in after)


@pytest.mark.slow
def test_its_script_simulates_evaluates_and_saves(ddpt, tmp_path, monkeypatch):
    config = json.loads(CONFIG.read_text())
    config["model"].update(total_dialogues=2, eval_frequency=2, num_eval_dialogues=2, process_num=1)
    (ddpt / "configs/tiny.json").write_text(json.dumps(config))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["train.py", "--config_name", "tiny"])
    runpy.run_path(str(ddpt / "train.py"), run_name="__main__")
    assert list(ddpt.glob("finished_experiments/*/save/last*.pol.mdl"))
