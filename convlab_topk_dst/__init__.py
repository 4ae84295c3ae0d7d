"""Top-k slot self-attention and disentangled domain-slot attention: dialogue state trackers for ConvLab-3."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import TrackerError
from .support.process import prepare_process
from .version import __version__

if TYPE_CHECKING:
    from .pipeline.components import DisentangledDST, PassThroughNLU, TopKDST
    from .pipeline.rule_policy import UnifiedRulePolicy
    from .tracking.tracker import Tracker

__all__ = [
    "DisentangledDST",
    "PassThroughNLU",
    "TopKDST",
    "Tracker",
    "TrackerError",
    "UnifiedRulePolicy",
    "__version__",
]

prepare_process()

# Imported on first use: torch takes seconds to load, and ConvLab may be missing.
_HOMES = {
    "DisentangledDST": ".pipeline.components",
    "PassThroughNLU": ".pipeline.components",
    "TopKDST": ".pipeline.components",
    "Tracker": ".tracking.tracker",
    "UnifiedRulePolicy": ".pipeline.rule_policy",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
