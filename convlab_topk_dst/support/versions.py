"""What training needs beyond tracking, which runs on the old libraries that ConvLab's release pins."""

from __future__ import annotations

import re
from importlib.metadata import version

from ..errors import TrackerError

TRAINING_FLOORS = {"torch": "2.4", "transformers": "4.31", "accelerate": "0.34", "datasets": "2.16"}
"""The same as the ``train`` extra's in ``setup.cfg``."""


def require_training_libraries() -> None:
    old = [
        f"{name} {floor} or later (this is {version(name)})"
        for name, floor in TRAINING_FLOORS.items()
        if _series(version(name)) < _series(floor)
    ]
    if old:
        raise TrackerError(
            f"training needs {', '.join(old)}; tracking does not. Install this package with its `train` extra"
        )


def _series(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release)[:2]]
