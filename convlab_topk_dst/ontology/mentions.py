"""Find the spans of an utterance that spell a value."""

from __future__ import annotations

from bisect import bisect_left
from functools import lru_cache
from typing import Container, Iterable, Iterator, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..text.types import PUNCTUATION, Form, Mention, Utterance, is_relative
from ..text.v2.keys import same_numbers
from ..text.web import decoded
from .look_alikes import is_spelled, plain_key, spellings
from .shifts import can_shift, is_day
from .slots import DONTCARE, EMPTY, Ontology, Slot

_ENDINGS = ("ly", "al", "ally", "ern", "side", "ing", "er", "est", "e")
_NO_VOWELS = str.maketrans("", "", "aeiouy")


class Phrases:
    """A set of keys, searched for in sequences of stems."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = sorted(keys)

    def find(self, stems: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """Each span's first and last position, and its key. Punctuation inside a span is passed over."""
        for first, phrase in enumerate(stems):
            last = first
            while (nearest := self._first_from(phrase)) and nearest.startswith(phrase):
                if nearest == phrase:
                    yield first, last, phrase
                last += 2 if stems[last + 1 : last + 2] and stems[last + 1] in PUNCTUATION else 1
                if last >= len(stems):
                    break
                phrase += stems[last]

    def _first_from(self, phrase: str) -> str:
        """In sorted order, the keys that start with a phrase come right after it."""
        place = bisect_left(self._keys, phrase)
        return self._keys[place] if phrase and place < len(self._keys) else ""


