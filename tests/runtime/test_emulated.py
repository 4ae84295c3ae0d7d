"""States on a CPU that is not at hand. docs/speed.md has the commands."""

import os
import pickle
import shlex
import subprocess
from pathlib import Path

import pytest

from convlab_topk_dst import Tracker
from convlab_topk_dst.data.dialogues import Exchange
from convlab_topk_dst.runtime import graph_network, kernels
from convlab_topk_dst.runtime.session import Session

PYTHONS = list(filter(None, os.environ.get("CONVLAB_TOPK_DST_EMULATED", "").split(";")))
DIALOGUE = [
    Exchange("", "I need a cheap hotel in the north."),
    Exchange("For how many nights?", "Three nights from Friday, for two people."),
    Exchange("It is booked.", "I also need a train to Ely on Monday."),
]


@pytest.mark.skipif(not PYTHONS, reason="CONVLAB_TOPK_DST_EMULATED names no emulated Python")
@pytest.mark.parametrize("python", PYTHONS or [""])
def test_another_cpu_gives_the_states_of_fp32(python, bundled, monkeypatch):
    monkeypatch.delenv(kernels.SETTING, raising=False)
    kernels._sums_are_exact()  # Stores the probe's graph, which the other Python cannot derive without torch.
    command = [*shlex.split(python), str(Path(__file__).with_name("emulated_cpu.py"))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:

        class Remote(Session):
            def __init__(self, graph, threads):
                super().__init__(graph, threads)
                self.unsent = graph

            def __call__(self, inputs):
                pickle.dump((self.unsent, inputs), child.stdin)
                child.stdin.flush()
                self.unsent = None
                return pickle.load(child.stdout)

        wanted = bundled.predict([DIALOGUE])[0]
        pays, kind = pickle.load(child.stdout)
        monkeypatch.setattr(kernels, "int8_is_faster", lambda: pays)
        monkeypatch.setattr(kernels, "int8_kernels", lambda: kind)
        monkeypatch.setattr(graph_network, "Session", Remote)
        tracker = Tracker(bundled.checkpoint, "cpu")
        print(tracker.engine.path)
        assert tracker.engine.path.startswith("ONNX Runtime")
        found = tracker.decoder.start()
        for count, expected in enumerate(wanted, 1):
            found = tracker.follower.step(DIALOGUE[:count], found, None)
            assert found.keys == expected.keys and any(expected.keys)
            assert found.chances == pytest.approx(expected.chances, abs=0.1)
