"""A GPU gives what the CPU does. The other tests use it too, since it is the default device."""

import pickle

import pytest
import torch
import toy

from convlab_topk_dst import Tracker
from convlab_topk_dst.pipeline.state import new_state, update_state

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")

DIALOGUE = [
    "I need a cheap guesthouse in the north.",
    "How many nights?",
    "Two, from Friday.",
    "Done. Anything else?",
    "A table at the Golden Dragon for 4 at 7pm.",
]


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
@pytest.mark.parametrize("name", ["topk", "ddsa"])
def test_the_states_are_the_cpus_in_a_batch_turn_by_turn_and_after_pickling(name, precision):
    wanted = Tracker.from_pretrained(name, device="cpu", precision="fp32").track(DIALOGUE)
    tracker = Tracker.from_pretrained(name, precision=precision)
    assert tracker.device.type == "cuda" and toy.filled(wanted[-1])["restaurant/name"] == "golden dragon"
    assert tracker.track_batch([DIALOGUE, DIALOGUE[:1]]) == [wanted, wanted[:1]]
    assert pickle.loads(pickle.dumps(tracker)).track(DIALOGUE) == wanted
    state = new_state(tracker)
    for turn, expected in enumerate(wanted):
        state["history"] = DIALOGUE[: 2 * turn + 1]
        update_state(tracker, state, None)
        assert toy.filled(state["belief_state"]) == toy.filled(expected)


def test_what_was_trained_on_the_gpu_tracks_on_the_cpu(toy_model):
    tracker = Tracker.from_pretrained(toy_model, device="cpu")
    assert tracker.checkpoint.training["hardware"] == torch.cuda.get_device_name()
    assert toy.filled(tracker.track(["I want to drink tea."])[0]) == {"cafe/drink": "tea"}
