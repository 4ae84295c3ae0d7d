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
    opening = [f"{title}: {summary['dialogues']} dialogues, {summary['turns']} turns", *_left_out(summary)]
    parts = ["\n".join(opening), headline(summary), table(reach)]
    extras = {"sgd": _sgd, "renamed": _renamed, "by_rule": rules, "by_typing": _typing}
    return "\n\n".join([*parts, breakdown(summary), *(part(summary) for key, part in extras.items() if key in summary)])


def _left_out(summary: dict[str, Any]) -> list[str]:
    sides = {"only_in_data": "the tracker lacks", "only_in_tracker": "the data lacks"}
    left_out = summary.get("left_out", {})
    return [f"not scored, since {sides[side]} them: {', '.join(slots)}" for side, slots in left_out.items() if slots]


def rules(summary: dict[str, Any], key: str = "joint_goal_accuracy", heading: str = "joint, ConvLab's rule") -> str:
    rows = [
        (name, percent(scores[key]), _difference(scores), f"{scores['p_value']:.3f}")
        for name, scores in summary["by_rule"].items()
    ]
    return table([("nothing", percent(summary[key]), "", ""), *rows], ["left out", heading, "difference [95%]", "p"])


def _difference(paired: dict[str, Any]) -> str:
    value, low, high = (f"{100 * share:+.2f}" for share in (paired["difference"], *paired["interval"]))
    return f"{value} [{low}, {high}]"


def _renamed(summary: dict[str, Any]) -> str:
    renamed = summary["renamed"]
    rows = [
        (label, percent(summary[key]), percent(renamed[key])) for key, label in SCORE_LABELS.items() if key in renamed
    ]
    notes = [
        ("difference by ConvLab's rule [95%]", _difference(renamed)),
        ("dialogues changed", renamed["dialogues_changed"]),
        ("gold values that the model does not know", renamed["unknown_values"]),
        ("of those, % that became a known value", percent(renamed["became_known"])),
    ]
    return f"{table(rows, ['', 'plain', 'renamed'])}\n\n{table(notes)}"


def _sgd(summary: dict[str, Any]) -> str:
    rows = []
    for group in ("all", "seen", "unseen"):
        tally = summary["sgd"][group]
        shares = (tally["joint_goal_accuracy"], tally["average_goal_accuracy"])
        rows.append(
            (group, tally["services"], tally["frames"], *("" if share is None else percent(share) for share in shares))
        )
    return table(rows, ["SGD's rule", "services", "frames", "joint goal accuracy", "average goal accuracy"])


def _typing(summary: dict[str, Any]) -> str:
    plain = summary["joint_goal_accuracy_exact"]
    rows = [(style, percent(score), percent(plain - score)) for style, score in summary["by_typing"].items()]
    return table(rows, ["typed with", "joint, exact match", "points lost"])
