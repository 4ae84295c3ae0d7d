"""More dialogues in which the user refers back to venues, as in "a taxi from the museum to the hotel".

In MultiWOZ such rides mostly run one way, and a tracker learns that habit instead of reading the sentence. So train's
own sentences are replayed after other venues, in either direction. Data without such references is left as it is.
"""

from __future__ import annotations

import random
import re
from dataclasses import replace
from typing import Iterator, NamedTuple, Sequence

from convlab_topk_dst.data.dialogues import Act, Dialogue, Exchange
from convlab_topk_dst.storage.checkpoint import Checkpoint


class _Sentence(NamedTuple):
    parts: list[str | int]
    """Text, and 0 or 1 where it refers to the venue of the first or the second of ``slots``."""
    slots: list[int]
    others: dict[int, str]
    """The keys that it says outright, by position."""
    acts: frozenset[Act] | None


class References:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._ontology, self._featurizer = checkpoint.ontology, checkpoint.featurizer
        ontology = self._ontology
        self._names = [ontology.index[label] for label in ontology.venues]
        self._referring = [
            position
            for position, slot in enumerate(ontology.slots)
            if len(ontology.venues.keys() & set(slot.sources)) > 1
        ]
        nouns = {noun for at in self._names for key in ontology.slots[at].values for noun in self._nouns(at, key)}
        self._noun = re.compile(rf"\b({'|'.join(map(re.escape, sorted(nouns, key=len, reverse=True)))})\b", re.I)

    def replay(self, dialogues: Sequence[Dialogue], share: float, seed: int) -> list[Dialogue]:
        """The dialogues, some with a new last turn, and ``share`` as many short ones made of two openings."""
        usable = share and len(self._referring) == 2
        sentences = [found for dialogue in dialogues for found in self._sentences(dialogue)] if usable else []
        if not sentences:
            return list(dialogues)
        rng, result = random.Random(seed), []
        for dialogue in dialogues:
            ended = len(dialogue.states) > 1 and dialogue.states[-2] == dialogue.states[-1]
            result.append(ended and self._with_last_turn(dialogue, rng.choice(sentences), rng) or dialogue)
        longer = (dialogue for dialogue in dialogues if len(dialogue.states) > 1)
        openings = [dialogue for dialogue in longer if len(self._named(self._keys(dialogue, 0))) == 1]
        wanted = round(share * len(dialogues)) if len(openings) > 1 else 0
        joined = (self._joined(*rng.sample(openings, 2)) for _ in range(3 * wanted))
        made = (self._with_last_turn(dialogue, rng.choice(sentences), rng) for dialogue in joined)
        return [*result, *[dialogue for dialogue in made if dialogue][:wanted]]

    def _keys(self, dialogue: Dialogue, turn: int) -> list[str]:
        return self._ontology.keys(dialogue.states[turn] or {})

    def _named(self, keys: list[str]) -> list[int]:
        return [at for at in self._names if keys[at] in self._ontology.slots[at].database]

    def _nouns(self, position: int, key: str) -> list[str]:
        """What a venue is called once it is known: its domain, or its type."""
        ontology, slot = self._ontology, self._ontology.slots[position]
        label = f"{slot.domain}/type"
        kind = ontology.venues[slot.label].get(key, {}).get(label)
        return [slot.domain, *([ontology.slots[ontology.index[label]].spell(kind)] if kind else [])]

    def _sentences(self, dialogue: Dialogue) -> Iterator[_Sentence]:
        """The turn that fills both referring slots at once, if it calls a venue by a noun and neither by name."""
        for turn in range(1, len(dialogue.states)):
            before, after = self._keys(dialogue, turn - 1), self._keys(dialogue, turn)
            if not any(after[at] for at in self._referring):
                continue
            sources = [at for slot in self._referring for at in self._named(after) if after[at] == after[slot]]
            others = {at: key for at, key in enumerate(after) if key != before[at] and at not in self._referring}
            text = dialogue.exchanges[turn].user
            said = self._featurizer.turn(Exchange("", text)).said()
            if len(set(sources)) != 2 or any(after[at] in said for at in sources) or not {*others.values()} <= said:
                return
            meant = {noun: side for side, at in enumerate(sources) for noun in self._nouns(at, after[at])}
            parts = self._noun.split(text)
            if parts[1:] and all(noun.lower() in meant for noun in parts[1::2]):
                marked = [meant[part.lower()] if at % 2 else part for at, part in enumerate(parts)]
                yield _Sentence(marked, self._referring, others, dialogue.acts[turn])
            return

    def _joined(self, first: Dialogue, second: Dialogue) -> Dialogue:
        """Both openings, each with its answer, and a last turn still to be written."""
        both = [later or earlier for earlier, later in zip(self._keys(first, 0), self._keys(second, 0))]
        exchanges = [
            first.exchanges[0],
            first.exchanges[1]._replace(user=second.exchanges[0].user),
            second.exchanges[1],
        ]
        states = [first.states[0], self._ontology.state(both), None]
        return Dialogue(first.id, first.split, exchanges, states, [first.acts[0], second.acts[0], None])

    def _with_last_turn(self, dialogue: Dialogue, sentence: _Sentence, rng: random.Random) -> Dialogue | None:
        keys = self._keys(dialogue, -2)
        venues = self._named(keys)
        if len(venues) != 2 or any(keys[at] for at in sentence.slots):
            return None
        rng.shuffle(venues)
        nouns = [rng.choice(self._nouns(at, keys[at])) for at in venues]
        text = "".join(part if isinstance(part, str) else nouns[part] for part in sentence.parts)
        changes = {**sentence.others, **{slot: keys[at] for slot, at in zip(sentence.slots, venues)}}
        return replace(
            dialogue,
            exchanges=[*dialogue.exchanges[:-1], dialogue.exchanges[-1]._replace(user=text)],
            states=[*dialogue.states[:-1], self._ontology.state([changes.get(at, key) for at, key in enumerate(keys)])],
            acts=[*dialogue.acts[:-1], sentence.acts],
        )
