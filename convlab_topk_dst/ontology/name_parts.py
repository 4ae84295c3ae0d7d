"""The parts of a name that may stand for it, where no dialogues show how people shorten it."""

from __future__ import annotations

from collections import defaultdict
from typing import Container, Iterator, Mapping, Sequence

from ..support.word_lists import word_lists
from .slots import Ontology

_LONGEST_NAME, _SHORTEST_WORD = 10, 4
_ENDINGS = ("y", "ly", "ed", "ing", "er", "ery", "est", "ful", "ish", "ie", "e")


def add_parts(ontology: Ontology, names: Mapping[str, str], old: Container[str], known_words: Container[str]) -> None:
    """Let each distinctive part that fits one of these names, and no other value, stand for it.

    ``names`` are spellings by key, already in the ontology, and ``old`` the keys that their slot had before.
    ``known_words`` are the ordinary words of the language.
    """
    listed = {key: text for slot in ontology.slots for key, text in slot.values.items()}
    words = {key: ontology.text.stems(text) for key, text in {**listed, **names}.items()}
    owners = defaultdict(set)
    for key, stems in words.items():
        for first, end in _runs(stems):
            owners["".join(stems[first:end])].add(key)
    judge = _Judge(ontology, listed, known_words)
    for key in names:
        for part in judge.distinctive(words[key]):
            if owners[part] == {key} and part not in listed and part not in ontology.synonyms:
                ontology.aliases[part] = sorted({*ontology.aliases.get(part, ()), key})
    for part, meant in list(ontology.aliases.items()):
        # It fitted one name alone, and now fits a new one too.
        if len(meant) == 1 and any(key in names and key not in old and key != meant[0] for key in owners.get(part, ())):
            del ontology.aliases[part]


class _Judge:
    def __init__(self, ontology: Ontology, values: Container[str], known_words: Container[str]) -> None:
        lists = {name: set(map(ontology.text.stem, words)) for name, words in word_lists(__file__).items()}
        self._links, self._praise = lists["links"], lists["praise"]
        self._generic = lists["kinds"] | self._links | {ontology.text.value_key(name) for name in ontology.domains}
        self._values, self._known_words = values, known_words

    def distinctive(self, name: Sequence[str]) -> Iterator[str]:
        """The core is the name without the generic words at its ends: "Blue Door" in "Blue Door Cafe"."""
        core = [at for at, word in enumerate(name) if word not in self._generic]
        # Without its number, an address or a code is another one.
        if not core or not all(word.isalpha() for word in name):
            return
        if len(core) > 1 and not any(name[at] in self._values or name[at] in self._praise for at in core):
            yield "".join(name[core[0] : core[-1] + 1])
        rare = [at for at in core if self._is_rare(name[at])]
        for first, end in _runs(name):
            dangling = name[first] in self._links or name[end - 1] in self._links
            if not dangling and any(first <= at < end for at in rare) and (end - first > 1 or first == core[0]):
                yield "".join(name[first:end])

    def _is_rare(self, word: str) -> bool:
        if len(word) < _SHORTEST_WORD or word in self._values or word in self._praise:
            return False
        roots = [word[: -len(end)] for end in _ENDINGS if word.endswith(end) and len(word) - len(end) > 3]
        forms = (word, f"{word}s", *roots, *(f"{root}e" for root in roots))
        return not any(form in self._known_words for form in forms)


def _runs(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    count = len(words) if len(words) <= _LONGEST_NAME else 0
    return ((first, end) for first in range(count) for end in range(first + 1, count + 1))
