import numpy as np
import pytest
from scipy.special import softmax

from convlab_topk_dst.runtime.rivals import with_rivals


def taking(first, second):
    """Two slots' chances of each of two mentions, given their logits. They may also keep, and copy nothing."""
    events = np.array([[0, -99, -99, *first], [0, -99, -99, *second]], np.float32)
    return softmax(with_rivals(events, 3), -1)[:, 3:]


def test_the_less_sure_slot_gives_way():
    surer, other = taking([9, -9], [5, -9])[:, 0]
    assert surer > 0.99 and other < 0.1


def test_slots_that_are_equally_sure_both_take_the_words():
    assert taking([9, -9], [9, -9])[:, 0].min() > 0.7


def test_slots_that_want_different_words_do_not_meet():
    assert taking([3, -20], [-20, 3]).diagonal() == pytest.approx(softmax([0, 3])[1], abs=1e-4)
