import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from convlab_topk_dst import Tracker


@pytest.fixture
def tracker():
    return Tracker.from_pretrained(Path(__file__).parents[1] / "fixtures/format-2/topk", precision="fp32")


def test_values_that_threads_add_at_once_all_stay(tracker):
    drinks = ["juice", "cider", "lemonade", "mead"]
    with ThreadPoolExecutor(len(drinks)) as pool:
        list(pool.map(lambda drink: tracker.add_values("cafe", "drink", [drink]), drinks))
    assert set(drinks) <= set(tracker.ontology.slots[0].values)


def test_adding_values_frees_the_old_network_at_once(tracker):
    old = weakref.ref(tracker.engine), weakref.ref(tracker.checkpoint.model)
    gc.disable()
    try:
        tracker.add_values("cafe", "drink", ["juice"])
        assert [reference() for reference in old] == [None, None]
    finally:
        gc.enable()
