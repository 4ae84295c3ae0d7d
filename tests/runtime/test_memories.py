import numpy as np
import pytest

from convlab_topk_dst.runtime.memories import EncodedWindow, Memories


def misses(memories, dialogues, turn, megabytes=0):
    """One turn of each dialogue. Gives how many had to be encoded again."""
    missed = 0
    for dialogue in dialogues:
        missed += memories.take((dialogue, turn)) is None
        memories.keep((dialogue, turn + 1), EncodedWindow(tensors={"keys": np.broadcast_to(0.0, (megabytes, 2**18))}))
    return missed


def test_dialogues_that_have_ended_are_not_kept():
    memories = Memories()
    for dialogue in range(20):
        assert [misses(memories, [dialogue], turn) for turn in range(3)] == [1, 0, 0]
    assert [dialogue for dialogue in range(20) if memories.take((dialogue, 3))] == [19]


@pytest.mark.parametrize("count", [2, 3, 500])
def test_dialogues_that_take_turns_soon_all_have_room(count):
    memories = Memories()
    assert [misses(memories, range(count), turn) for turn in range(6)][2:] == [0] * 4


def test_the_room_does_not_grow_past_the_limit_in_bytes():
    memories = Memories()
    for turn in range(6):
        misses(memories, range(20), turn, megabytes=150)
    assert sum(bool(memories.take((dialogue, 6))) for dialogue in range(20)) == 3
