"""Give a trained checkpoint a head for each other version of its data."""

from __future__ import annotations

import hashlib
import json
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, Iterator, NamedTuple, Sequence

from convlab_topk_dst.data.corpus import load_corpus
from convlab_topk_dst.data.dialogues import Dialogue, State
from convlab_topk_dst.decoding.conventions.head import Head
from convlab_topk_dst.tracking.tracker import Tracker

from .answers import gold_answers
from .fitting import fit_head
from .spellings import usual_spellings


class VersionLabels(NamedTuple):
    """What one version's head learns from, as the data has it: no label is repaired."""

    version: str
    data: str
    empty_state: State
    dialogues: list[Dialogue]
    """They all give spellings."""
    tracked: list[Dialogue]
    """Those that the tracker reads, which is most of the cost."""

    @classmethod
    def load(cls, version: str, source: str, split: str, most: int) -> VersionLabels:
        corpus = load_corpus(source)
        dialogues = corpus.split(split)
        tracked = Random(0).sample(dialogues, min(most, len(dialogues)))
        return cls(version, corpus.name, corpus.empty_state, dialogues, tracked)

    def record(self) -> dict[str, Any]:
        exchanges = [dialogue.exchanges for dialogue in self.tracked]
        states = [dialogue.states for dialogue in self.dialogues]
        text = json.dumps([exchanges, states])
        digest = hashlib.sha256(text.encode()).hexdigest()
        return {"data": self.data, "split": self.dialogues[0].split, "dialogues": len(self.tracked), "digest": digest}


def add_conventions(folder: Path, versions: Sequence[VersionLabels]) -> Iterator[str]:
    """Fit each version's head from the one before, save it in the checkpoint, and yield the version.

    A head that has already learned from the same labels stays, so the same call resumes a killed one.
    """
    tracker = Tracker.from_pretrained(folder)
    checkpoint, ontology = tracker.checkpoint, tracker.ontology
    for labels in versions:
        ontology.require_slots(labels.empty_state, labels.data)
    start: Head | None = None
    for labels in versions:
        learned_from = [*(start.learned_from if start else ()), labels.record()]
        head = checkpoint.conventions.get(labels.version)
        if not head or head.learned_from != learned_from:
            found = tracker.predict([dialogue.exchanges for dialogue in labels.tracked])
            head = fit_head(gold_answers(tracker, labels.tracked, found), start)
            head = replace(head, spellings=usual_spellings(ontology, labels.dialogues), learned_from=learned_from)
            checkpoint.conventions[labels.version] = head
            checkpoint.results = [
                result for result in checkpoint.results if result.get("conventions") != labels.version
            ]
            tracker.save_pretrained(folder)
            yield labels.version
        start = head
