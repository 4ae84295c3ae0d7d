"""Repairs to training labels. MultiWOZ's come late, disagree with each other, and leave much out.

Each repair follows what 2.4's corrected validation labels do in the same place, and reads English.
"""

from __future__ import annotations

from typing import Sequence

from convlab_topk_dst.data.dialogues import Act, Dialogue
from convlab_topk_dst.ontology.slots import Ontology
from convlab_topk_dst.runtime.turns import Turn

from .acts import add_acts
from .facilities import settle_facilities
from .indifference import add_dontcare
from .late import move_late_labels
from .offers import accept_offers


def repair(
    dialogue: Dialogue, turns: Sequence[Turn], labels: list[list[str]], ontology: Ontology
) -> tuple[list[list[str]], list[frozenset[Act] | None]]:
    """Each turn's keys and acts."""
    acts = add_acts(dialogue, labels, ontology)
    labels = settle_facilities(dialogue.exchanges, move_late_labels(turns, labels), ontology)
    labels = add_dontcare(dialogue.exchanges, labels, ontology)
    return accept_offers(dialogue.exchanges, turns, labels, ontology), acts
