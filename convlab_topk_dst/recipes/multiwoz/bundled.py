"""The stages of training that lead from the checkpoints of format 1 to the bundled ones."""

from __future__ import annotations

from typing import Any, NamedTuple

PRESETS = ("topk", "ddsa")
"""They are trained together, on one encoder."""


class Stage(NamedTuple):
    settings: dict[str, Any]
    teacher: bool
    """Whether the ``topk`` that the recipe starts from overrules the labels that it finds most unlikely."""


_SHARED = {
    "batch_tokens": 1000,
    "encoder_learning_rate": 1.5e-4,
    "learning_rate": 4e-4,
    "word_dropout": 0.01,
    "mention_dropout": 0.15,
    "value_swaps": 0.15,
    "averaging": 0.0,
    "save_steps": 100,
}
STAGES = (
    Stage({**_SHARED, "epochs": 0.3, "everyday": 5.0, "renaming": 0.7, "emphasis": 0.0, "seed": 1}, teacher=False),
)
