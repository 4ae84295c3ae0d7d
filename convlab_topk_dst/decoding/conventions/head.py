"""What a checkpoint stores for one version's conventions."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Dict, Sequence

import numpy as np
import torch

from ...ontology.slots import Ontology

Features = Dict[str, float]


@dataclass(eq=False)
class Head:
    """An option's score is ``output . relu(sum of its features' vectors, each times its strength)``."""

    features: list[str]
    vectors: np.ndarray
    """[features, width]"""
    output: np.ndarray
    """[width]"""
    spellings: dict[str, dict[str, str]] = field(default_factory=dict)
    """By slot and key, where the version's usual spelling is not the ontology's."""
    learned_from: list[dict[str, Any]] = field(default_factory=list)
    """The ``data``, ``split``, number of ``dialogues`` and ``digest`` of each set of labels."""

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.features)}

    def embed(self, features: Features) -> np.ndarray:
        """Features that were rare in training count for nothing."""
        known = [name for name in features if name in self.index]
        strengths = np.array([features[name] for name in known], np.float32)
        return strengths @ self.vectors[[self.index[name] for name in known]]

    def chances(self, context: np.ndarray, options: Sequence[Features]) -> list[float]:
        """``context`` embeds the features that the options share."""
        hidden = context + np.stack([self.embed(option) for option in options])
        return torch.from_numpy(np.maximum(hidden, 0) @ self.output).softmax(0).tolist()

    def respelled(self, ontology: Ontology) -> Ontology:
        slots = [replace(s, values={**s.values, **self.spellings.get(s.label, {})}) for s in ontology.slots]
        return replace(ontology, slots=slots)
