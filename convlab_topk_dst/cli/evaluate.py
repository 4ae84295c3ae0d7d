"""Score a tracker on a split, with its own predictions fed back."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import TrackerError
from .options import add_data, add_model, check_outputs, load_tracker


def add_arguments(parser: ArgumentParser) -> None:
    add_data(parser, split="test")
    parser.add_argument("--predictions", metavar="FILE", help="write the states in the format of ConvLab's scorer")
    parser.add_argument("--report", metavar="FILE", help="write an HTML page of the errors and the attention")
    parser.add_argument("--typing", action="store_true", help="also score the dialogues as people would type them")
    parser.add_argument(
        "--record",
        nargs="?",
        const="",
        metavar="NAME",
        help="store the scores in the model's folder and card, with NAME for the data",
    )
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    add_model(parser)


def run(options: Namespace) -> None:
    from ..data.corpus import load_corpus
    from ..evaluation.report import render_report
    from ..evaluation.scoring import Evaluation
    from ..evaluation.typing_styles import score_styles
    from ..storage.downloads import BUNDLED
    from ..storage.score_names import percent
    from ..support.files import written_together
    from .tables import breakdown, headline, table

    check_outputs(options.predictions, options.report, inputs=(options.data, options.model))
    if options.record is not None and (options.model in BUNDLED or not Path(options.model).expanduser().is_dir()):
        raise TrackerError("--record writes into the model's folder, so --model must name a folder")
    tracker, corpus = load_tracker(options), load_corpus(options.data)
    tracker.ontology.require_slots(corpus.empty_state, options.data)
    evaluation = Evaluation(tracker, corpus.split(options.split))
    summary = evaluation.summary()
    if options.typing:
        summary["by_typing"] = score_styles(evaluation)

    texts = {}
    if options.report:
        texts[options.report] = render_report(evaluation, f"{options.model} on {corpus.name}, {options.split}")
    if options.predictions:
        texts[options.predictions] = json.dumps(evaluation.rows()) + "\n"
    with written_together(texts):
        if options.record is not None:
            evaluation.record(corpus, options.split, options.record)
            tracker.save_pretrained(options.model)

    if options.json:
        print(json.dumps(summary, indent=2))
        return
    print(
        f"{options.model} on {corpus.name}, {options.split}: {summary['dialogues']} dialogues, {summary['turns']} turns"
    )
    print(f"\n{headline(summary)}\n\n{breakdown(summary)}")
    if options.typing:
        plain = summary["joint_goal_accuracy_exact"]
        rows = [(style, percent(score), percent(plain - score)) for style, score in summary["by_typing"].items()]
        print(f"\n{table(rows, ['typed with', 'joint, exact match', 'points lost'])}")
