"""Score a general checkpoint on schemas that it never saw, with no examples or with a few."""

from __future__ import annotations

import json
import time
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any, Callable, Iterable, Mapping, Sequence

import numpy as np
from tabulate import tabulate

from convlab_topk_dst import Tracker
from convlab_topk_dst.data.corpus import load_corpus
from convlab_topk_dst.data.schemas import read_schema
from convlab_topk_dst.decoding.belief import calibrated
from convlab_topk_dst.evaluation.metrics import precision_recall_f1
from convlab_topk_dst.evaluation.scoring import Evaluation
from convlab_topk_dst.evaluation.sgd import score_frames
from convlab_topk_dst.ontology.slots import Ontology
from convlab_topk_dst.runtime.hardware import describe
from convlab_topk_dst.storage.checkpoint import Checkpoint
from convlab_topk_dst.training.fitting import Fitting
from convlab_topk_dst.training.labelled import fitted_ontology
from convlab_topk_dst.training.plan import make_plan

from ..running import assignments
from . import held_out
from .held_out import HeldOut

_CONFIDENT = 0.9


def evaluate(
    checkpoint: Checkpoint, schemas: Iterable[HeldOut], fit: Mapping[str, str] | None = None
) -> list[Evaluation]:
    """``fit`` has the changed settings with which the few dialogues are fitted first, if they are."""
    evaluations, tracker = [], Tracker(checkpoint)
    for ontology, scored, few, today in schemas:
        if fit is not None:
            plan = make_plan(None, checkpoint, fit)
            fitting = Fitting(plan, fitted_ontology(ontology, few, closed_lists=False), few, [], today)
            evaluations.append(Evaluation(Tracker(fitting.run(tracker.device, "a few"), today=today), scored))
        else:
            evaluations.append(Evaluation(tracker.with_ontology(ontology).on(today), scored))
    return evaluations


def pooled(evaluations: Sequence[Evaluation]) -> dict[str, float]:
    """Over all turns of all the schemas."""
    hits = given = wanted = 0
    right_turns: list[bool] = []
    confident_wrong: list[bool] = []
    for evaluation in evaluations:
        comparison, line = evaluation.comparison, evaluation.tracker.checkpoint.decoding.confidence
        hits += int((comparison.right & comparison.wanted).sum())
        given, wanted = given + int(comparison.given.sum()), wanted + int(comparison.wanted.sum())
        right_turns += [bool(turn.all()) for turn in comparison.right]
        values = zip(evaluation.chances()[comparison.given], comparison.right[comparison.given])
        confident_wrong += [not right for chance, right in values if calibrated(chance, line) > _CONFIDENT]
    return {
        "turns": len(right_turns),
        "slot F1": 100 * precision_recall_f1(hits, given, wanted)[2],
        "turns right": 100 * float(np.mean(right_turns)),
        "values above 0.9": 100 * len(confident_wrong) / max(given, 1),
        "of those, wrong": 100 * sum(confident_wrong) / max(len(confident_wrong), 1),
    }


def sgd_rows(
    checkpoint: Checkpoint, data: Path, split: str, wordings: Sequence[str], every: int
) -> list[dict[str, Any]]:
    """By SGD's own rule, given each dialogue's services. A wording is ``original``, or one of SGD-X's."""
    corpus, rows = load_corpus(data / "unified_datasets" / "sgd"), []
    dialogues, original = corpus.split(split)[::every], read_schema(corpus.ontology)
    variants, tracker = json.loads((data / "sgd_x.json").read_bytes()), Tracker(checkpoint)
    for wording in wordings:
        ontology = original if wording == "original" else _reworded(original, variants[wording])
        predictions = Evaluation(tracker.with_ontology(ontology), dialogues, own_domains=True).predictions
        scores = score_frames(corpus, dialogues, [original.state(turn.keys) for turn in predictions])
        joint = {group: 100 * scores[group]["joint_goal_accuracy"] for group in ("all", "seen", "unseen")}
        rows.append({"SGD's wording": wording, **joint})
    return rows


def result(checkpoint: Checkpoint, name: str, split: str, scores: Mapping[str, float]) -> dict[str, Any]:
    """For the card."""
    tracker = Tracker(checkpoint)
    shares = {"slot_f1": scores["slot F1"] / 100, "joint_goal_accuracy": scores["turns right"] / 100}
    return {
        "data": f"{name}, unseen schemas with no examples",
        "split": split,
        "dataset": name,
        "fingerprint": checkpoint.stored().fingerprint,
        "hardware": describe(tracker.device),
        "precision": tracker.precision,
        "scores": {"turns": scores["turns"], **shares},
    }


def _reworded(ontology: Ontology, wording: Mapping[str, Any]) -> Ontology:
    entries = (wording.get(slot.domain, {}).get("slots", {}).get(slot.name, {}) for slot in ontology.slots)
    slots = [replace(slot, **entry) for slot, entry in zip(ontology.slots, entries)]
    descriptions = {domain: entry["description"] for domain, entry in wording.items()}
    return replace(ontology, slots=slots, descriptions=descriptions)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that recipe/convert/README.md describes")
    parser.add_argument("--model", default="general")
    parser.add_argument("--split", choices=("validation", "test"), default="validation")
    parser.add_argument("--fit", nargs="*", metavar="NAME=VALUE", help="fit each schema's few dialogues first")
    parser.add_argument("--sets", nargs="+", default=["written", "businesses", "star_unseen", "nlupp_hotels"])
    parser.add_argument("--sgd", nargs="+", metavar="WORDING", help="score SGD instead: original, or v1 to v5")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="with --sgd, score every Nth dialogue")
    parser.add_argument("--record", action="store_true", help="store the scores in the model's folder, for its card")
    options = parser.parse_args()
    if options.record and (options.fit is not None or options.sgd or not Path(options.model).is_dir()):
        parser.error("--record needs a model's folder, and goes with neither --fit nor --sgd")
    checkpoint, archives = Tracker.from_pretrained(options.model).checkpoint, options.data / "unified_datasets"
    if options.sgd:
        print(
            tabulate(
                sgd_rows(checkpoint, options.data, options.split, options.sgd, options.every), "keys", floatfmt=".2f"
            )
        )
        return
    fit = None if options.fit is None else assignments(options.fit)
    special: dict[str, Callable[[], Iterable[HeldOut]]] = {
        "written": lambda: held_out.written(options.split, fit is not None),
        "businesses": lambda: held_out.businesses(options.data) if options.split == "test" else [],
    }
    rows: list[dict[str, Any]] = []
    for name in options.sets:
        schemas = list(special[name]() if name in special else held_out.unified(archives / name, options.split))
        if schemas:
            started, scores = time.monotonic(), pooled(evaluate(checkpoint, schemas, fit))
            seconds = (time.monotonic() - started) / len(schemas)
            rows.append({"set": name, "schemas": len(schemas), **scores, "seconds a schema": seconds})
    print(tabulate(rows, "keys", floatfmt=".1f"))
    if options.record:
        checkpoint.results = [result(checkpoint, row["set"], options.split, row) for row in rows]
        Tracker(checkpoint).save_pretrained(options.model)


if __name__ == "__main__":
    main()
