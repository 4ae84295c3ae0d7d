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


def show(title: str, summary: dict[str, Any]) -> str:
    """All that ``evaluate`` has found on a split."""
    ceiling = summary["ceiling"]
    reach = [
        ("gold values that the model has no way to output", percent(ceiling["out_of_reach"])),
        ("joint goal accuracy of a perfect model, at most", percent(ceiling["joint_goal_accuracy"])),
    ]
    parts = [f"{title}: {summary['dialogues']} dialogues, {summary['turns']} turns", headline(summary), table(reach)]
    extras = {"sgd": _sgd, "renamed": _renamed, "by_rule": rules, "by_typing": _typing}
    return "\n\n".join([*parts, breakdown(summary), *(part(summary) for key, part in extras.items() if key in summary)])


def rules(summary: dict[str, Any], key: str = "joint_goal_accuracy", heading: str = "joint, ConvLab's rule") -> str:
    rows = [
        (name, percent(own[key]), _difference(own), f"{own['p_value']:.3f}") for name, own in summary["by_rule"].items()
    ]
    return table([("nothing", percent(summary[key]), "", ""), *rows], ["left out", heading, "difference [95%]", "p"])


def _difference(paired: dict[str, Any]) -> str:
    value, low, high = (f"{100 * share:+.2f}" for share in (paired["difference"], *paired["interval"]))
    return f"{value} [{low}, {high}]"


def _renamed(summary: dict[str, Any]) -> str:
    own = summary["renamed"]
    rows = [(label, percent(summary[key]), percent(own[key])) for key, label in SCORE_LABELS.items() if key in own]
    notes = [
        ("difference by ConvLab's rule [95%]", _difference(own)),
        ("dialogues changed", own["dialogues_changed"]),
        ("gold values that the model does not know", own["unknown_values"]),
        ("of those, % that became a known value", percent(own["became_known"])),
    ]
    return f"{table(rows, ['', 'plain', 'renamed'])}\n\n{table(notes)}"


def _sgd(summary: dict[str, Any]) -> str:
    rows = []
    for group in ("all", "seen", "unseen"):
        own = summary["sgd"][group]
        shares = (own["joint_goal_accuracy"], own["average_goal_accuracy"])
        rows.append((group, own["services"], own["frames"], *("" if one is None else percent(one) for one in shares)))
    return table(rows, ["SGD's rule", "services", "frames", "joint goal accuracy", "average goal accuracy"])


def _typing(summary: dict[str, Any]) -> str:
    plain = summary["joint_goal_accuracy_exact"]
    rows = [(style, percent(score), percent(plain - score)) for style, score in summary["by_typing"].items()]
    return table(rows, ["typed with", "joint, exact match", "points lost"])
