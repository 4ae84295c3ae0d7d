"""The stages of training that lead from the checkpoints of format 1 to the bundled ones, and on to distilled ones."""

from __future__ import annotations

from typing import Any, NamedTuple

PRESETS = ("topk", "ddsa")
"""They are trained together, on one encoder."""


class TrainingStage(NamedTuple):
    settings: dict[str, Any]
    teacher: bool
    """Whether the ``topk`` that the recipe starts from overrules the labels that it finds most unlikely."""
    presets: tuple[str, ...] = PRESETS


_SHARED = {
    "batch_tokens": 1000,
    "word_dropout": 0.01,
    "mention_dropout": 0.15,
    "value_swaps": 0.15,
    "emphasis": 0.0,
    "averaging": 0.0,
    "save_steps": 100,
}
_LATER = {"warmup": 0.02, "act_weight": 3.0, "everyday": 6.0, "renaming": 0.6, "storage": "compact"}
_FRESH_LANGUAGE = {
    "everyday": 16.0,
    "everyday_drawn": 0.25,
    "speech": 0.2,
    "warmup": 0.03,
    "validation_epochs": 100,
    "save_steps": 200,
}


def _stage(number: int, *, rates: tuple[float, float], **settings: Any) -> TrainingStage:
    """``rates`` are the encoder's learning rate and that of the rest."""
    of_stage = {"seed": number, "encoder_learning_rate": rates[0], "learning_rate": rates[1], **settings}
    return TrainingStage({**_SHARED, **of_stage}, teacher=number > 1)


STAGES = (
    _stage(1, epochs=0.3, rates=(1.5e-4, 4e-4), everyday=5.0, renaming=0.7, exact_labels="none", hints=False),
    _stage(2, epochs=0.55, rates=(2e-4, 7e-4), **_LATER, hints=False),
    _stage(3, epochs=0.65, rates=(2e-4, 7e-4), **_LATER),
    _stage(4, epochs=2.0, rates=(1.5e-4, 4e-4), **{**_LATER, "everyday": 4.0, "renaming": 0.45}, batch_tokens=1600),
    _stage(5, epochs=1.5, rates=(1.5e-4, 4e-4), **{**_LATER, **_FRESH_LANGUAGE}, batch_tokens=1600),
)

DEEP_TEACHER = TrainingStage(
    {
        **_SHARED,
        "deepen": "sentence-transformers/all-MiniLM-L12-v2",
        "epochs": 2.0,
        "batch_tokens": 1600,
        "encoder_learning_rate": 1.5e-4,
        "learning_rate": 3e-4,
        "warmup": 0.03,
        "everyday": 0.0,  # Composed dialogues have exact labels, so nothing is distilled on them.
        "renaming": 0.25,
        "word_dropout": 0.02,
        "ending_dropout": 0.5,
        "act_weight": 1.0,
        "validation_epochs": 9,
    },
    teacher=False,
    presets=PRESETS[:1],
)
DISTILLING = _stage(
    6,
    epochs=1.0,
    rates=(1e-4, 3e-4),
    **{**_LATER, **_FRESH_LANGUAGE},
    batch_tokens=1600,
    distilling=0.8,
    trusted_slots="*/book *,taxi/*,train/*",
)
"""Both start from the last of ``STAGES``, and the second learns from the first."""
