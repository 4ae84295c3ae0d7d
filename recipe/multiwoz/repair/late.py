"""Move labels that come some turns after their words."""

from __future__ import annotations

from typing import Sequence

from convlab_topk_dst.runtime.turns import Turn

_MOST_TURNS_LATE = 3


def move_late_labels(turns: Sequence[Turn], labels: list[list[str]]) -> list[list[str]]:
    """Start each value at the turn in which it is said, unless another slot took that mention.

    The system's offer counts only for a label whose own exchange does not mention it at all.
    """
    said = [turn.said() for turn in turns]
    heard = [turn.heard() for turn in turns]
    before = [[""] * len(labels[0]), *labels]
    repaired = [list(keys) for keys in labels]
    for at, keys in enumerate(labels):
        for slot, key in enumerate(keys):
            if not key or key == before[at][slot] or key in said[at]:
                continue
            for back in range(at - 1, max(at - _MOST_TURNS_LATE, 0) - 1, -1):
                if key in labels[back]:
                    break
                if key in said[back] or (key in heard[back] and key not in heard[at] and back == at - 1):
                    for between in range(back, at):
                        repaired[between][slot] = key
                    break
                if labels[back][slot] != before[back][slot]:
                    break
    return repaired
