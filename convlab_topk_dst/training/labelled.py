"""Fit an ontology to labelled dialogues, and refuse the labels that it cannot hold."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import Iterator, Sequence

from ..data.dialogues import Dialogue
from ..errors import TrackerError
from ..ontology.look_alikes import key_to_add
from ..ontology.slots import DONTCARE, Ontology, Slot
from ..ontology.types import has_type
from .targets import letters

_TYPED_SHARE, _UNSAID_SHARE = 0.9, 0.1
_EXPECTED = {
    "time": "a time, as HH:MM",
    "date": "a date, as YYYY-MM-DD",
    "integer": "a whole number in digits, within its bounds",
    "decimal": "a number in digits, within its bounds",
}


def fitted_ontology(ontology: Ontology, dialogues: Sequence[Dialogue], *, closed_lists: bool) -> Ontology:
    """With the dialogues' acts, and with a way to give the labels of text slots that the dialogues do not spell.

    Without ``closed_lists`` a label may also join an enum's values, as the public ontologies' lists have gaps.
    """
    ontology = ontology.copy()
    labels: dict[str, Counter[str]] = {label: Counter() for label in ontology.index}
    unsaid: dict[str, Counter[str]] = {label: Counter() for label in ontology.index}
    for dialogue in dialogues:
        text = letters(" ".join(utterance for exchange in dialogue.exchanges for utterance in exchange))
        for label, value in dict.fromkeys(_labels(dialogue)):
            slot, spellings = ontology.slots[ontology.index[label]], value.split("|")
            if ontology.key(value, slot) != DONTCARE:
                if closed_lists:
                    _require_valid(value, slot, ontology, dialogue.id)
                labels[label][spellings[0]] += 1
                unsaid[label][spellings[0]] += not any(letters(spelling) in text for spelling in spellings)
    for slot in ontology.slots:
        _widen(slot, labels[slot.label], +unsaid[slot.label], ontology)
    acts = {act for dialogue in dialogues for labelled in dialogue.acts for act in labelled or ()}
    return replace(ontology, acts=sorted({*ontology.acts, *(act for act in acts if act[0] != "request" or act[2])}))


def _labels(dialogue: Dialogue) -> Iterator[tuple[str, str]]:
    for state in dialogue.states:
        for domain, slots in (state or {}).items():
            yield from ((f"{domain}/{name}", value) for name, value in slots.items() if value.strip())


def _require_valid(value: str, slot: Slot, ontology: Ontology, dialogue: str) -> None:
    key = ontology.key(value, slot)
    if not slot.values or slot.takes(key) or (slot.kind == "list" and slot.joined(slot.items(key)) == key):
        return
    listed = ", ".join(slot.values[key] for key in slot.listed[:20])
    expected = _EXPECTED.get(slot.kind) or f"{'some' if slot.kind == 'list' else 'one'} of {listed}"
    raise TrackerError(f"dialogue {dialogue} has {value!r} for {slot.label}, which must be {expected}")


def _widen(slot: Slot, labels: Counter[str], unsaid: Counter[str], ontology: Ontology) -> None:
    if labels and not slot.values:
        slot.values, slot.open = {DONTCARE: DONTCARE}, True
    if slot.kind != "text":
        return
    total = sum(labels.values())
    if slot.open and sum(unsaid.values()) > _UNSAID_SHARE * total:
        for kind in ("time", "date", "integer", "decimal"):
            if sum(count for value, count in labels.items() if has_type(value, kind)) > _TYPED_SHARE * total:
                slot.kind, slot.open = kind, False
                return
    # A text that stays unsaid more than once is a category, as "seafood" is for "shellfish".
    for value in (value for value, count in unsaid.items() if count > 1) if slot.open else labels:
        key = key_to_add(ontology.text.value_key(value), value, [slot], {}, plurals_differ=False)
        if not slot.knows(ontology.synonyms.get(key, key)):
            slot.values[key] = value
