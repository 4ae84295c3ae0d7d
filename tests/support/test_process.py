import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

FIXTURE = Path(__file__).parents[1] / "fixtures/format-2/topk"
TRACK = """
import sys
from convlab_topk_dst import Tracker
Tracker.from_pretrained(sys.argv[1]).track(["Tea, please."])
"""
FORK = """
import multiprocessing, sys, torch
torch.set_num_threads(2)
torch.ones(1 << 22).exp()
DIALOGUE = ["I want to drink cocoa."]

def load():
    from convlab_topk_dst import Tracker
    return Tracker.from_pretrained(sys.argv[1])

def load_and_track(dialogue):
    tracker = load()
    torch.ones(1 << 22).exp()
    return tracker.track(dialogue)

def track_inherited(dialogue):
    return tracker.track(dialogue)

multiprocessing.set_start_method("fork")
with multiprocessing.Pool(1) as pool:
    found = pool.map(load_and_track, [DIALOGUE])
tracker = load()
states = tracker.track(DIALOGUE)
with multiprocessing.Pool(1) as pool:
    for work in (tracker.track, track_inherited, load_and_track):
        found += pool.map(work, [DIALOGUE])
assert found == [states] * 4 and torch.get_num_threads() == 2
"""


def without(*prefixes):
    return {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}


@pytest.mark.parametrize(("chosen", "expected"), [({}, "1"), ({"ORT_DISABLE_TELEMETRY": "0"}, "0")])
def test_telemetry_is_off_before_onnx_runtime_is_imported_unless_the_user_chose(chosen, expected):
    script = (
        "import os, sys, convlab_topk_dst; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], env={**without("ORT_"), **chosen}, text=True)
    assert printed.split() == [expected, "False"]


def test_tracking_stores_nothing_in_the_home_folder_but_its_graphs(tmp_path):
    environment = {**without("ORT_", "XDG_", "CONVLAB_"), "HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", TRACK, str(FIXTURE)], env=environment, check=True)
    assert {path.suffix for path in tmp_path.rglob("*") if path.is_file()} <= {".graph"}


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_process_loads_and_tracks():
    with subprocess.Popen([sys.executable, "-c", FORK, str(FIXTURE)], start_new_session=True) as process:
        try:
            assert process.wait(90) == 0
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
