"""What the network makes of an exchange."""

from __future__ import annotations

from typing import Dict, NamedTuple, Union

KEEP = -1
Events = Dict[int, Dict[Union[int, str], float]]
"""By slot, the odds of what one exchange does to it: ``KEEP``, copy the slot at a position, or
take the value with a key. A slot that is left out keeps its value."""


class Reading(NamedTuple):
    """What the network makes of one exchange."""

    events: Events
    acts: list[float]
    said: frozenset[str] = frozenset()
    """The keys of the values that the user mentions."""
    heard: frozenset[str] = frozenset()
    """Those that either speaker does."""
