"""Two trackers' prediction files against each other."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple, Sequence

from ..data.dialogues import Dialogue, State, parse_state
from ..data.reading import read_json
from ..errors import TrackerError
from .metrics import Comparison, squash
from .significance import Estimate, by_dialogue, ratio, wilcoxon

_TURN_NUMBERS = ("user_turn", "utt_idx", "turn_id")
_MOST_DIFFERING = 0.7
"""Another release's labels differ on up to 40% of the turns. Other dialogues differ on nearly all."""


class Difference(NamedTuple):
    """By ConvLab's rule. A difference is the second tracker's figure less the first's."""

    first: Estimate
    second: Estimate
    difference: Estimate
    p_value: float
    by_slot: dict[str, Estimate]
    doubts: list[str]
    """What the reader should know of how the files' rows were matched with the turns."""


def compare_files(first: Path, second: Path, dialogues: Sequence[Dialogue]) -> Difference:
    """The gold states are the dialogues' own."""
    gold = [state or {} for dialogue in dialogues for state in dialogue.states]
    files = [_read_predictions(path, dialogues, gold) for path in (first, second)]
    one, other = (Comparison(gold, predicted) for predicted, _ in files)
    turns = [len(dialogue.states) for dialogue in dialogues]
    before, after = (by_dialogue(comparison.right.all(1), turns) for comparison in (one, other))
    gains = by_dialogue(other.right, turns) - by_dialogue(one.right, turns)
    scored = by_dialogue(one.scored, turns)
    return Difference(
        ratio(before, turns),
        ratio(after, turns),
        ratio(after - before, turns),
        wilcoxon((after - before) / turns),
        {"/".join(slot): ratio(gains[:, column], scored[:, column]) for column, slot in enumerate(one.slots)},
        list(dict.fromkeys(doubt for _, doubt in files if doubt)),
    )


def _read_predictions(path: Path, dialogues: Sequence[Dialogue], gold: Sequence[State]) -> tuple[list[State], str]:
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
    order, by_turn = _order(rows, dialogues, path)
    ours, theirs = list(map(_filled, gold)), [_filled(states[at][0]) for at in order]
    differing = int((~Comparison(gold, [states[at][0] for at in order]).right.all(1)).sum())
    found = f"{differing} of the {len(gold)} gold states in {path} differ from the split's"
    if ours != theirs and Counter(ours) == Counter(theirs):
        raise TrackerError(
            f"{path} has the split's turns in another order; give each row its dialogue_id and user_turn"
        )
    if differing > _MOST_DIFFERING * len(gold):
        raise TrackerError(f"{found}: it has other dialogues, or another order")
    cause = (
        "" if by_turn else " Its rows were taken in order, which is right only if they have another release's labels."
    )
    return [states[at][1] for at in order], f"{found}, which are the ones scored.{cause}" if differing else ""


def _filled(state: State) -> frozenset[tuple[str, str, str]]:
    return frozenset(
        (domain, slot, squash(value)) for domain in state for slot, value in state[domain].items() if value
    )


def _order(rows: Sequence[dict[str, Any]], dialogues: Sequence[Dialogue], path: Path) -> tuple[list[int], bool]:
    """The row of each of the split's turns, and whether ids and turn numbers said so."""
    places: dict[str, list[int]] = {}
    for at, row in enumerate(rows):
        places.setdefault(str(row.get("dialogue_id", "")), []).append(at)
    ids = {dialogue.id for dialogue in dialogues}
    if len(ids) < len(dialogues) or ids.isdisjoint(places):
        return list(range(len(rows))), False
    field = next((name for name in _TURN_NUMBERS if all(str(row.get(name)).isdecimal() for row in rows)), None)
    order = []
    for dialogue in dialogues:
        by_turn = {int(rows[at][field]) if field else at: at for at in places.get(dialogue.id, [])}
        if len(by_turn) != len(dialogue.states):
            raise TrackerError(
                f"{path} has {len(by_turn)} of the {len(dialogue.states)} turns of dialogue {dialogue.id}"
            )
        order += [by_turn[turn] for turn in sorted(by_turn)]
    return order, field is not None
