"""Which path a CPU gets, and that it is right there."""

import multiprocessing
import pickle
import platform

import numpy as np
import pytest
import torch

from convlab_topk_dst import Tracker, TrackerError
from convlab_topk_dst.runtime import kernels
from convlab_topk_dst.runtime.export.kinds import FULL, PAIRED
from convlab_topk_dst.runtime.hardware import pick_kernels, pick_precision
from convlab_topk_dst.runtime.session import Session

pytestmark = pytest.mark.skipif(not kernels.installed(), reason="needs ONNX Runtime")
CPU = torch.device("cpu")
DIALOGUE = ["I need a cheap hotel in the north.", "For how many nights?", "Three nights from Friday, for two people."]


@pytest.fixture(autouse=True)
def unforced(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CONVLAB_TOPK_DST_CACHE", str(tmp_path_factory.getbasetemp() / "graphs"))
    monkeypatch.delenv(kernels.SETTING, raising=False)


def error_in_sums(kind, count):
    """Of a product of the largest inputs with weights of every size, against exact sums of the same int8 values."""
    from convlab_topk_dst.runtime.export.graph import Graph, Value, Varying
    from convlab_topk_dst.runtime.export.products import int8_product, round_weights

    torch.manual_seed(0)
    weight, graph = torch.rand(48, 131) * 2 - 1, Graph(kind)
    rows = Value("rows", (Varying(1, 2), 131), torch.float32)
    graph.input(rows)
    session = Session(graph.serialized({"sums": int8_product(graph, rows, weight)}), 1)
    rounded, scale = round_weights(weight, kind.paired)
    return abs(session({"rows": np.ones((count, 131), "f")})["sums"] - (rounded.sum(1) * scale).numpy()).max()


@pytest.mark.parametrize("count", [1, 7])
def test_no_sum_overflows_on_the_chosen_path_or_the_forced_one(count):
    assert error_in_sums(kernels.int8_kernels(), count) < 1e-4
    assert error_in_sums(PAIRED, count) < 1e-4


def test_full_weights_are_given_up_only_where_they_overflow():
    assert (kernels.int8_kernels() == FULL) == (error_in_sums(FULL, 7) < 1e-4)


def test_paired_weights_fit_16_bits_and_keep_more_than_7():
    from convlab_topk_dst.runtime.export.products import round_weights

    torch.manual_seed(0)
    rounded = round_weights(torch.randn(64, 384), True)[0].long()
    assert 255 * (rounded[:, ::2] + rounded[:, 1::2]).abs().max() < 2**15
    assert rounded.abs().amax(1).float().mean() > 85


def test_the_choice_needs_nothing_of_torch(monkeypatch):
    monkeypatch.delattr(torch.cpu, "get_capabilities", raising=False)
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    assert pick_precision("auto", CPU) == "int8"
    assert pick_precision("auto", CPU, training=True) == "fp32"


def test_without_onnx_runtime_torch_runs(monkeypatch):
    monkeypatch.setattr(kernels, "installed", lambda: False)
    assert Tracker.from_pretrained(device="cpu").engine.path.startswith("torch")
    with pytest.raises(TrackerError, match="onnxruntime"):
        pick_precision("int8", CPU)


def test_a_wrong_setting_is_named(monkeypatch):
    monkeypatch.setenv(kernels.SETTING, "fast")
    with pytest.raises(TrackerError, match="CONVLAB_TOPK_DST_CPU is 'fast'.*no-vnni"):
        pick_precision("auto", CPU)


@pytest.mark.parametrize(("setting", "path"), [("no-vnni", "int8 without VNNI"), ("no-int8", "fp32")])
def test_a_forced_path_gives_the_states_of_fp32(bundled, monkeypatch, setting, path):
    monkeypatch.setenv(kernels.SETTING, setting)
    tracker = Tracker(bundled.checkpoint, "cpu")
    assert tracker.engine.path == f"ONNX Runtime, {path}"
    assert tracker.track(DIALOGUE) == bundled.track(DIALOGUE)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_tracker_survives_pickling_and_a_fork(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    held = [Tracker.from_pretrained(device="cpu", precision="int8")]
    wanted = held[0].track_batch([DIALOGUE] * 40)
    assert pickle.loads(pickle.dumps(held[0])).track(DIALOGUE) == wanted[0]

    def work():
        import gc

        assert held.pop().track_batch([DIALOGUE] * 40) == wanted
        gc.collect()

    worker = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    worker.start()
    worker.join(120)
    worker.kill()
    assert worker.exitcode == 0


def test_an_onnx_runtime_that_does_not_load_is_named_and_torch_runs(monkeypatch):
    def fail(name):
        raise ImportError("DLL load failed")

    monkeypatch.setattr(kernels, "import_module", fail)
    with pytest.warns(UserWarning, match="DLL load failed"):
        assert pick_kernels(pick_precision("auto", CPU), CPU) is None
