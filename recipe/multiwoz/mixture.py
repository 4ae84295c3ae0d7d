"""What stage two reads: MultiWOZ with repaired labels, the written conversations, and composed everyday dialogues."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import islice
from random import Random
from typing import Iterator, Mapping, Sequence

from convlab_topk_dst.data.dialogues import Dialogue
from convlab_topk_dst.storage.checkpoint import Checkpoint
from convlab_topk_dst.training.samples import ROW_TOKENS, Row, filled_slots, packed, passages

from ..general.variation import turns_to_last_change
from .variation import Variation

SHARES = {"real": 44.0, "written": 28.0, "composed": 28.0}
"""Of the rows, in percent."""
_CUT_SHORT = 0.65


def mixed_rows(
    dialogues: Mapping[str, Sequence[Dialogue]],
    checkpoint: Checkpoint,
    count: int,
    shares: Mapping[str, float],
    seed: int,
) -> list[Row]:
    """``dialogues`` has those of each of ``shares``. A set is read again only once all of it has been read, and is
    spread evenly over the run."""
    variation = Variation(checkpoint)
    placed: list[tuple[float, Row]] = []
    for name, share in shares.items():
        random, due = Random(f"{seed} {name}"), round(count * share / sum(shares.values()))
        groups = _groups([replace(dialogue, split=name) for dialogue in dialogues[name]], random)
        for number, group in enumerate(islice(groups, due)):
            placed.append(((number + random.random()) / due, partial(variation.sample, group)))
    return [row for _, row in sorted(placed, key=lambda pair: pair[0])]


def _groups(dialogues: Sequence[Dialogue], random: Random) -> Iterator[list[Dialogue]]:
    while dialogues:
        shuffled = random.sample(dialogues, len(dialogues))
        cut = (
            _to_last_change(one) if one.split == "real" and random.random() < _CUT_SHORT else one for one in shuffled
        )
        yield from packed(cut, lambda dialogue: sum(passage.tokens for passage in passages(dialogue)), ROW_TOKENS)


def _to_last_change(dialogue: Dialogue) -> Dialogue:
    end = turns_to_last_change({}, list(map(filled_slots, dialogue.states)))
    return replace(dialogue, exchanges=dialogue.exchanges[:end], states=dialogue.states[:end], acts=dialogue.acts[:end])
