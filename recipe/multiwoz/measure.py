"""Score a MultiWOZ tracker on whole conversations, on recognised speech, and on MultiWOZ with other names."""

from __future__ import annotations

import gzip
import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, Mapping

from tabulate import tabulate

from convlab_topk_dst import Tracker
from convlab_topk_dst.data.cases import Case, read_cases
from convlab_topk_dst.evaluation.cases import CaseScores, matches
from convlab_topk_dst.evaluation.metrics import precision_recall_f1
from convlab_topk_dst.ontology.slots import Ontology

from .conversations import written_cases


def on_cases(tracker: Tracker, cases: list[Case]) -> dict[str, float]:
    scores = CaseScores(tracker, cases).summary()
    return {"turns right": scores["right"], "slot F1": scores["slot_f1"], "wrong above 0.9": scores["confident_wrong"]}


def on_dstc10(tracker: Tracker, data: Path) -> dict[str, float]:
    """Each dialogue's last state, after ``add_values``. A label that starts with ``$`` is not known."""
    content = _read(data / "dstc10.json.gz")
    tracker = tracker.with_ontology(tracker.checkpoint.ontology)
    for label, values in content["values"].items():
        domain, name = label.split("/")
        tracker.add_values(domain, name, values)
    hits = given = wanted = 0
    tracked = tracker.track_batch([dialogue["turns"] for dialogue in content["dialogues"]])
    for dialogue, states in zip(content["dialogues"], tracked):
        for slot in tracker.ontology.slots:
            value, spellings = states[-1][slot.domain][slot.name], dialogue["state"].get(slot.label, [])
            if not any(spelling.startswith("$") for spelling in spellings):
                hits += bool(value) and matches(value, "|".join(spellings))
                given, wanted = given + bool(value), wanted + bool(spellings)
    return {"slot F1": precision_recall_f1(hits, given, wanted)[2]}


def dstc11_cases(data: Path, ontology: Ontology) -> list[Case]:
    cases = []
    for dialogue in _read(data / "dstc11.json.gz"):
        *earlier, last = (_in_24_hours(state, ontology) for state in dialogue["states"])
        cases.append(Case("dstc11", dialogue["turns"], last, earlier_states=earlier))
    return cases


def _in_24_hours(state: Mapping[str, list[str]], ontology: Ontology) -> dict[str, str]:
    labels = {}
    for label, spellings in state.items():
        if ontology.slots[ontology.index[label]].kind == "time":
            spellings = [ontology.text.time_key(spelling) or spelling for spelling in spellings]
        labels[label] = "|".join(spellings)
    return labels


def _read(path: Path) -> Any:
    return json.loads(gzip.decompress(path.read_bytes()))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that recipe/convert/README.md describes")
    parser.add_argument("--model", default="topk")
    parser.add_argument("--split", choices=("validation", "test"), default="validation", help="test adds the others")
    options = parser.parse_args()
    tracker = Tracker.from_pretrained(options.model)
    scores = {"written": on_cases(tracker, written_cases(options.split, tracker.checkpoint))}
    if options.split == "test":
        for name in ("conversations", "everyday"):
            scores[name] = on_cases(tracker, read_cases(options.data / f"{name}.jsonl"))
        scores["dstc10"] = on_dstc10(tracker, options.data)
        as_labelled = Tracker.from_pretrained(options.model, conventions="2.1")
        scores["dstc11"] = on_cases(as_labelled, dstc11_cases(options.data, tracker.ontology))
    rows = [{"set": name, **{key: 100 * share for key, share in row.items()}} for name, row in scores.items()]
    print(tabulate(rows, "keys", floatfmt=".1f"))


if __name__ == "__main__":
    main()
