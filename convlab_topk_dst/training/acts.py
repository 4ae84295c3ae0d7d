"""The labels and the loss of the head for requests and other acts."""

from __future__ import annotations

from torch import Tensor, nn

from ..evaluation.scoring import is_labelled
from ..ontology.slots import Act, Ontology

UNLABELLED = -1


def act_labels(ontology: Ontology, acts: frozenset[Act] | None) -> list[int]:
    """1, 0 or ``UNLABELLED`` for each of the ontology's acts."""
    return [int(act in acts) if acts is not None and is_labelled(act, acts) else UNLABELLED for act in ontology.acts]


def act_loss(logits: Tensor, labels: Tensor) -> Tensor:
    losses = nn.functional.binary_cross_entropy_with_logits(logits, labels.clamp_min(0), reduction="none")
    return (losses * (labels != UNLABELLED)).sum()
