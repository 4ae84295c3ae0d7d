"""Derive a checkpoint's ontology from the training split, the data's ontology and its databases."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Sequence

from ..ontology.slots import DONTCARE, Ontology, Slot
from ..text import UNTYPED
from ..text.types import TIME
from .corpus import Corpus
from .dialogues import Dialogue
from .evidence import TEXT, Evidence, find_aliases, find_synonyms, key_of
from .openness import is_open


def build_ontology(corpus: Corpus, train: Sequence[Dialogue], *, spans: bool = True) -> Ontology:
    """Only ``train`` is read of the corpus's dialogues.

    Without ``spans`` every slot is closed.
    """
    slots = [
        Slot(domain, name, description=corpus.descriptions.get((domain, name), ""))
        for domain, names in corpus.empty_state.items()
        for name in names
    ]
    evidence = Evidence(train)
    database = {TEXT.value_key(value): value for values in corpus.database_values.values() for value in values}
    synonyms = find_synonyms(evidence, database, corpus)
    evidence.merge(synonyms)

    for slot in slots:
        if evidence.spellings[slot.label]:
            _fill_slot(slot, corpus, evidence, synonyms)
            slot.open = spans and is_open(slot, corpus, evidence.spellings[slot.label])
    _drop_misplaced(slots, evidence)
    _link_slots(slots, evidence)
    _leave_to_spans(slots)
    spellings = {(key, text) for slot in slots for table in (slot.values, slot.database) for key, text in table.items()}
    spoken = {key for slot in slots for key in slot.values.keys() - {DONTCARE, *slot.unspoken}}
    spellings = {(key, text) for key, text in spellings if key in spoken}
    acts = {act for dialogue in train for acts in dialogue.acts for act in acts or ()}
    return Ontology(
        slots=slots,
        acts=sorted(act for act in acts if act[0] != "request" or act[2]),
        synonyms=synonyms,
        aliases=find_aliases(spellings, slots, evidence),
        vocabulary=sorted({word for _, text in spellings for word in TEXT.long_stems(text)}),
        venues={
            f"{domain}/name": {
                TEXT.value_key(row["name"]): {
                    f"{domain}/{slot}": TEXT.value_key(row[slot]) for slot in row if slot != "name"
                }
                for row in rows
                if "name" in row
            }
            for domain, rows in corpus.databases.items()
            if any("name" in row for row in rows)
        },
        normaliser=UNTYPED,
    )


def _kind(counts: Counter[str]) -> str:
    most = 0.7 * sum(count for text, count in counts.items() if key_of(text) != DONTCARE)
    if sum(count for text, count in counts.items() if TIME.fullmatch(text)) > most:
        return "time"
    return "number" if sum(count for text, count in counts.items() if text.isdecimal()) > most else "text"


def _fill_slot(slot: Slot, corpus: Corpus, evidence: Evidence, synonyms: dict[str, str]) -> None:
    counts = evidence.spellings[slot.label]
    total = sum(count for text, count in counts.items() if key_of(text) != DONTCARE)
    slot.kind = _kind(counts)
    if slot.kind != "time":
        slot.database = {TEXT.value_key(value): value for value in corpus.database_values[slot.domain, slot.name]}
    listed = {key_of(value): value for value in corpus.listed_values[slot.domain, slot.name] if value.strip()}
    lower = sum(count for text, count in counts.items() if text == text.lower()) > 0.9 * sum(counts.values())
    in_slot: dict[str, Counter[str]] = defaultdict(Counter)
    for text, count in counts.items():
        in_slot[synonyms.get(key_of(text), key_of(text))][text] = count
    for key, text in {DONTCARE: DONTCARE, **listed, **slot.database, **dict.fromkeys(in_slot, "")}.items():
        everywhere = evidence.key_spellings[key]
        # A few labels say less about a spelling than its use in all slots does.
        spellings = in_slot[key] if sum(in_slot[key].values()) >= 20 else everywhere
        slot.values[key] = max(sorted(spellings), key=spellings.__getitem__, default=text.lower() if lower else text)
        if key in listed and counts.keys() <= {DONTCARE, *listed.values()}:  # The labels follow the list to the letter.
            slot.values[key] = listed[key]
        stray = key not in listed and key not in slot.database and sum(in_slot[key].values()) < 0.01 * total
        if stray and slot.kind == "text" and sum(in_slot[key].values()) < 0.02 * len(evidence.said[key]):
            slot.unspoken.append(key)
        elif stray and slot.kind == "time" and key != DONTCARE and not TIME.fullmatch(key):
            del slot.values[key]  # A slip such as "9" or "thursday", which no policy can use as a time.


def _drop_misplaced(slots: list[Slot], evidence: Evidence) -> None:
    """A hotel's name that a label or two put among the attractions is no attraction."""
    known = {key for slot in slots for key in slot.database}
    for slot in slots:
        counts = evidence.spellings[slot.label]
        for key in slot.values.keys() & known - slot.database.keys() if slot.database and slot.kind == "text" else ():
            if counts[slot.values[key]] < 0.002 * sum(counts.values()):
                del slot.values[key]
        slot.unspoken = [key for key in slot.unspoken if key in slot.values]


def _link_slots(slots: list[Slot], evidence: Evidence) -> None:
    """Link slots that hold the same kind of thing, so that a taxi can go to any hotel in the database."""
    spoken = {slot.label: slot.values.keys() - {DONTCARE, *slot.unspoken} for slot in slots}
    for slot in slots:
        for other in slots:
            counts = evidence.spellings[other.label]
            shared = sum(count for text, count in counts.items() if key_of(text) in spoken[slot.label])
            alike = slot.kind != "text" or shared > 0.5 * sum(counts.values())
            if other is not slot and other.kind == slot.kind and alike:
                slot.sources.append(other.label)
                if slot.kind == "text" and not slot.database:
                    slot.values.update({key: other.values[key] for key in other.database if key not in slot.values})
                    slot.unspoken = [key for key in slot.unspoken if key not in other.database]
    by_label = {slot.label: slot for slot in slots}
    for slot in slots:
        if not slot.database:
            inherited = (by_label[label].database for label in slot.sources)
            slot.database = {key: text for table in inherited for key, text in table.items() if key in slot.values}


def _leave_to_spans(slots: list[Slot]) -> None:
    """An open slot without a database looks for none of its values. The network then learns to find them from the
    words around them, as it must for new ones. The values stay listed, for their spelling."""
    by_label = {slot.label: slot for slot in slots}
    for slot in (slot for slot in slots if slot.open):
        copied = {k: text for label in slot.sources for k, text in by_label[label].values.items() if not slot.knows(k)}
        slot.values.update(copied)
        slot.unspoken = [*slot.unspoken, *copied] if slot.database else sorted(slot.values.keys() - {DONTCARE})
