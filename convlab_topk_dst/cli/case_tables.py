"""Scores on cases as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..storage.score_names import percent
from .tables import table

if TYPE_CHECKING:
    from ..evaluation.cases import CaseScores


def show(scores: CaseScores) -> str:
    """The share of right cases by kind and in all, then how often a confident value is wrong."""
    from ..evaluation.cases import CONFIDENT

    summary = scores.summary()
    tallies = [*summary["by_kind"].items(), ("all", summary)]
    kinds = [(kind, tally["cases"], percent(tally["right"])) for kind, tally in tallies]
    confidence = [(f"values with a confidence above {CONFIDENT}", summary["confident_values"])]
    if summary["confident_values"]:
        confidence.append(("of those, % wrong", percent(summary["confident_wrong"])))
    return f"{table(kinds, ['kind', 'cases', '% right'])}\n\n{table(confidence)}"
