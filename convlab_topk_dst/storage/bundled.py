"""The checkpoints inside the package. An encoder's tensor that equals ``topk``'s is stored only in ``topk``'s file."""

from __future__ import annotations

from pathlib import Path

PRETRAINED = Path(__file__).parents[1] / "pretrained"
BASE = "topk"
GENERAL = "general"
"""The one that tracks any schema."""
SHARED_TENSORS = "tensors_from_topk"
"""The field of a bundled ``config.json`` that names the tensors which its own file lacks."""
BUNDLED = (BASE, *sorted({config.parent.name for config in PRETRAINED.glob("*/config.json")} - {BASE}))
