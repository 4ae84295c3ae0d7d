"""Derive a checkpoint's ontology from the training split, the data's ontology and its databases."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Iterator, Sequence

from rapidfuzz import fuzz

from ..ontology.mentions import Phrases
from ..ontology.slots import DONTCARE, Ontology, Slot, label_key
from ..text.v1 import TIME, long_stems, stem, stems, value_key, words
from .corpus import Corpus
from .dialogues import Dialogue

_FUNCTION_WORDS = ("the", "and", "of", "at", "by", "a", "from", "in")


def build_ontology(corpus: Corpus, train: Sequence[Dialogue]) -> Ontology:
    """Only ``train`` is read of the corpus's dialogues."""
    slots = [Slot(domain, name) for domain, names in corpus.empty_state.items() for name in names]
    evidence = _Evidence(train)
    database = {value_key(value): value for values in corpus.database_values.values() for value in values}
    synonyms = _find_synonyms(evidence, database, corpus)
    evidence.merge(synonyms)

    for slot in slots:
        _fill_slot(slot, corpus, evidence, synonyms)
    _drop_misplaced(slots, evidence)
    _link_slots(slots, evidence)
    spellings = {(key, text) for slot in slots for table in (slot.values, slot.database) for key, text in table.items()}
    spellings = {(key, text) for key, text in spellings if key != DONTCARE}
    acts = {act for dialogue in train for acts in dialogue.acts for act in acts or ()}
    return Ontology(
        slots=slots,
        acts=sorted(act for act in acts if act[0] != "request" or act[2]),
        synonyms=synonyms,
        aliases=_find_aliases(spellings, slots, evidence),
        vocabulary=sorted({word for _, text in spellings for word in long_stems(text)}),
        venues={
            f"{domain}/name": {
                value_key(row["name"]): {f"{domain}/{slot}": value_key(row[slot]) for slot in row if slot != "name"}
                for row in rows
                if "name" in row
            }
            for domain, rows in corpus.databases.items()
            if any("name" in row for row in rows)
        },
    )


class _Evidence:
    """Which training dialogues have each value as a label, and which say it."""

    def __init__(self, train: Sequence[Dialogue]) -> None:
        self.utterances = [
            [[stem(word) for word in words(text)] for exchange in dialogue.exchanges for text in exchange]
            for dialogue in train
        ]
        self.spellings: dict[str, Counter[str]] = defaultdict(Counter)
        """By slot: in how many dialogues it has each spelling."""
        self.labelled: dict[str, set[int]] = defaultdict(set)
        self.key_spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for number, dialogue in enumerate(train):
            labels = {
                (domain, slot, value)
                for state in dialogue.states
                for domain, slots in (state or {}).items()
                for slot, value in slots.items()
                if value
            }
            for domain, slot, value in sorted(labels):
                text = value.split("|")[0].strip()
                if text:
                    self.spellings[f"{domain}/{slot}"][text] += 1
                    self.key_spellings[label_key(text)][text] += 1
                    self.labelled[label_key(text)].add(number)
        self.said = self.search(list(self.labelled))

    def search(self, keys: Sequence[str], outside: Sequence[str] = ()) -> dict[str, set[int]]:
        """The dialogues that say each key, other than as a part of one of ``outside``."""
        phrases, whole = Phrases([*keys, *outside]), set(outside)
        said = defaultdict(set)
        for number, utterances in enumerate(self.utterances):
            for utterance in utterances:
                spans = list(phrases.find(utterance))
                covers = [span for span in spans if span[2] in whole]
                for first, last, key in spans:
                    if not any(start <= first and last <= end for start, end, _ in covers):
                        said[key].add(number)
        return said

    def merge(self, synonyms: dict[str, str]) -> None:
        for key, target in synonyms.items():
            self.labelled[target] |= self.labelled.pop(key, set())
            self.key_spellings[target] += self.key_spellings.pop(key, Counter())


def _find_synonyms(evidence: _Evidence, database: dict[str, str], corpus: Corpus) -> dict[str, str]:
    """A label stands for a database entry if it looks like it and mostly comes with it."""
    names = [key for key in database if len(key) > 4 and not TIME.fullmatch(key)]
    listed = {value_key(value) for values in corpus.listed_values.values() for value in values}
    said = evidence.search(names)
    synonyms = {}
    for key, dialogues in evidence.labelled.items():
        if key in database or key in listed or len(key) < 3 or not key[0].isalpha():
            continue
        matches = [
            (fuzz.ratio(key, name), name)
            for name in names
            if fuzz.ratio(key, name) >= 94
            or (len(dialogues & said[name]) >= 0.5 * len(dialogues) and _looks_like(key, name))
        ]
        # A common word that was once a stray label must not come to mean a name.
        if matches and len(evidence.said[key] - said[max(matches)[1]]) <= 5 * len(dialogues):
            synonyms[key] = max(matches)[1]
    return synonyms


