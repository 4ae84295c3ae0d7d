"""Calibrate a trained tracker on validation, and give it the conventions of MultiWOZ 2.1 and 2.0."""

from __future__ import annotations

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

from convlab_topk_dst import Tracker
from convlab_topk_dst.data.cases import read_cases
from convlab_topk_dst.data.corpus import load_corpus
from convlab_topk_dst.decoding.settings import Decoding
from convlab_topk_dst.evaluation.cases import EVERYDAY, CaseScores
from convlab_topk_dst.evaluation.scoring import Evaluation
from convlab_topk_dst.training.calibration import fit_confidence

from .conventions.run import VersionLabels, add_conventions
from .conversations import written_cases

DECODING = Decoding(rules=("vacant", "lapse", "relax"))
"""No weights by slot: fitted on 2.4's small validation split, they do harm on its `coreference` split."""
_VERSIONS = {"2.1": ("multiwoz21", "train"), "2.0": ("multiwoz20", "validation")}
_HEAD_DIALOGUES = 3000


def calibrate(folder: Path, archives: Path) -> None:
    """Confidence is also fitted where the tracker errs more: on whole conversations and everyday cases."""
    tracker = Tracker.from_pretrained(folder).decoded(DECODING)
    scores = Evaluation(tracker, load_corpus(archives / "multiwoz24").split("validation"))
    cases = [*read_cases(EVERYDAY / "validation.jsonl"), *written_cases("validation", tracker.checkpoint)]
    decoding = fit_confidence(scores, cases=CaseScores(scores.tracker, cases))
    Tracker(replace(tracker.checkpoint, decoding=decoding, conventions={})).save_pretrained(folder)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that recipe/convert/README.md describes")
    parser.add_argument("--model", type=Path, required=True, help="the checkpoint's folder, which is changed")
    options = parser.parse_args()
    archives = options.data / "unified_datasets"
    calibrate(options.model, archives)
    versions = [
        VersionLabels.load(version, str(archives / name), split, _HEAD_DIALOGUES)
        for version, (name, split) in _VERSIONS.items()
    ]
    for version in add_conventions(options.model, versions):
        print(f"saved the conventions of {version} in {options.model}", flush=True)


if __name__ == "__main__":
    main()
