"""The settings that fix a model's shape."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import TrackerError
from ..support.settings import require_choice, require_range

ALL = 0
"""The ``k`` that keeps every slot: ordinary self-attention."""


@dataclass(frozen=True)
class ModelConfig:
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    context: str = "window"
    """``window`` reads each exchange once. ``full`` reads the history and the last state at each turn."""
    window: int = 16
    """How many earlier exchanges an exchange attends to."""
    reader: str = "slot"
    """``slot`` attention, ``disentangled`` attention, or its ablation ``plain``."""
    width: int = 256
    heads: int = 4
    domain_heads: int = 16
    slot_heads: int = 16
    inner_width: int = 384
    layers: int = 2
    k: int = 3
    feed_forward: int = 512
    dropout: float = 0.0
    hints: bool = False
    """With ``context=window``, whether it gets hints and relative mentions."""
    slots_apart: bool = False
    """With ``context=window``, whether a slot is known by how its words differ from those of its domain's others."""

    def __post_init__(self) -> None:
        require_choice("context", self.context, ("window", "full"))
        require_choice("reader", self.reader, ("slot", "disentangled", "plain"))
        require_range(self, 1, 256, "window", "heads", "domain_heads", "slot_heads")
        require_range(self, 1, 16384, "width", "inner_width", "feed_forward")
        require_range(self, 0, 64, "layers")
        require_range(self, 0, 100_000, "k")
        require_range(self, 0, 0.9, "dropout")
        if self.width % self.heads:
            raise TrackerError(f"heads ({self.heads}) must divide width ({self.width})")
        if self.reader == "disentangled" and self.inner_width % self.domain_heads:
            raise TrackerError(f"domain_heads ({self.domain_heads}) must divide inner_width ({self.inner_width})")

    @property
    def architecture(self) -> str:
        """The name of this choice of reader and self-attention."""
        reader = {"slot": "slot attention", "disentangled": "DDSA", "plain": "plain domain and slot attention"}
        mixer = "full slot self-attention" if self.k == ALL else f"top-k slot self-attention (k = {self.k})"
        return f"{reader[self.reader]} + {mixer}" if self.layers else reader[self.reader]


@dataclass(frozen=True)
class EncoderShape:
    """The sizes and special tokens of a BERT encoder."""

    vocabulary: int
    hidden: int
    layers: int
    heads: int
    feed_forward: int
    positions: int
    epsilon: float
    cls: int
    sep: int
    unknown: int