def _looks_like(label: str, name: str) -> bool:
    """Misspelt, cut short, or misspelt with more words after it."""
    if len(label) < len(name):
        return fuzz.ratio(label, name) >= 78 or fuzz.partial_ratio(label, name) >= 85
    return fuzz.ratio(label, name) >= 78 or (len(name) > 8 and 85 <= fuzz.ratio(label[: len(name)], name) < 100)


def _fill_slot(slot: Slot, corpus: Corpus, evidence: _Evidence, synonyms: dict[str, str]) -> None:
    counts = evidence.spellings[slot.label]
    if not counts:
        return
    total = sum(count for text, count in counts.items() if label_key(text) != DONTCARE)
    if sum(count for text, count in counts.items() if TIME.fullmatch(text)) > 0.7 * total:
        slot.kind = "time"
    elif sum(count for text, count in counts.items() if text.isdecimal()) > 0.7 * total:
        slot.kind = "number"

    if slot.kind != "time":
        slot.database = {value_key(value): value for value in corpus.database_values[slot.domain, slot.name]}
    listed = {label_key(value): value for value in corpus.listed_values[slot.domain, slot.name] if value.strip()}
    lower = sum(count for text, count in counts.items() if text == text.lower()) > 0.9 * sum(counts.values())
    own: dict[str, Counter[str]] = defaultdict(Counter)
    for text, count in counts.items():
        own[synonyms.get(label_key(text), label_key(text))][text] = count
    for key, text in {DONTCARE: DONTCARE, **listed, **slot.database, **dict.fromkeys(own, "")}.items():
        everywhere = evidence.key_spellings[key]
        # A few labels say less about a spelling than its use in all slots does.
        spellings = own[key] if sum(own[key].values()) >= 20 else everywhere
        slot.values[key] = max(sorted(spellings), key=spellings.__getitem__, default=text.lower() if lower else text)
        stray = key not in listed and key not in slot.database and sum(own[key].values()) < 0.01 * total
        if stray and slot.kind == "text" and sum(own[key].values()) < 0.02 * len(evidence.said[key]):
            slot.unspoken.append(key)


def _drop_misplaced(slots: list[Slot], evidence: _Evidence) -> None:
    """A hotel's name that a label or two put among the attractions is no attraction."""
    known = {key for slot in slots for key in slot.database}
    for slot in slots:
        counts = evidence.spellings[slot.label]
        for key in slot.values.keys() & known - slot.database.keys() if slot.database and slot.kind == "text" else ():
            if counts[slot.values[key]] < 0.002 * sum(counts.values()):
                del slot.values[key]
        slot.unspoken = [key for key in slot.unspoken if key in slot.values]


def _link_slots(slots: list[Slot], evidence: _Evidence) -> None:
    """Link slots that hold the same kind of thing, so that a taxi can go to any hotel in the database."""
    spoken = {slot.label: slot.values.keys() - {DONTCARE, *slot.unspoken} for slot in slots}
    for slot in slots:
        for other in slots:
            counts = evidence.spellings[other.label]
            shared = sum(count for text, count in counts.items() if label_key(text) in spoken[slot.label])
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


def _find_aliases(spellings: set[tuple[str, str]], slots: list[Slot], evidence: _Evidence) -> dict[str, list[str]]:
    """Keep the parts of names that, said alone, tend to mean the name."""
    spoken = {key for slot in slots for key in slot.values.keys() - set(slot.unspoken)}
    owners = defaultdict(set)
    for key, text in spellings:
        if key in spoken:
            for part in _parts(stems(text)):
                if part != key:
                    owners[part].add(key)
    said = evidence.search([part for part in owners if part not in spoken], outside=sorted(spoken))
    aliases = {}
    for part, keys in sorted(owners.items()):
        prior = 0.5 / len(keys)
        likely = [
            key for key in keys if len(said[part] & evidence.labelled[key]) + prior >= 0.2 * (len(said[part]) + 1)
        ]
        if likely and part not in spoken:
            aliases[part] = sorted(likely)
    return aliases


def _parts(name: list[str]) -> Iterator[str]:
    """Runs of a short name's words, and the name with one inner word left out."""
    if len(name) > 10:
        return
    for first in range(len(name)):
        for last in range(first, len(name)):
            part = "".join(name[first : last + 1])
            dangling = name[first] in _FUNCTION_WORDS or name[last] in _FUNCTION_WORDS
            if not dangling and len(part) > 2 and not part[0].isdigit():
                yield part
    for gap in range(1, len(name) - 1):
        yield "".join(name[:gap] + name[gap + 1 :])
