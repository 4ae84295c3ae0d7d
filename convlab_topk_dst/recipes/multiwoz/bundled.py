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
    "word_dropout": 0.01,
    "mention_dropout": 0.15,
    "value_swaps": 0.15,
    "emphasis": 0.0,
    "averaging": 0.0,
    "save_steps": 100,
}
_FIRST = {"encoder_learning_rate": 1.5e-4, "learning_rate": 4e-4, "exact_labels": "none", "seed": 1}
_SECOND = {"encoder_learning_rate": 2e-4, "learning_rate": 7e-4, "warmup": 0.02, "act_weight": 3.0, "seed": 2}
STAGES = (
    Stage({**_SHARED, **_FIRST, "epochs": 0.3, "everyday": 5.0, "renaming": 0.7}, teacher=False),
    Stage({**_SHARED, **_SECOND, "epochs": 0.55, "everyday": 6.0, "renaming": 0.6, "storage": "compact"}, teacher=True),
)
