"""What the training dialogues show of each value: its spellings, synonyms and short forms."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Iterator, Sequence

from rapidfuzz import fuzz

from ..ontology.mentions import Phrases
from ..ontology.slots import Slot, label_key
from ..text import UNTYPED, normaliser
from ..text.types import TIME
from .corpus import Corpus
from .dialogues import Dialogue

TEXT = normaliser(UNTYPED)
_FUNCTION_WORDS = ("the", "and", "of", "at", "by", "a", "from", "in")


def key_of(label: str) -> str:
    return label_key(label, TEXT)


class Evidence:
    """Which training dialogues have each value as a label, and which say it."""

    def __init__(self, train: Sequence[Dialogue]) -> None:
        self.utterances = [
            [
                [TEXT.stem(word.text) for word in TEXT.read(text).words]
                for exchange in dialogue.exchanges
                for text in exchange
            ]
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
                    self.key_spellings[key_of(text)][text] += 1
                    self.labelled[key_of(text)].add(number)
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


def find_synonyms(evidence: Evidence, database: dict[str, str], corpus: Corpus) -> dict[str, str]:
    """A label stands for a database entry if it looks like it and mostly comes with it."""
    names = [key for key in database if len(key) > 4 and not TIME.fullmatch(key)]
    listed = {TEXT.value_key(value) for values in corpus.listed_values.values() for value in values}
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


def find_aliases(spellings: set[tuple[str, str]], slots: list[Slot], evidence: Evidence) -> dict[str, list[str]]:
    """Keep the parts of names that, said alone, tend to mean the name."""
    spoken = {key for slot in slots for key in slot.values.keys() - set(slot.unspoken)}
    owners = defaultdict(set)
    for key, text in spellings:
        if key in spoken:
            for part in _parts(TEXT.stems(text)):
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
