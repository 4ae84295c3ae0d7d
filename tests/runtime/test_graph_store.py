import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

from convlab_topk_dst import Tracker
from convlab_topk_dst.runtime import graph_network, graph_store, kernels
from convlab_topk_dst.runtime.graph_store import stored


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(graph_store.FOLDER_SETTING, str(tmp_path / "graphs"))
    return tmp_path / "graphs"


def test_a_graph_is_derived_once_for_the_same_sources_and_code(monkeypatch):
    assert stored([np.arange(3), "a"], lambda: b"first") == b"first"
    assert stored([np.arange(3), "a"], pytest.fail) == b"first"
    assert stored([np.arange(1, 4), "a"], lambda: b"other weights") == b"other weights"
    assert stored([np.arange(3), "b"], lambda: b"other settings") == b"other settings"
    monkeypatch.setattr(graph_store, "_code", lambda: b"another release")
    assert stored([np.arange(3), "a"], lambda: b"other code") == b"other code"


@pytest.mark.parametrize("kept", [0, 10, -1])
def test_a_damaged_file_is_replaced(folder, kept):
    stored([], lambda: b"graph")
    [file] = folder.iterdir()
    file.write_bytes(file.read_bytes()[:kept])
    assert stored([], lambda: b"graph") == stored([], pytest.fail) == b"graph"


def test_a_folder_that_cannot_be_made_only_costs_time(folder):
    folder.write_text("a file")
    assert stored([], lambda: b"graph") == b"graph"
    assert folder.read_text() == "a file"


def test_writers_at_once_all_get_the_whole_graph(folder):
    graph = bytes(range(256)) * 4096
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: stored([], lambda: graph), range(32))) == {graph}
    assert len(list(folder.iterdir())) == 1


def test_the_least_recently_used_go_and_other_files_stay(folder, monkeypatch):
    monkeypatch.setattr(graph_store, "_MOST_BYTES", 200)
    for name in "ab":
        stored([name], lambda: b"x" * 100)
    (folder / "mine.graph").write_bytes(b"x" * 1000)
    for file in folder.iterdir():
        os.utime(file, (1, 1))
    stored(["a"], pytest.fail)
    stored(["c"], lambda: b"x" * 100)
    stored(["a"], pytest.fail)
    assert stored(["b"], lambda: b"again") == b"again"
    assert (folder / "mine.graph").exists()


@pytest.mark.skipif(not kernels.installed(), reason="needs ONNX Runtime")
def test_a_tracker_never_gets_the_graph_of_other_weights(monkeypatch):
    def chances(checkpoint):
        return Tracker(checkpoint, "cpu", "int8").track_probabilities(["I want to drink tea."])

    checkpoint = Tracker.from_pretrained(Path(__file__).parents[1] / "fixtures/format-1/topk", device="cpu").checkpoint
    before = chances(checkpoint)
    with monkeypatch.context() as patch:
        patch.setattr(graph_network.GraphNetwork, "derive", pytest.fail)
        assert chances(checkpoint) == before
    with torch.no_grad():
        checkpoint.model.pointer.project.weight.neg_()
    assert chances(checkpoint) != before
