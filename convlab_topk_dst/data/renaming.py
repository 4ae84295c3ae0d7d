"""Give a dialogue other names and times, in its text and its labels alike."""

from __future__ import annotations

import random
import re
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Callable, Collection, Iterator, NamedTuple, Optional

from ..ontology.slots import DONTCARE, Ontology, Slot
from . import name_spans
from .dialogues import Dialogue
from .name_spans import GENERIC, Found, Spellings, corrected, fitted, name_stems, parts, tokens
from .time_shifts import rewritten, shift_times

Draw = Callable[[Slot, str, random.Random], Optional[str]]
"""Gives a new value for a slot's old one, or ``None`` to leave it."""

_ATTEMPTS = 10
_BREAK = re.compile(r"\w{3}[.,?!;] ")


@dataclass
class _Value:
    slot: Slot
    turn: int
    """Where it is first labelled."""
    spellings: list[str] = field(default_factory=list)


class _Span(NamedTuple):
    utterance: int
    start: int
    end: int
    key: str


class Renamer:
    """Replaces the values of the slots ``open_labels``, and the databases' venues that a dialogue only mentions.

    A value is left alone wherever replacing it could make a label wrong: if the text has not said it by the turn
    that first labels it, or if another label has no support but its words.
    """

    def __init__(self, ontology: Ontology, open_labels: Collection[str], *, known: bool = False) -> None:
        """With ``known``, a new value may be one that the ontology has."""
        self._ontology = ontology
        self._slots = {(slot.domain, slot.name): slot for slot in ontology.slots if slot.kind == "text"}
        opened = [slot for slot in self._slots.values() if slot.label in open_labels]
        self._open = {slot.label for slot in opened}
        self._taken = {key for slot in ontology.slots for key in slot.values}.union(ontology.synonyms, ontology.aliases)
        self._taken = set() if known else self._taken
        named = [slot for slot in opened if slot.name == "name" or slot.label in ontology.venues]
        self._venues = {key: (slot, name) for slot in named for key, name in slot.database.items()}
        names = {key: name for slot in opened for key, name in slot.database.items()}
        # "Ely train station" must not hide the town.
        towns = {key: re.sub(r"( train)? station$", "", name) for key, name in names.items()}
        self._known = {k: name for k, name in names.items() if towns[k] == name or ontology.key(towns[k]) not in names}
        closed = [v for slot in self._slots.values() if slot.label not in self._open for v in slot.values.values()]
        short = [name for key, name in self._known.items() if key not in self._venues and " " not in name]
        self._vague = GENERIC.union(*map(name_stems, closed + short))
        self._words = self._vague.union(*map(name_stems, self._known.values()))
        self._correct = lru_cache(maxsize=65536)(partial(corrected, vocabulary=sorted(self._words)))
        self._parts = lru_cache(maxsize=16384)(lambda name: tuple(parts(name_stems(name), self._vague)))

        self._spellings = Spellings()
        for key, name in self._known.items():
            self._add(self._spellings, key, name)
        others = [*((phrase, [key]) for phrase, key in ontology.synonyms.items()), *ontology.aliases.items()]
        for phrase, keys in others:
            for key in keys:
                if key in self._known and phrase not in self._vague:
                    self._spellings.add(key, [phrase], whole=False)

    def __call__(
        self, dialogue: Dialogue, draw: Draw, rng: random.Random, share: float = 1.0, times: bool = True
    ) -> Dialogue:
        """A renamed copy. Each value is replaced with the probability ``share``; ``times`` shifts all clock times."""
        if times:
            dialogue = shift_times(dialogue, self._ontology, rng)
        texts = [text for exchange in dialogue.exchanges for text in exchange]
        values, closed = self._labelled(dialogue)
        spans = self._locate(texts, values)
        located = {span.key for span in spans if span.key not in values or span.utterance // 2 <= values[span.key].turn}
        unsafe = self._supporting(texts, spans, [v for key, v in values.items() if key not in located], closed)

        new: dict[str, str] = {}
        old: dict[str, list[str]] = {}
        used = " ".join(texts).lower()
        for key in dict.fromkeys(span.key for span in spans):
            if key in located and key not in unsafe and rng.random() < share:
                slot = values[key].slot if key in values else self._venues[key][0]
                old[key] = [*(values[key].spellings if key in values else ()), *filter(None, [self._known.get(key)])]
                name = self._fresh(draw, slot, old[key][0], rng, used)
                if name:
                    new[key], used = name, f"{used} {name.lower()}"

        written = {}
        for span in reversed(spans):
            if span.key in new:
                text = texts[span.utterance]
                start, end, article, written[span.key] = fitted(text, *span[1:3], old[span.key], new[span.key])
                texts[span.utterance] = text[:start] + article + written[span.key] + text[end:]
        labels = {
            spelling: name.lower() if spelling.islower() else name
            for key, name in written.items()
            for spelling in old[key]
        }
        return rewritten(dialogue, texts, self._open, labels)

    def _add(self, spellings: Spellings, key: str, name: str) -> None:
        spellings.add(key, ["".join(name_stems(name))], whole=True)
        spellings.add(key, self._parts(name), whole=False)

    def _labelled(self, dialogue: Dialogue) -> tuple[dict[str, _Value], dict[str, int]]:
        """The open slots' values by their keys, and the turn that first labels each value of another text slot."""
        values: dict[str, _Value] = {}
        closed: dict[str, int] = {}
        turns: dict[tuple[str, str, str], int] = {}
        for turn, state in enumerate(dialogue.states):
            for domain, slots in (state or {}).items():
                for name, label in slots.items():
                    if label and (domain, name) in self._slots:
                        turns.setdefault((domain, name, label), turn)
        keys: dict[str, str] = {}
        for (domain, name, label), turn in turns.items():
            slot = self._slots[domain, name]
            spellings = [s for s in label.split("|") if name_stems(s) and self._ontology.key(s) != DONTCARE]
            for spelling in spellings:
                if slot.label not in self._open:
                    closed.setdefault("".join(name_stems(spelling)), turn)
                elif spelling not in keys:
                    same = (keys[s] for s in spellings if s in keys and name_spans.same_name(s, spelling))
                    keys[spelling] = next(same, self._ontology.key(spelling))
                    values.setdefault(keys[spelling], _Value(slot, turn)).spellings.append(spelling)
        return values, closed

    def _locate(self, texts: list[str], values: dict[str, _Value]) -> list[_Span]:
        """The mentions of labelled values and known venues, in the order of the text."""
        labelled = Spellings()
        for key, value in values.items():
            for spelling in value.spellings:
                self._add(labelled, key, spelling)
        labelled_words = sorted({word for value in values.values() for s in value.spellings for word in name_stems(s)})

        @lru_cache(maxsize=None)
        def correct(word: str) -> str:
            if word in self._words or len(word) < 5:
                return word
            nearest = corrected(word, labelled_words)
            return nearest if nearest in labelled_words else self._correct(word)

        spans: list[_Span] = []
        for at, text in enumerate(texts):
            read = tokens(text)
            stems = [correct(token.stem) for token in read]
            runs: dict[tuple[int, int], Found] = {}
            for run in (*self._spellings.find(stems), *labelled.find(stems)):
                same = runs.get(run[:2], run)
                runs[run[:2]] = run._replace(whole=run.whole | same.whole, part=run.part | same.part)
            covered: set[int] = set()
            for run in sorted(runs.values(), key=lambda run: (run.first - run.last, run.first)):
                places = range(run.first, run.last + 1)
                start, end = read[run.first].start, read[run.last].end
                if not covered.isdisjoint(places) or (not run.whole and _BREAK.search(text, start, end)):
                    continue
                if name_spans.in_address(text, read, run):
                    covered.update(places)
                    continue
                if len(places) == 1 and not name_spans.enough_alone(text, read, run, stems[run.first], self._venues):
                    continue
                key = next(self._meanings(run, values, spans), "")
                if key or run.whole or run.first < run.last:
                    covered.update(places)
                if key:
                    spans.append(_Span(at, start, end, key))
        return sorted(spans)

    def _meanings(self, run: Found, values: dict[str, _Value], earlier: list[_Span]) -> Iterator[str]:
        """The values that a run may stand for, the likeliest first. An empty key is a value that is to stay."""
        labelled = run.whole & values.keys()
        if labelled or not run.whole <= self._venues.keys():
            yield min(labelled) if len(labelled) == 1 else ""
        labelled = run.part & values.keys()
        if len(labelled) == 1 and not any(span.key in run.whole for span in earlier):
            yield min(labelled)
        yield from sorted(run.whole)
        yield from (span.key for span in reversed(earlier) if span.key in run.part)

    def _supporting(self, texts: list[str], spans: list[_Span], lost: list[_Value], closed: dict[str, int]) -> set[str]:
        """The keys whose mentions a label may rest on: one that was not found, or "college" in "Clare College"."""
        needed = {word for value in lost for s in value.spellings for word in name_stems(s)} - GENERIC
        said = [(span, name_stems(texts[span.utterance][span.start : span.end])) for span in spans]
        keys = {span.key for span, stems in said if needed.intersection(stems)}
        for phrase, turn in closed.items():
            inside = [span for span, stems in said if span.utterance // 2 <= turn and phrase in "".join(stems)]
            if inside and len(phrase) > 3:
                so_far = "".join(token.stem for text in texts[: 2 * turn + 2] for token in tokens(text))
                if so_far.count(phrase) <= len(inside):
                    keys.update(span.key for span in inside)
        return keys

    def _fresh(self, draw: Draw, slot: Slot, old: str, rng: random.Random, used: str) -> str | None:
        """A drawn value that neither the ontology nor the dialogue has."""
        for _ in range(_ATTEMPTS):
            name = draw(slot, old, rng)
            if name is None:
                break
            bare = re.sub(r"^the ", "", name.lower())
            if bare.strip() and "|" not in name and bare not in used and self._ontology.key(name) not in self._taken:
                return name
        return None
