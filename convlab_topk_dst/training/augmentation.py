"""Make each draw of a dialogue differ: other names, other typing, and less help from the dictionary."""

from __future__ import annotations

import re
from dataclasses import replace
from random import Random

from ..data.dialogues import Dialogue, Exchange, State
from ..data.renaming import Renamer
from ..ontology.slots import Slot
from ..recipes import COMPOSED, invented
from ..runtime.inputs import Turn
from ..storage.checkpoint import Checkpoint
from ..text.speech import as_recognised
from .labels import Example, label
from .presets import TrainingConfig

_FEW_VALUES = 32
_RENAMED_VALUES = 0.85
"""Of a renamed dialogue's values. The others stay, since people mix names that we know with those that we don't."""
_MARKS = re.compile(r"[.,?!]+(?=\s|$)")


class Augmenter:
    def __init__(self, checkpoint: Checkpoint, config: TrainingConfig) -> None:
        self._checkpoint, self._config = checkpoint, config
        ontology = checkpoint.ontology
        small = (slot for slot in ontology.slots if slot.kind == "text" and len(slot.values) <= _FEW_VALUES)
        self._small = {key for slot in small for key in slot.values}
        self._renamer = Renamer(ontology, {slot.label for slot in ontology.slots if slot.open})
        self._swapper = Renamer(ontology, {slot.label for slot in ontology.slots if slot.database}, known=True)

    def __call__(self, dialogue: Dialogue, first: int, random: Random) -> Example:
        if self._config.ending_dropout and random.random() < self._config.ending_dropout:
            dialogue = _to_last_change(dialogue, first)
        if dialogue.split != COMPOSED:
            dialogue = self._rename(dialogue, random)
        example = self._hide_mentions(label(self._checkpoint, self._retype(dialogue, random), first), random)
        exact = self._config.exact_labels == "all" or self._config.exact_labels == dialogue.split == COMPOSED
        return example._replace(turns=[self._drop_words(turn, random) for turn in example.turns], exact=exact)

    def _rename(self, dialogue: Dialogue, random: Random) -> Dialogue:
        if random.random() < self._config.renaming:
            return self._renamer(dialogue, invented.draw, random, _RENAMED_VALUES, times=random.random() < 0.5)
        if self._config.value_swaps:
            return self._swapper(dialogue, self._rival, random, self._config.value_swaps, times=False)
        return dialogue

    def _rival(self, slot: Slot, old: str, random: Random) -> str | None:
        """Another venue of the same domain."""
        venues = self._checkpoint.ontology.venues.get(slot.label)
        return slot.spell(random.choice(list(venues))) if venues else None

    def _retype(self, dialogue: Dialogue, random: Random) -> Dialogue:
        exchanges = dialogue.exchanges
        if random.random() < self._config.speech:
            both = random.random() < 0.3
            exchanges = [
                Exchange(as_recognised(system, random) if both else system, as_recognised(user, random))
                for system, user in exchanges
            ]
        elif random.random() < self._config.punctuation_dropout:
            exchanges = [Exchange(*(_MARKS.sub("", text) for text in exchange)) for exchange in exchanges]
        return replace(dialogue, exchanges=exchanges)

    def _hide_mentions(self, example: Example, random: Random) -> Example:
        """Leave some values of small slots to value matching, which then learns from "cheap" to read "affordable"."""
        keys = sorted({m.key for turn in example.turns for m in turn.mentions} & self._small)
        hidden = {key for key in keys if random.random() < self._config.mention_dropout}
        turns = [turn._replace(mentions=[m for m in turn.mentions if m.key not in hidden]) for turn in example.turns]
        return example._replace(turns=turns)

    def _drop_words(self, turn: Turn, random: Random) -> Turn:
        """The papers drop words of the history alone. In a window, every exchange is a later one's history."""
        model, tokens = self._checkpoint.model, list(turn.tokens)
        for at in range(1, turn.user_start if model.reads_state else len(tokens)):
            if random.random() < self._config.word_dropout and tokens[at] != model.shape.sep:
                tokens[at] = model.shape.unknown
        return turn._replace(tokens=tokens)


def _to_last_change(dialogue: Dialogue, first: int) -> Dialogue:
    """Without the turns after it, but with the turn ``first`` at least. One more spelling of a value is no change."""
    states = [{}, *map(_filled, dialogue.states)]
    changes = (
        end
        for end, (old, new) in enumerate(zip(states, states[1:]), 1)
        if any(old.get(slot, set()).isdisjoint(new.get(slot, ())) for slot in {*old, *new})
    )
    end = max([first + 1, *changes])
    return replace(dialogue, **{name: getattr(dialogue, name)[:end] for name in ("exchanges", "states", "acts")})


def _filled(state: State | None) -> dict[tuple[str, str], set[str]]:
    """The spellings of each slot's value."""
    return {
        (domain, name): set(value.lower().split("|"))
        for domain, slots in (state or {}).items()
        for name, value in slots.items()
        if value
    }
