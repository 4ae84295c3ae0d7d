"""Training examples: tokenised once, kept on disk, and drawn in batches of like length."""

from __future__ import annotations

import json
import math
from pathlib import Path
from typing import Any, Iterator, NamedTuple, Sequence

import numpy as np
from datasets import Dataset, load_from_disk

from ..data.dialogues import Dialogue
from ..evaluation.scoring import is_labelled
from ..ontology.mentions import Mention
from ..ontology.slots import DONTCARE, EMPTY
from ..recipes.multiwoz.repair import repair
from ..runtime.inputs import Turn
from ..storage.checkpoint import Checkpoint
from ..support.files import staged

UNLABELLED = -1
_MOST_TOKENS = 1024
"""A longer dialogue is learnt in pieces, which keeps memory bounded."""


class Example(NamedTuple):
    turns: list[Turn]
    before: list[str]
    """Each slot's key before the first turn."""
    labels: list[list[str]]
    """Each slot's key after each turn."""
    acts: list[list[int]]
    """1, 0 or ``UNLABELLED`` for each act at each turn."""


class Examples:
    def __init__(self, folder: Path) -> None:
        self._rows: Any = load_from_disk(str(folder))
        self._lengths, self._hard = (np.array(self._rows[column][:]) for column in ("length", "hard"))

    @staticmethod
    def write(folder: Path, checkpoint: Checkpoint, dialogues: Sequence[Dialogue], repaired: bool) -> None:
        rows = [_row(example) for dialogue in dialogues for example in _examples(checkpoint, dialogue, repaired)]
        with staged(folder) as draft:
            Dataset.from_list(rows).save_to_disk(str(draft))

    def __len__(self) -> int:
        return len(self._lengths)

    def __getitem__(self, place: int) -> Example:
        turns, before, labels, acts = json.loads(self._rows[int(place)]["example"])
        turns = [Turn(tokens, start, [Mention(*mention) for mention in found]) for tokens, start, found, _ in turns]
        return Example(turns, before, labels, acts)

    def batches(self, size: int, emphasis: float, random: np.random.Generator) -> list[np.ndarray]:
        """One epoch: as many draws as there are examples, each drawn as near its due as whole numbers allow."""
        shuffled = random.permutation(len(self))
        due = (1 + emphasis * self._hard[shuffled].clip(max=3)).cumsum()
        drawn = shuffled[due.searchsorted((np.arange(len(self)) + 0.5) * due[-1] / len(self))]
        # Lengths are blurred a little, so that the batches differ between epochs.
        order = drawn[np.argsort(self._lengths[drawn] * random.uniform(0.96, 1.04, len(self)))]
        batches = np.array_split(order, math.ceil(len(self) / size))
        return [batches[place] for place in random.permutation(len(batches))]


def _row(example: Example) -> dict[str, Any]:
    """``hard`` counts the changes to ``dontcare`` and to a value that only an earlier exchange mentions.

    A change to ``no``, which is rarer still, counts three times.
    """
    earlier, hard = {DONTCARE}, 0
    for turn, before, after in zip(example.turns, [example.before, *example.labels], example.labels):
        said = {mention.key for mention in turn.mentions}
        hard += sum(new != old and new in earlier and new not in said for old, new in zip(before, after))
        hard += 3 * sum(new == "no" != old for old, new in zip(before, after))
        earlier |= said & set(after)
    return {"example": json.dumps(example), "length": sum(len(turn.tokens) for turn in example.turns), "hard": hard}


def _examples(checkpoint: Checkpoint, dialogue: Dialogue, repaired: bool) -> Iterator[Example]:
    ontology, featurizer = checkpoint.ontology, checkpoint.featurizer
    turns = [featurizer.turn(exchange) for exchange in dialogue.exchanges]
    labels = [ontology.keys(state or {}) for state in dialogue.states]
    labels, requests = repair(dialogue, turns, labels, ontology) if repaired else (labels, dialogue.acts)
    before = [[EMPTY] * len(ontology.slots), *labels]
    acts = [
        [int(act in own) if own is not None and is_labelled(act, own) else UNLABELLED for act in ontology.acts]
        for own in requests
    ]
    if not checkpoint.model.config.windowed:
        for at in range(len(turns)):
            yield Example([featurizer.with_history(turns[: at + 1], before[at])], before[at], [labels[at]], [acts[at]])
        return
    start = length = 0
    for end, turn in enumerate(turns, 1):
        length += len(turn.tokens)
        if end == len(turns) or length + len(turns[end].tokens) > _MOST_TOKENS:
            yield Example(turns[start:end], before[start], labels[start:end], acts[start:end])
            start, length = end, 0
