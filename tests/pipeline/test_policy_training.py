"""ConvLab's ways to train a policy, with the examples' config, on the tiny town."""

import json
import random
import re
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

EXAMPLES = Path(__file__).parents[2] / "examples"
CONFIG = EXAMPLES / "rl_config.json"


def test_the_rl_environment_steps_with_a_real_vectoriser(tiny_checkout):
    from convlab.util.custom_util import env_config, get_config

    config = get_config(str(CONFIG), [])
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


def test_pretraining_learns_a_policy_that_ppo_opens(tiny_checkout, tmp_path, monkeypatch, capsys):
    from convlab.policy.ppo import PPO
    from convlab.util.custom_util import get_config

    arguments = [CONFIG, tmp_path, "--epochs", 200, "--dialogues", 16]
    monkeypatch.setattr("sys.argv", ["pretrain_policy.py", *map(str, arguments)])
    runpy.run_path(str(EXAMPLES / "pretrain_policy.py"), run_name="__main__")
    losses = [float(loss) for loss in re.findall(r"validation loss (\S+)", capsys.readouterr().out)]
    assert losses[-1] < 0.8 * losses[0]
    policy = PPO(vectorizer=get_config(str(CONFIG), [])["vectorizer_sys_activated"])
    policy.load(str(tmp_path / "supervised"))
    saved = torch.load(tmp_path / "supervised.pol.mdl")
    assert all(torch.equal(saved[name], weight) for name, weight in policy.policy.state_dict().items())


@pytest.mark.slow
def test_ppo_updates_and_evaluates_with_two_workers(tiny_checkout, tmp_path):
    config = json.loads(CONFIG.read_text())
    config["model"].update(batchsz=20, epoch=1, eval_frequency=1, num_eval_dialogues=2, process_num=2)
    folder = tiny_checkout / "convlab/policy/ppo"
    script, path = folder / "train.py", folder / "configs/tiny.json"
    path.write_text(json.dumps(config))
    flags = ["--path", path] if '"--path"' in script.read_text() else ["--config_name", path.stem]  # As in 3.0.1.
    subprocess.run([sys.executable, script, *flags], cwd=tmp_path, check=True, timeout=300)
    assert list(folder.glob("finished_experiments/*/save/last*.pol.mdl"))
