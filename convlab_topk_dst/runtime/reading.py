"""What the network makes of an exchange."""

from __future__ import annotations

from typing import Dict, NamedTuple

from ..modeling.network import Event

Events = Dict[int, Dict[Event, float]]
"""By slot, the odds of what one exchange does to it. A slot that is left out keeps its value."""


class Reading(NamedTuple):
    """What the network makes of one exchange."""

    events: Events
    acts: list[float]
    said: frozenset[str] = frozenset()
    """The keys of the values that the user mentions."""
    heard: frozenset[str] = frozenset()
    """Those that either speaker does."""
    silent: bool = False
    """The user said no word."""
    sources: dict[int, dict[int, float]] = {}
    """For each slot that may take a shifted value, the logit of each slot that it may come from."""
