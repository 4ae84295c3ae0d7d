"""Figures as text."""

from __future__ import annotations

from typing import Any, Sequence

from tabulate import tabulate

from ..storage.score_names import SCORE_LABELS, percent

_COLUMNS = {"joint_goal_accuracy": "joint", "slot_accuracy": "slot accuracy", "slot_f1": "slot F1"}


def table(rows: Sequence[Sequence[Any]], headers: Sequence[str] = ()) -> str:
    alignment = ["left", *["right"] * (len(rows[0]) - 1)] if rows else None
    return tabulate(rows, headers, "simple" if headers else "plain", disable_numparse=True, colalign=alignment)


def headline(summary: dict[str, Any]) -> str:
    return table([(label, percent(summary[key])) for key, label in SCORE_LABELS.items() if key in summary])


def breakdown(summary: dict[str, Any]) -> str:
    parts = []
    for kind, keys in (("domain", list(_COLUMNS)), ("slot", list(_COLUMNS)[1:])):
        rows = [(name, *(percent(scores[key]) for key in keys)) for name, scores in summary[f"by_{kind}"].items()]
        parts.append(table(rows, [kind, *(_COLUMNS[key] for key in keys)]))
    return "\n\n".join(parts)
