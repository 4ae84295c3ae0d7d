"""Repair labels that crowd workers entered a turn or two late."""

from __future__ import annotations

from typing import Sequence

from ..data.mentions import Form
from ..inputs import Turn

_MOST_TURNS_LATE = 3


def move_late_labels(turns: Sequence[Turn], labels: list[list[str]]) -> list[list[str]]:
    """Start each value at the turn in which the user says it, unless another slot took that mention."""
    said = [{m.key for m in turn.mentions if m.first >= turn.user_start and m.form != Form.NESTED} for turn in turns]
    before = [[""] * len(labels[0]), *labels]
    repaired = [list(keys) for keys in labels]
    for at, keys in enumerate(labels):
        for slot, key in enumerate(keys):
            if not key or key == before[at][slot] or key in said[at]:
                continue
            for back in range(at - 1, max(at - _MOST_TURNS_LATE, 0) - 1, -1):
                if key in labels[back]:
                    break
                if key in said[back]:
                    for between in range(back, at):
                        repaired[between][slot] = key
                    break
                if labels[back][slot] != before[back][slot]:
                    break
    return repaired
