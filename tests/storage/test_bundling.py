import runpy
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from convlab_topk_dst import Tracker
from convlab_topk_dst.storage import bundled
from convlab_topk_dst.storage.checkpoint import Checkpoint

ROOT = Path(__file__).parents[2]
FIXTURE = ROOT / "tests/fixtures/format-2/topk"


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    monkeypatch.setattr(bundled, "PRETRAINED", tmp_path / "pretrained")
    return lambda **folders: runpy.run_path(str(ROOT / "recipe/bundle.py"))["bundle"](folders, tmp_path)


def fingerprint(folder):
    return Checkpoint.read(folder, folder).stored().fingerprint


def test_a_bundled_checkpoint_stores_no_encoder_tensor_that_topk_has_even_when_that_is_replaced(bundle, tmp_path):
    other = Tracker.from_pretrained(FIXTURE, precision="fp32")
    with torch.no_grad():
        other.checkpoint.model.encoder.norm.weight += 1
    other.save_pretrained(tmp_path / "other")
    folder = bundled.PRETRAINED / "other"

    bundle(topk=FIXTURE, other=tmp_path / "other")
    stored = load_file(folder / "model.safetensors")
    assert [name for name in stored if name.startswith("encoder.")] == ["encoder.norm.weight"]
    assert fingerprint(folder) == fingerprint(tmp_path / "other") != fingerprint(FIXTURE)

    bundle(topk=ROOT / "tests/fixtures/format-1/topk")
    assert fingerprint(folder) == fingerprint(tmp_path / "other")
    assert (tmp_path / "other.md").read_bytes() == (folder / "README.md").read_bytes()
