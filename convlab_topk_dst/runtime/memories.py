"""The encoded exchanges of the dialogues that are going on."""

from __future__ import annotations

import math
from collections import deque
from typing import Any, Hashable, NamedTuple, Sequence

from .turns import Turn

_FIRST_ROOM, _MOST_BYTES, _MOST_DROPPED = 1, 400 << 20, 1024


class EncodedWindow(NamedTuple):
    """The exchanges within the window, and their keys and values."""

    turns: Sequence[Turn] = ()
    tensors: dict[str, Any] | None = None
    next_turn: int = 0
    tokens: int = 0

    def bytes(self) -> int:
        """In fp32."""
        return 4 * sum(math.prod(tensor.shape) for tensor in (self.tensors or {}).values())


class Memories:
    """A dialogue's memory takes megabytes, and nobody says when the dialogue has ended.

    So there is room for one at first, and for one more whenever a dialogue that was dropped turns out to go on.
    """

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[EncodedWindow, int]] = {}
        """With their bytes, the oldest first."""
        self._dropped: deque[int] = deque(maxlen=_MOST_DROPPED)
        self._room = _FIRST_ROOM

    def take(self, key: Hashable) -> EncodedWindow | None:
        memory, _ = self._kept.pop(key, (None, 0))
        if memory is None and hash(key) in self._dropped:
            self._room += 1
        return memory

    def keep(self, key: Hashable, memory: EncodedWindow) -> None:
        self._kept.pop(key, None)
        self._kept[key], total = (memory, memory.bytes()), 0
        for count, (old, (_, size)) in enumerate(reversed(self._kept.copy().items())):
            if count >= self._room or total > _MOST_BYTES:
                self._kept.pop(old, None)
                self._dropped.append(hash(old))
            total += size

    def clear(self) -> None:
        self._kept.clear()
