"""Two trackers' prediction files against each other."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple, Sequence

import numpy as np

from ..data.dialogues import Dialogue, State, parse_state
from ..data.reading import read_json
from ..errors import TrackerError
from .metrics import Comparison
from .significance import Estimate, by_dialogue, ratio, wilcoxon


class Difference(NamedTuple):
    """By ConvLab's rule. A difference is the second tracker's figure less the first's."""

    first: Estimate
    second: Estimate
    difference: Estimate
    p_value: float
    by_slot: dict[str, Estimate]


def compare_files(first: Path, second: Path, dialogues: Sequence[Dialogue]) -> Difference:
    """The gold states are the dialogues' own."""
    gold = [state or {} for dialogue in dialogues for state in dialogue.states]
    one, other = (Comparison(gold, _read_predictions(path, gold)) for path in (first, second))
    turns = [len(dialogue.states) for dialogue in dialogues]
    before, after = (by_dialogue(comparison.right.all(1), turns) for comparison in (one, other))
    gains = by_dialogue(other.right, turns) - by_dialogue(one.right, turns)
    return Difference(
        ratio(before, turns),
        ratio(after, turns),
        ratio(after - before, turns),
        wilcoxon((after - before) / turns),
        {"/".join(slot): ratio(gains[:, column], turns) for column, slot in enumerate(one.slots)},
    )


def _read_predictions(path: Path, gold: Sequence[State]) -> list[State]:
    rows = read_json(path)
    try:
        pairs = [(row["state"], row["predictions"]["state"]) for row in rows]
    except (KeyError, TypeError):
        raise TrackerError(
            f"{path} is no prediction file: a list of rows with 'state' and 'predictions.state'"
        ) from None
    if len(pairs) != len(gold):
        raise TrackerError(f"{path} has {len(pairs)} rows, but the split has {len(gold)} user turns; check --split")
    states = [[parse_state(state, f"row {number} of {path}") for state in pair] for number, pair in enumerate(pairs, 1)]
    # Another release's labels differ on some turns. Rows in another order differ on nearly all.
    if np.mean(Comparison(gold, [own for own, _ in states]).right.all(1)) < 0.3:
        raise TrackerError(f"the gold states in {path} are not the split's: it has other dialogues, or another order")
    return [predicted for _, predicted in states]
