"""Find the spans of an utterance that spell a value."""

from __future__ import annotations

from enum import IntEnum
from functools import lru_cache
from typing import Container, Iterator, NamedTuple, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..text.v1 import BEFORE_TIME, PUNCTUATION, TIME, stem
from .slots import DONTCARE, Ontology

_ENDINGS = ("ly", "al", "ally", "ern", "side", "ing", "er", "est", "e")


class Form(IntEnum):
    """How a span spells its value. The model learns how far to trust each."""

    EXACT = 0
    PART = 1
    NESTED = 2
    """Inside a longer mention, as "cambridge" is in "the cambridge belfry"."""
    BARE_HOUR = 3
    AFTERNOON = 4
    """The later reading of a time that does not say which half of the day it means."""


class Mention(NamedTuple):
    first: int
    last: int
    key: str
    form: int


class Phrases:
    """A set of keys, searched for in sequences of stems."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = set(keys)
        self._prefixes = {key[:end] for key in keys for end in range(1, len(key) + 1)}

    def find(self, stems: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """Each span's first and last position, and its key. Punctuation inside a span is passed over."""
        for first, phrase in enumerate(stems):
            last = first
            while phrase in self._prefixes:
                if phrase in self._keys:
                    yield first, last, phrase
                last += 2 if stems[last + 1 : last + 2] and stems[last + 1] in PUNCTUATION else 1
                if last >= len(stems):
                    break
                phrase += stems[last]


class MentionFinder:
    """Finds an ontology's values in words.

    ``known_words`` are ordinary words, which are never taken for typing mistakes.
    """

    def __init__(self, ontology: Ontology, known_words: Container[str]) -> None:
        self._ontology = ontology
        self._known_words = known_words
        self._vocabulary = set(ontology.vocabulary)
        self._spoken: dict[str, list[int]] = {}
        for position, slot in enumerate(ontology.slots):
            for key in slot.values.keys() - {DONTCARE, *slot.unspoken}:
                self._spoken.setdefault(key, []).append(position)
        self._open = [(position, slot) for position, slot in enumerate(ontology.slots) if slot.kind != "text"]
        self._phrases = Phrases([*self._spoken, *ontology.synonyms, *ontology.aliases])
        self.slots_of = lru_cache(maxsize=16384)(self._slots_of)
        self._roots = lru_cache(maxsize=65536)(self._find_roots)
        self._correct = lru_cache(maxsize=65536)(self._corrected_stem)

    def find(self, words: Sequence[str]) -> list[Mention]:
        stems = [self._correct(word) for word in words]
        found = set(self._numbers_and_times(words, stems))
        for first, last, phrase in self._phrases.find(stems):
            if phrase.isdecimal() and last > first:
                continue
            found.add(Mention(first, last, self._ontology.synonyms.get(phrase, phrase), Form.EXACT))
            found.update(Mention(first, last, key, Form.PART) for key in self._ontology.aliases.get(phrase, ()))
        found.update(Mention(at, at, key, Form.PART) for at, word in enumerate(stems) for key in self._roots(word))
        candidates = sorted(mention for mention in found if self.slots_of(mention.key))
        mentions = []
        for mention in candidates:
            nested = any(
                other.first <= mention.first and mention.last <= other.last and other[:2] != mention[:2]
                for other in candidates
            )
            if not nested:
                mentions.append(mention)
            elif mention.form == Form.EXACT:
                mentions.append(mention._replace(form=Form.NESTED))
        return mentions

    def _slots_of(self, key: str) -> list[int]:
        """The positions of the slots for which a mention of this value counts."""
        open_slots = (position for position, slot in self._open if key not in slot.values and slot.accepts(key))
        return [*self._spoken.get(key, ()), *open_slots]

    def _find_roots(self, word: str) -> list[str]:
        """The values that a word is made from, as "southern" is from "south"."""
        roots = (word[: -len(end)] for end in _ENDINGS if word.endswith(end) and word not in self._spoken)
        return [key for root in roots if len(root) > 3 for key in (root, f"{root}e") if key in self._spoken]

    def _corrected_stem(self, word: str) -> str:
        stemmed = stem(word)
        known = stemmed in self._vocabulary or word in self._known_words or stemmed in self._known_words
        if known or len(word) < 5 or not word.isalpha():
            return stemmed
        nearest = process.extractOne(
            stemmed, self._ontology.vocabulary, scorer=OSA.distance, score_cutoff=1 if len(word) < 8 else 2
        )
        return nearest[0] if nearest else stemmed

    @staticmethod
    def _numbers_and_times(words: Sequence[str], stems: Sequence[str]) -> Iterator[Mention]:
        for at, (word, stemmed) in enumerate(zip(words, stems)):
            time = TIME.fullmatch(word)
            if time:
                yield Mention(at, at, stemmed, Form.EXACT)
                if len(time[1]) == 1:
                    yield Mention(at, at, f"{int(time[1]) + 12}:{time[2]}", Form.AFTERNOON)
            elif stemmed.isdecimal() and len(stemmed) <= 3:
                yield Mention(at, at, stemmed, Form.EXACT)
                hour = int(stemmed)
                if at and words[at - 1] in BEFORE_TIME and 1 <= hour <= 24:
                    yield Mention(at, at, f"{hour:02d}:00", Form.BARE_HOUR)
                    if hour < 10:
                        yield Mention(at, at, f"{hour + 12}:00", Form.AFTERNOON)
