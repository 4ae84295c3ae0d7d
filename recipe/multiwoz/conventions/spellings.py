"""How a version of the data spells each value."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import Sequence

from convlab_topk_dst.data.dialogues import Dialogue
from convlab_topk_dst.evaluation.metrics import squash
from convlab_topk_dst.ontology.slots import Ontology


def usual_spellings(ontology: Ontology, dialogues: Sequence[Dialogue]) -> dict[str, dict[str, str]]:
    """By slot and key, where they differ from the ontology's. The database spells what the labels never hold."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    labels = Counter(
        pair
        for dialogue in dialogues
        for pair in {
            (at, state[slot.domain].get(slot.name, ""))
            for state in filter(None, dialogue.states)
            for at, slot in enumerate(ontology.slots)
            if slot.domain in state
        }
    )
    for (at, value), count in sorted(labels.items()):
        if value and "|" not in value:
            counts[ontology.key(value, ontology.slots[at])][value.lower()] += count
    names = set().union(*ontology.venues.values())
    spellings: dict[str, dict[str, str]] = {}
    for slot in ontology.slots:
        for key, ours in slot.values.items():
            listed = slot.database.get(key, ours)
            usual = counts[key].most_common(1)[0][0] if key in counts else listed
            if key in names and key in slot.database and _tidied(usual, listed, ontology):
                usual = listed
            if squash(usual) != squash(ours):
                spellings.setdefault(slot.label, {})[key] = usual
    return spellings


def _tidied(label: str, listed: str, ontology: Ontology) -> bool:
    """Whether the label is the database's name with its numbers or single words rewritten, as "pier 2" is "pier two".

    Cleaned copies of a train split do that, and the people who labelled it did not. They did drop "the" and "'s".
    """
    ours, theirs = (re.sub(r"^the |'|s\b", "", text.lower()) for text in (label, listed))
    as_long = len(re.split("[ -]", ours)) == len(re.split("[ -]", theirs))
    return squash(ours) != squash(theirs) and (as_long or len(set(map(ontology.text.value_key, (label, listed)))) == 1)
