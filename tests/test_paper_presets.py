"""Slow: each paper preset, on the real BERT-base, learns a few dialogues by heart."""

import pytest
import toy

from convlab_topk_dst import Tracker
from convlab_topk_dst.training.presets import PRESETS


@pytest.mark.slow
@pytest.mark.parametrize("preset", [name for name in PRESETS if name.endswith("-paper")])
def test_it_learns_a_few_dialogues_by_heart(cli, preset, tmp_path):
    files = toy.files()
    few = [{**dialogue, "turns": dialogue["turns"][:4]} for dialogue in files["dialogues.json"][:3]]
    files["dialogues.json"] = [*few * 10, *({**dialogue, "data_split": "validation"} for dialogue in few)]
    data = toy.write_zip(tmp_path / "data.zip", files)
    epochs = 36 if preset == "ddsa-topk-paper" else 18  # Six layers on top of DDSA are slow to start.
    settings = ["--epochs", epochs, "--set", "batch_size=6", "patience=36"]
    cli("train", "--preset", preset, "--data", data, "--output", tmp_path / "model", *settings)
    wanted = [[turn["state"] for turn in dialogue["turns"][::2]] for dialogue in few]
    assert Tracker.from_pretrained(tmp_path / "model").track_batch(few) == wanted
