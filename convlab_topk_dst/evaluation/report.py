"""One offline HTML page of a tracker's errors and attention."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import StrictUndefined, Template

from ..storage.score_names import SCORE_LABELS, percent
from .attention_maps import AttentionMaps
from .scoring import Evaluation

_LAST_TURN = 15
"""Later turns are few, and are counted with this one."""
_MOST_FAILING = 2000


def render_report(evaluation: Evaluation, title: str) -> str:
    comparison, maps = evaluation.comparison, AttentionMaps(evaluation)
    errors, joint = comparison.errors(), np.asarray(comparison.right.all(1))
    numbers = np.concatenate([np.arange(1, len(turns) + 1) for turns in evaluation.by_dialogue]).clip(max=_LAST_TURN)
    # A slot that has no value on either side would score 100 for doing nothing.
    used = {"/".join(comparison.slots[at]) for at in np.flatnonzero((comparison.wanted | comparison.given).any(0))}
    attended = maps.mixing.any((0, 1))
    failing = _failing(evaluation, errors, maps)
    source = Path(__file__).with_name("report.html.jinja").read_text("utf-8")
    return Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined).render(
        title=title,
        percent=percent,
        labels=SCORE_LABELS,
        summary=evaluation.summary(),
        config=evaluation.tracker.checkpoint.model.config,
        by_turn=[
            (f"{number}{'+' * (number == _LAST_TURN)}", (numbers == number).sum(), joint[numbers == number].mean())
            for number in np.unique(numbers).tolist()
        ],
        errors={kind: found.sum(0).tolist() for kind, found in errors.items()},
        used=used,
        used_domains={domain for domain, name in comparison.slots if f"{domain}/{name}" in used},
        columns=np.flatnonzero(attended).tolist(),
        failing=failing[:_MOST_FAILING],
        failing_count=len(failing),
        slots=list(evaluation.tracker.ontology.index),
        changes=maps.changes.tolist(),
        mixing=(maps.mixing / np.maximum(maps.changes, 1)[:, None]).tolist(),
        words={
            kind: {
                name: [(word, weight / sum(weights.values())) for word, weight in weights.most_common(10)]
                for name, weights in sorted(names.items())
                if weights
            }
            for kind, names in maps.words.items()
        },
    )


def _failing(evaluation: Evaluation, errors: dict[str, np.ndarray], maps: AttentionMaps) -> list[dict[str, Any]]:
    """Each dialogue with a wrong turn. An error is ``new`` unless the turn before had the very same."""
    slots, index = evaluation.comparison.slots, evaluation.tracker.ontology.index
    failing, row = [], 0
    for number, dialogue in enumerate(evaluation.dialogues):
        turns: list[dict[str, Any]] = []
        before: list[tuple[str, ...]] = []
        for at, exchange in enumerate(dialogue.exchanges):
            gold, predicted = evaluation.gold[row], evaluation.predicted[row]
            found = [
                (kind, f"{domain}/{name}", gold[domain][name], predicted[domain][name])
                for kind, where in errors.items()
                for domain, name in (slots[column] for column in where[row].nonzero()[0])
            ]
            rows = [
                (*error, error not in before, maps.read_most.get((number, at, index[error[1]]), [])) for error in found
            ]
            turns.append({"system": exchange.system, "user": exchange.user, "errors": rows})
            before, row = list(found), row + 1
        wrong = sum(bool(turn["errors"]) for turn in turns)
        if wrong:
            names = sorted({error[1] for turn in turns for error in turn["errors"]})
            failing.append({"id": dialogue.id, "turns": turns, "wrong": wrong, "slots": names})
    return failing
