"""Checks that the settings of the model and of the trainer share."""

from __future__ import annotations

from typing import Any

from ..errors import TrackerError


def require_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    if value not in choices:
        raise TrackerError(f"{name} is {value!r}; it must be one of {', '.join(map(str, choices))}")


def require_range(settings: Any, low: float, high: float, *names: str) -> None:
    for name in names:
        value = getattr(settings, name)
        if not low <= value <= high:
            raise TrackerError(f"{name} is {value}; it must be from {low:g} to {high:g}")
