"""Scores on cases as text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..storage.score_names import percent
from .tables import rules, table

if TYPE_CHECKING:
    from ..evaluation.cases import CaseScores


def show(scores: CaseScores) -> str:
    """The share of right turns by kind and in all, then slot F1 and how often a confident value is wrong."""
    from ..evaluation.metrics import CONFIDENT

    summary = scores.summary()
    tallies = [*summary["by_kind"].items(), ("all", summary)]
    headers = ["kind", "cases", "% right"]
    kinds = [[kind, tally["cases"], percent(tally["right"])] for kind, tally in tallies]
    if summary["turns"] > summary["cases"]:
        headers[2:] = "turns", "% of turns right", "% of cases right throughout"
        for row, (_, tally) in zip(kinds, tallies):
            row[2:] = tally["turns"], percent(tally["right"]), percent(tally["whole"])
    values = [
        ("slot F1", percent(summary["slot_f1"])),
        (f"values with a confidence above {CONFIDENT}", summary["confident_values"]),
    ]
    if summary["confident_values"]:
        values.append(("of those, % wrong", percent(summary["confident_wrong"])))
    return f"{table(kinds, headers)}\n\n{table(values)}"


def details(summary: dict[str, Any]) -> list[str]:
    """What ``--rules`` and ``--failures`` add."""
    by_rule = [rules(summary, "right", "% right")] if "by_rule" in summary else []
    return [*by_rule, *map(_failure, summary.get("failures", ()))]


def _failure(case: dict[str, Any]) -> str:
    turns = [f"  {'system' if number % 2 else 'user'}: {text}" for number, text in enumerate(case["turns"])]
    wrong = [f"  ! {name}: expected {value!r}, got {case['got'][name]!r}" for name, value in case["expected"].items()]
    opening = [f"  system: {case['opening']}"] if "opening" in case else []
    return "\n".join([f"{case['where']} ({case['kind']})", *opening, *turns, *wrong])
