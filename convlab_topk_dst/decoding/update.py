"""The belief update. Tracking calls it with NumPy's arrays, and training's loss with torch's tensors.

A belief here is [..., slots, values]: for each slot, the probability of each value.
"""

from __future__ import annotations

from typing import Any


def is_filled(empty: Any) -> Any:
    """Whether a slot counts as having a value, given its probability of having none."""
    return empty < 0.5


def arriving(belief: Any, copy: Any, take: Any, fits: Any) -> Any:
    """How likely an exchange is to give each slot each value.

    It takes the value outright (``take``), or copies it (``copy``, [..., slots, sources]) from a slot that has it.
    ``fits`` is 0 for no value and for values that the slot cannot hold: copying those changes nothing.
    """
    return take + (copy @ belief) * fits


def blend(belief: Any, arrived: Any) -> Any:
    """With the probability that nothing arrived, a slot stays as it was."""
    return arrived + (1 - arrived.sum(-1)[..., None]).clip(0, 1) * belief
