"""The gold values that a model has no way to output, however well it is trained. No network is run."""

from __future__ import annotations

import random
import sys
from collections import Counter
from functools import lru_cache
from typing import Any, Iterator, Sequence

from ..data.dialogues import Dialogue, day_of
from ..modeling.paper import PaperModel
from ..ontology.shifts import shifted_key
from ..ontology.slots import EMPTY, Slot
from ..runtime.spelled import SpanSearch
from ..storage.checkpoint import Checkpoint
from ..storage.score_names import percent
from ..text.types import is_relative

WARN_ABOVE = 0.05
_SAMPLE, _SLOTS_NAMED = 500, 3


class Ceiling:
    """Counts each filled slot of each turn. Another spelling of a value, or either of ``a|b``, counts as the value."""

    def __init__(self, checkpoint: Checkpoint, dialogues: Sequence[Dialogue]) -> None:
        self._checkpoint, self._ontology = checkpoint, checkpoint.ontology
        schema = checkpoint.model.schema
        self._candidates = [{schema.values[at] for at in row.nonzero()[:, 0].tolist()} for row in schema.candidates]
        self._sources = [row.nonzero()[:, 0].tolist() for row in schema.sources]
        self._values = self._turns = self._lost_turns = 0
        self._lost: Counter[int] = Counter()
        self._examples: dict[int, str] = {}
        for dialogue in dialogues:
            for gold, lost in self._follow(dialogue):
                self._values, self._turns = self._values + len(gold), self._turns + 1
                self._lost_turns += bool(lost)
                self._lost.update(lost)
                for position in lost:
                    self._examples.setdefault(position, gold[position])

    @property
    def share(self) -> float:
        return sum(self._lost.values()) / max(self._values, 1)

    def summary(self) -> dict[str, Any]:
        """``joint_goal_accuracy`` is the share of turns that have no such value."""
        return {
            "values": self._values,
            "out_of_reach": self.share,
            "joint_goal_accuracy": 1 - self._lost_turns / max(self._turns, 1),
            "by_slot": {self._ontology.slots[position].label: count for position, count in self._lost.most_common()},
        }

    def warn(self, name: str) -> None:
        """If the share is large, say on standard error which slots lose most, and why."""
        if self.share > WARN_ABOVE:
            best = percent(self.summary()["joint_goal_accuracy"])
            lines = [
                f"warning: the model has no way to output {percent(self.share)}% of the gold values ({name}), "
                f"so its joint goal accuracy cannot pass {best}. Most are in:"
            ]
            for position, count in self._lost.most_common(_SLOTS_NAMED):
                slot = self._ontology.slots[position]
                lines.append(f"  {slot.label}: {count}, such as {self._examples[position]!r}; {_cause(slot)}")
            print("\n".join(lines), file=sys.stderr)

    def _follow(self, dialogue: Dialogue) -> Iterator[tuple[dict[int, str], list[int]]]:
        """Each turn's gold values by their slots' positions, and the positions of those that are out of reach."""
        ontology, slots, model = self._ontology, self._ontology.slots, self._checkpoint.model
        states = [
            {
                ontology.index[f"{d}/{s}"]: value
                for d, held in (state or {}).items()
                for s, value in held.items()
                if value
            }
            for state in dialogue.states
        ]
        filled = dict.fromkeys(pair for state in states for pair in state.items())
        search = SpanSearch(ontology, ((slots[at], spelling) for at, value in filled for spelling in value.split("|")))
        featurizer = self._checkpoint.featurizer
        featurizer = featurizer.on(day_of(dialogue.exchanges) or featurizer.today)

        @lru_cache(maxsize=None)
        def spelled(number: int) -> tuple[set[str], set[str]]:
            turn = featurizer.turn(dialogue.exchanges[number])
            return {mention.key for mention in turn.mentions}, {span.key for span in search(turn)}

        def is_shifted(at: int, key: str, number: int) -> bool:
            shifts = list(filter(is_relative, spelled(number)[0]))
            before = [min(held.get(position) or [EMPTY]) for position in range(len(slots))]
            starts = (source for source in self._sources[at] if source < len(slots))
            return any(shifted_key(shift, at, start, before, ontology) == key for start in starts for shift in shifts)

        def reaches(at: int, key: str, number: int) -> bool:
            if key in self._candidates[at] or isinstance(model, PaperModel):
                return key in self._candidates[at]
            if slots[at].kind == "list":
                return slots[at].joined(slots[at].items(key)) == key
            copied = slots[at].takes(key) and any(key in held.get(source, ()) for source in self._sources[at])
            if copied or key in held.get(at, ()) or (ontology.typed and is_shifted(at, key, number)):
                return True
            window = map(spelled, range(number, max(number - model.config.window, 0) - 1, -1))
            looked_for = at in featurizer.finder.slots_of(key)
            return any((looked_for and key in said) or (slots[at].open and key in spans) for said, spans in window)

        held: dict[int, set[str]] = {}
        for number, state in enumerate(states):
            keys = {
                at: {ontology.key(spelling, slots[at]) for spelling in value.split("|")} for at, value in state.items()
            }
            held = {
                at: {key for key in accepted - {EMPTY} if reaches(at, key, number)} for at, accepted in keys.items()
            }
            yield state, [at for at in state if not held[at]]


def report_ceiling(checkpoint: Checkpoint, dialogues: Sequence[Dialogue], name: str) -> Ceiling:
    """Print the share on standard error, with a warning if it is large. Of many dialogues a sample is read."""
    if len(dialogues) > _SAMPLE:
        dialogues, name = random.Random(0).sample(list(dialogues), _SAMPLE), f"{name}, a sample of {_SAMPLE}"
    ceiling = Ceiling(checkpoint, dialogues)
    print(f"{name}: the model has no way to output {percent(ceiling.share)}% of the gold values", file=sys.stderr)
    ceiling.warn(name)
    return ceiling


def _cause(slot: Slot) -> str:
    if not slot.values:
        return "training never fills the slot, or it holds only results"
    if slot.open or slot.kind != "text":
        return "the dialogue has not said them in a form that the model reads"
    return "the slot takes only its listed values (see add_values, and is_categorical in the ontology)"
