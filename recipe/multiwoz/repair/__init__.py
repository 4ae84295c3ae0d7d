"""Repairs to training labels. MultiWOZ's disagree with each other, and leave much out.

Each repair follows what 2.4's corrected validation labels do in the same place, and reads English.
"""

from __future__ import annotations

from typing import Callable, Container, List, Sequence

from convlab_topk_dst.data.dialogues import Act, Dialogue
from convlab_topk_dst.ontology.slots import Ontology
from convlab_topk_dst.runtime.turns import Turn

from .acts import add_acts
from .facilities import settle_facilities
from .indifference import add_dontcare
from .offers import accept_offers

_Labels = List[List[str]]
REPAIRS: dict[str, Callable[[Dialogue, Sequence[Turn], _Labels, Ontology], _Labels]] = {
    "facilities": lambda dialogue, turns, labels, ontology: settle_facilities(dialogue.exchanges, labels, ontology),
    "indifference": lambda dialogue, turns, labels, ontology: add_dontcare(dialogue.exchanges, labels, ontology),
    "offers": lambda dialogue, turns, labels, ontology: accept_offers(dialogue.exchanges, turns, labels, ontology),
}
"""Those of states, in their order."""


def repair(
    dialogue: Dialogue, turns: Sequence[Turn], labels: _Labels, ontology: Ontology, without: Container[str] = ()
) -> tuple[_Labels, list[frozenset[Act] | None]]:
    """Each turn's keys and acts."""
    acts = add_acts(dialogue, labels, ontology)
    for name, mend in REPAIRS.items():
        labels = labels if name in without else mend(dialogue, turns, labels, ontology)
    return labels, acts
