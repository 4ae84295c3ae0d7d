"""An evaluation beside itself with one thing changed: other names in the dialogues, or a decoding rule left out."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..data.cases import Case
from ..data.corpus import Corpus
from ..data.dialogues import Dialogue
from ..data.openness import is_open
from ..ontology.slots import Ontology
from ..tracking.tracker import Tracker
from .cases import CaseScores
from .renamed import became_known, renamed
from .scoring import Evaluation
from .significance import by_dialogue, ratio, wilcoxon


def score_renamed(plain: Evaluation, corpus: Corpus) -> dict[str, Any]:
    """``became_known`` is the share of the unknown gold values for which a known value was given."""
    ontology = plain.tracker.ontology
    labels = _open_labels(ontology, corpus, plain.dialogues)
    other = plain.on(renamed(plain.dialogues, ontology, labels))
    mistaken, unknown = became_known(other.gold, other.predicted, ontology)
    return {
        **other.comparison.scores(),
        **_paired_turns(plain, other),
        "slots": labels,
        "dialogues_changed": sum(old.exchanges != new.exchanges for old, new in zip(plain.dialogues, other.dialogues)),
        "unknown_values": unknown,
        "became_known": mistaken / max(unknown, 1),
    }


def score_rules(plain: Evaluation) -> dict[str, dict[str, Any]]:
    """The joint goal accuracy, by ConvLab's rule, without each of the checkpoint's decoding rules."""
    decoding, result = plain.tracker.checkpoint.decoding, {}
    for name in decoding.rules:
        other = plain.decoded(decoding.without(name))
        result[name] = {
            "joint_goal_accuracy": float(other.comparison.right.all(1).mean()),
            **_paired_turns(plain, other),
        }
    return result


def score_rules_on_cases(tracker: Tracker, cases: Sequence[Case], plain: CaseScores) -> dict[str, dict[str, Any]]:
    """The share of right turns without each rule."""
    turns, result = [len(case.states) for case in cases], {}
    for name in tracker.checkpoint.decoding.rules:
        right = CaseScores(tracker.without(name), cases).right_turns()
        result[name] = {"right": float(right.sum() / sum(turns)), **_paired(right - plain.right_turns(), turns)}
    return result


def _paired_turns(plain: Evaluation, other: Evaluation) -> dict[str, Any]:
    turns = [len(dialogue.exchanges) for dialogue in plain.dialogues]
    before, after = (by_dialogue(run.comparison.right.all(1), turns) for run in (plain, other))
    return _paired(after - before, turns)


def _paired(gains: np.ndarray, totals: ArrayLike) -> dict[str, Any]:
    """The changed figure less the plain one, with its 95% interval."""
    value, low, high = ratio(gains, totals) if gains.any() else (0.0, 0.0, 0.0)
    return {"difference": value, "interval": [low, high], "p_value": wilcoxon(gains / np.asarray(totals))}


def _open_labels(ontology: Ontology, corpus: Corpus, scored: Sequence[Dialogue]) -> list[str]:
    """The checkpoint's open slots. For one that has none, those that training on this data would open."""
    if any(slot.open for slot in ontology.slots):
        return [slot.label for slot in ontology.slots if slot.open]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for dialogue in [dialogue for dialogue in corpus.dialogues if dialogue.split == "train"] or scored:
        states = filter(None, dialogue.states)
        for label, value in {(f"{d}/{s}", v) for state in states for d in state for s, v in state[d].items() if v}:
            counts[label][value.split("|")[0].strip()] += 1
    return [slot.label for slot in ontology.slots if counts[slot.label] and is_open(slot, corpus, counts[slot.label])]
