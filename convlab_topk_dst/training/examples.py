"""The training dialogues: kept on disk, and drawn in batches of like length."""

from __future__ import annotations

import json
import math
from pathlib import Path
from typing import Any, Iterator, Sequence

import numpy as np
from datasets import Dataset, load_from_disk

from ..data.dialogues import Dialogue, Exchange
from ..ontology.slots import DONTCARE, EMPTY, State
from ..recipes import COMPOSED
from ..runtime.inputs import Turn
from ..storage.checkpoint import Checkpoint
from ..support.files import staged

_MOST_TOKENS = 1024
"""A longer dialogue is learnt in pieces, which keeps memory bounded."""


class Examples:
    """Each is a dialogue up to some turn, and the first of its turns that is learnt from."""

    def __init__(self, folder: Path, composed_share: float = 1.0) -> None:
        """An epoch has all the real dialogues, and the next ``composed_share`` of the composed ones."""
        self._rows: Any = load_from_disk(str(folder), keep_in_memory=True)  # A mapped file may not be deletable.
        self._lengths, self._hard, composed = (np.array(self._rows[key][:]) for key in ("length", "hard", "composed"))
        self._real, self._composed = np.flatnonzero(~composed), np.flatnonzero(composed)
        self._composed_share = composed_share

    @staticmethod
    def write(folder: Path, checkpoint: Checkpoint, dialogues: Sequence[Dialogue]) -> None:
        rows = []
        for dialogue in dialogues:
            unlabelled = json.dumps(sorted(_left_out(checkpoint, dialogue)))
            shared = {"unlabelled": unlabelled, "composed": dialogue.split == COMPOSED}
            rows += [{**row, **shared} for row in _rows(checkpoint, dialogue)]
        with staged(folder) as draft:
            Dataset.from_list(rows).save_to_disk(str(draft))

    def __len__(self) -> int:
        return len(self._lengths)

    def __getitem__(self, place: int) -> tuple[Dialogue, int]:
        split, exchanges, states, acts, first = json.loads(self._rows[int(place)]["example"])
        acts = [None if turn_acts is None else frozenset(map(tuple, turn_acts)) for turn_acts in acts]
        return Dialogue("", split, [Exchange(*exchange) for exchange in exchanges], states, acts), first

    def unlabelled(self, place: int) -> set[str]:
        """The domains of which an example teaches nothing, not even to stay empty."""
        return set(json.loads(self._rows[int(place)]["unlabelled"]))

    def count_batches(self, size: int, tokens: int) -> int:
        lengths = self._lengths[self._of_epoch(0)]
        return min(math.ceil(lengths.sum() / tokens if tokens else len(lengths) / size), len(lengths))

    def batches(
        self, count: int, by_tokens: bool, emphasis: float, random: np.random.Generator, epoch: int
    ) -> list[np.ndarray]:
        """As many draws as the epoch has examples, each drawn as near its due as whole numbers allow."""
        shuffled = random.permutation(self._of_epoch(epoch))
        total, due = len(shuffled), (1 + emphasis * self._hard[shuffled].clip(max=3)).cumsum()
        drawn = shuffled[due.searchsorted((np.arange(total) + 0.5) * due[-1] / total)]
        # Lengths are blurred a little, so that the batches differ between epochs.
        order = drawn[np.argsort(self._lengths[drawn] * random.uniform(0.96, 1.04, total))]
        sizes, ends = (self._lengths[order] if by_tokens else np.ones(total)).cumsum(), np.arange(1, count)
        cuts = sizes.searchsorted(ends * sizes[-1] / count, "right")
        batches = np.split(order, np.maximum.accumulate(cuts - ends).clip(0, total - count) + ends)
        return [batches[place] for place in random.permutation(count)]

    def _of_epoch(self, epoch: int) -> np.ndarray:
        count = round(self._composed_share * len(self._composed))
        return np.concatenate([self._real, np.roll(self._composed, -epoch * count)[:count]])


def _left_out(checkpoint: Checkpoint, dialogue: Dialogue) -> set[str]:
    """The domains of a large ontology that the states lack. In SGD, one may be the very like of the dialogue's own."""
    domains = checkpoint.model.schema.domains
    if checkpoint.model.narrow(dialogue.domains) is None:
        return set()
    return set(domains).difference(*(state or {} for state in dialogue.states))


def _without_empty_slots(state: State) -> State:
    filled = {domain: {name: value for name, value in slots.items() if value} for domain, slots in state.items()}
    return {domain: slots for domain, slots in filled.items() if slots}


def _rows(checkpoint: Checkpoint, dialogue: Dialogue) -> Iterator[dict[str, Any]]:
    turns = list(map(checkpoint.featurizer.turn, dialogue.exchanges))
    lengths = [len(turn.tokens) for turn in turns]
    keys = [checkpoint.ontology.keys(state or {}) for state in dialogue.states]
    hard = list(_rare_changes(turns, keys))
    states = [_without_empty_slots(state or {}) for state in dialogue.states]
    acts = [None if turn_acts is None else sorted(turn_acts) for turn_acts in dialogue.acts]
    whole, first = checkpoint.model.reads_state, 0
    for end in range(1, len(turns) + 1):
        if whole or end == len(turns) or sum(lengths[first : end + 1]) > _MOST_TOKENS:
            # The papers' input never holds more than 512 tokens, so never more exchanges than that.
            start = max(end - 512 if whole else first - 1, 0)
            example = [dialogue.split, dialogue.exchanges[start:end], states[start:end], acts[start:end], first - start]
            length = min(sum(lengths[start:end]), 512) if whole else sum(lengths[first:end])
            yield {"example": json.dumps(example), "length": length, "hard": sum(hard[first:end])}
            first = end


def _rare_changes(turns: Sequence[Turn], labels: list[list[str]]) -> Iterator[int]:
    """For each turn, the changes to ``dontcare`` and to a value that only an earlier exchange mentions.

    A change to ``no``, which is rarer still, counts three times.
    """
    earlier = {DONTCARE}
    for turn, before, after in zip(turns, [[EMPTY] * len(labels[0]), *labels], labels):
        said = {mention.key for mention in turn.mentions}
        changed = [new for old, new in zip(before, after) if new != old]
        yield sum(new in earlier and new not in said for new in changed) + 3 * changed.count("no")
        earlier |= said & set(after)