class MentionFinder:
    """Finds an ontology's values in words.

    ``known_words`` are ordinary words, which are never taken for typing mistakes.
    """

    def __init__(self, ontology: Ontology, known_words: Container[str]) -> None:
        self._ontology = ontology
        self._known_words = known_words
        self._stem, self._marks_typos = ontology.text.stem, ontology.normaliser > 1
        self._vocabulary = set(ontology.vocabulary)
        self._spoken: dict[str, list[int]] = {}
        self._rows = ontology.rows
        for position, slot in enumerate(self._rows):
            for key in slot.values.keys() - {DONTCARE, *slot.unspoken}:
                # A stored ontology may list a slip such as "9". The normaliser offers the times that it may mean.
                if not (slot.kind == "time" and key.isdecimal() and ontology.normaliser > 1):
                    self._spoken.setdefault(key, []).append(position)
        self._counted = [(position, slot) for position, slot in enumerate(self._rows) if slot.kind != "text"]
        self._look_alikes: dict[str, list[str]] = {}
        for key in self._spoken:
            if plain_key(key) != key:
                self._look_alikes.setdefault(plain_key(key), []).append(key)
        self._phrases = Phrases([*self._spoken, *self._look_alikes, *ontology.synonyms, *ontology.aliases])
        self.slots_of = lru_cache(maxsize=16384)(self._slots_of)
        self.link = lru_cache(maxsize=16384)(self._link)
        self._roots = lru_cache(maxsize=65536)(self._find_roots)
        self._correct = lru_cache(maxsize=65536)(self._corrected_stem)

    def find(self, words: Sequence[str], readings: Iterable[Mention] = ()) -> list[Mention]:
        """``readings`` are the normaliser's. Those that no slot can take are left out."""
        stems = [self._correct(word) for word in words]
        spelled = set()
        for first, last, phrase in self._phrases.find(stems):
            if phrase.isdecimal() and last > first:
                continue
            mended = self._marks_typos and any(stems[at] != self._stem(words[at]) for at in range(first, last + 1))
            form = Form.TYPO if mended else Form.EXACT
            spelled.add(Mention(first, last, self._ontology.synonyms.get(phrase, phrase), form))
            spelled.update(Mention(first, last, key, form) for key in self._look_alikes.get(phrase, ()))
            spelled.update(Mention(first, last, key, Form.PART) for key in self._ontology.aliases.get(phrase, ()))
        spelled.update(Mention(at, at, key, Form.PART) for at, word in enumerate(stems) for key in self._roots(word))
        covers = {mention[:2] for mention in spelled if self.slots_of(mention.key)}
        mentions = []
        for mention in sorted(mention for mention in spelled.union(readings) if self.slots_of(mention.key)):
            if not any(a <= mention.first and mention.last <= b and (a, b) != mention[:2] for a, b in covers):
                mentions.append(mention)
            elif mention.form == Form.EXACT:
                mentions.append(mention._replace(form=Form.NESTED))
        return mentions

    def without_namesakes(self, mentions: list[Mention], said: Utterance, text: str) -> list[Mention]:
        """Leave out the mentions whose words, as they were typed, name something else.

        A part of a name does not stand for it inside another name: "Regency Ballroom" is not the Regency Gallery.
        Capitals show that a name goes on, so a text with none, or with one on every word, is left to the network.
        """
        if self._ontology.normaliser == 1:
            return mentions
        mentions = [mention for mention in mentions if not self._is_look_alike(mention, said, text)]
        if text.istitle():
            return mentions
        return [
            mention for mention in mentions if not (self._runs_on(mention, said, text) and self._is_part(mention, said))
        ]

    def _is_look_alike(self, mention: Mention, said: Utterance, text: str) -> bool:
        """Whether the words have other numbers than the value, or spell another value of one of its slots exactly."""
        plain = plain_key(mention.key)
        if (plain.isalpha() and plain not in self._look_alikes) or mention in said.readings:
            return False
        typed = text[said.words[mention.first].start : said.words[mention.last].end]
        slots = [self._rows[position] for position in self.slots_of(mention.key)]
        known = spellings(mention.key, slots)
        if not known or is_spelled(typed, known):
            return False
        if not any(same_numbers(typed, spelling) for spelling in known):
            return True
        return any(is_spelled(typed, spellings(key, slots)) for key in (plain, *self._look_alikes.get(plain, ())))

    def _runs_on(self, mention: Mention, said: Utterance, text: str) -> bool:
        """Whether a capitalised word follows that is no weekday or number, no domain, and not in the name."""
        if mention.last + 1 == len(said.words):
            return False
        last, after = said.words[mention.last : mention.last + 2]
        return (
            text[after.start : after.start + 1].isupper()
            and text[after.start + 1 : after.start + 2].islower()
            and text[last.start].isupper()
            and text[last.end : after.start] == " "
            and all(reading.first != mention.last + 1 for reading in said.readings)
            and after.text not in self._ontology.domains
            and self._correct(after.text) not in mention.key
        )

    def _is_part(self, mention: Mention, said: Utterance) -> bool:
        phrase = "".join(self._correct(word.text) for word in said.words[mention.first : mention.last + 1])
        return mention not in said.readings and phrase != plain_key(mention.key) and phrase in mention.key

    def is_ordinary(self, word: str) -> bool:
        return word in self._known_words

    def _link(self, position: int, text: str) -> str:
        """The key for a span: a listed value's where the span is a spelling of it, else the text itself.

        Only a database's entries are trusted with typing mistakes and with being said in part. Between people's
        names or codes, one letter makes another thing.
        """
        ontology, slot = self._ontology, self._ontology.slots[position]
        text = decoded(text)
        key = ontology.key(text.replace("|", " "), slot if ontology.typed else None)
        if slot.knows(key):
            return key
        words = [word.text for word in ontology.text.read(text, None).words if word.text not in PUNCTUATION]
        words = words[words[:1] == ["the"] :]
        for said in (words, words[:-1]) if words[-1:] == [slot.domain] else (words,):
            phrase = "".join(map(self._correct, said))
            whole = [ontology.synonyms.get(phrase, phrase), *self._look_alikes.get(phrase, ())]
            owners = _entries(slot, whole, text) or _entries(slot, ontology.aliases.get(phrase, ()), text)
            if len(owners) > 1:
                owners = [key for key in owners if is_spelled(" ".join(said), spellings(key, [slot]))]
            if len(owners) == 1:
                return owners[0]
        return ontology.unlisted_key(text)

    def _slots_of(self, key: str) -> list[int]:
        """The positions of the slots for which a mention of this value counts."""
        if is_relative(key):
            return [position for position, slot in enumerate(self._rows) if can_shift(slot, key)]
        if key == EMPTY:
            return [position for position, slot in enumerate(self._rows) if is_day(slot)]
        unlisted = (position for position, slot in self._counted if key not in slot.values and slot.accepts(key))
        return [*self._spoken.get(key, ()), *unlisted]

    def _find_roots(self, word: str) -> list[str]:
        """The values that a word is made from, as "southern" is from "south"."""
        roots = (word[: -len(end)] for end in _ENDINGS if word.endswith(end) and word not in self._spoken)
        return [key for root in roots if len(root) > 3 for key in (root, f"{root}e") if key in self._spoken]

    def _corrected_stem(self, word: str) -> str:
        stemmed = self._stem(word)
        known = stemmed in self._vocabulary or word in self._known_words or stemmed in self._known_words
        if known or len(word) < 5 or not word.isalpha():
            return stemmed
        nearest = process.extractOne(
            stemmed, self._ontology.vocabulary, scorer=OSA.distance, score_cutoff=1 if len(word) < 8 else 2
        )
        return nearest[0] if nearest and (nearest[1] == 1 or _sound_alike(stemmed, nearest[0])) else stemmed


def _sound_alike(word: str, other: str) -> bool:
    """Two edits also lead from one name to another, as from "Northwich" to "Norwich"."""
    return word[0] == other[0] and OSA.distance(word.translate(_NO_VOWELS), other.translate(_NO_VOWELS)) <= 1


def _entries(slot: Slot, keys: Iterable[str], text: str) -> list[str]:
    """Those keys that are in a slot's database, with numbers that the text may mean."""
    return [key for key in keys if key in slot.database and same_numbers(text, slot.database[key])]
