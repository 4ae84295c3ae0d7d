"""Score a tracker on a split or on test cases, with its own predictions fed back."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import TrackerError
from .options import add_model, add_schema, check_outputs, load_tracker

if TYPE_CHECKING:
    from ..data.corpus import Corpus
    from ..data.dialogues import Dialogue
    from ..tracking.tracker import Tracker

_SHIPPED_CASES = ("validation", "test")
_FOR_DATA = ("split", "predictions", "report", "typing", "renamed", "own_domains", "sgd", "record")


def add_arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--data", help="a unified-format data.zip, its folder, a dialogues.json, or a Hub data set")
    source.add_argument(
        "--cases",
        metavar="FILE",
        help="JSON Lines of dialogues and states, or validation or test for the package's own",
    )
    parser.add_argument("--rules", action="store_true", help="also score with each decoding rule left out in turn")
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    data = parser.add_argument_group("with --data")
    data.add_argument("--split", help="(default: test)")
    data.add_argument("--predictions", metavar="FILE", help="write the states in the format of ConvLab's scorer")
    data.add_argument("--report", metavar="FILE", help="write an HTML page of the errors and the attention")
    data.add_argument("--typing", action="store_true", help="also score the dialogues as people would type them")
    data.add_argument("--renamed", action="store_true", help="also score them with other names, towns and times")
    data.add_argument("--own-domains", action="store_true", help="tell the tracker each dialogue's domains")
    data.add_argument("--sgd", action="store_true", help="also score by the Schema-Guided Dialogue data's own rule")
    data.add_argument(
        "--record",
        nargs="?",
        const="",
        metavar="NAME",
        help="store the scores in the model's folder and card, with NAME for the data",
    )
    parser.add_argument_group("with --cases").add_argument(
        "--failures", action="store_true", help="list the wrong ones"
    )
    add_schema(parser)
    add_model(parser)


def run(options: Namespace) -> None:
    other, foreign = ("--cases", ["failures"]) if options.cases is None else ("--data", _FOR_DATA)
    for name in foreign:
        if getattr(options, name) not in (None, False):
            raise TrackerError(f"--{name.replace('_', '-')} needs {other}")
    print(_on_data(options) if options.cases is None else _on_cases(options))


def _on_data(options: Namespace) -> str:
    from ..data.dialogues import split_name
    from ..evaluation.ceiling import Ceiling
    from ..evaluation.common_slots import on_common_slots
    from ..evaluation.contrasts import score_renamed, score_rules
    from ..evaluation.report import render_report
    from ..evaluation.scoring import Evaluation
    from ..evaluation.sgd import require_frames, score_frames
    from ..evaluation.typing_styles import score_styles
    from ..storage.downloads import BUNDLED
    from ..support.files import written_together
    from .tables import show

    check_outputs(options.predictions, options.report, inputs=(options.data, options.model, options.schema))
    if options.record is not None and (options.model in BUNDLED or not Path(options.model).expanduser().is_dir()):
        raise TrackerError("--record writes into the model's folder, so --model must name a folder")
    if options.record is not None and options.schema:
        raise TrackerError("--record would store the schema in the model's folder, so it cannot go with --schema")
    if options.typing and options.own_domains:
        raise TrackerError("--typing tracks every domain, so it cannot go with --own-domains")
    tracker, corpus = _tracker_and_data(options)
    split = "test" if options.split is None else split_name(options.split)
    _require_readable(tracker, [dialogue for dialogue in corpus.dialogues if dialogue.split == split], corpus.name)
    corpus, left_out = on_common_slots(corpus, tracker.ontology)
    dialogues = corpus.split(split)
    if not any(state for dialogue in dialogues for state in dialogue.states):
        raise TrackerError(f"the split {split} of {corpus.name} has labels for none of the checkpoint's slots")
    if options.own_domains and all(corpus.empty_state.keys().isdisjoint(dialogue.domains) for dialogue in dialogues):
        raise TrackerError(f"--own-domains needs each dialogue's 'domains', and {corpus.name} lists none")
    if options.sgd:
        require_frames(corpus, dialogues)

    ceiling = Ceiling(replace(tracker.checkpoint, featurizer=tracker.engine.featurizer), dialogues)
    ceiling.warn(f"{corpus.name}, {split}")
    domains = [domain for domain in tracker.ontology.domains if domain in corpus.empty_state]
    in_play = None if domains == tracker.ontology.domains else domains
    evaluation = Evaluation(tracker, dialogues, domains=in_play, own_domains=options.own_domains)
    summary = {**evaluation.summary(), "own_domains": options.own_domains, "ceiling": ceiling.summary()}
    if any(left_out):
        summary["left_out"] = left_out._asdict()
    if options.sgd:
        summary["sgd"] = score_frames(corpus, dialogues, evaluation.predicted)
    if options.renamed:
        summary["renamed"] = score_renamed(evaluation, corpus)
    if options.rules:
        summary["by_rule"] = score_rules(evaluation)
    if options.typing:
        summary["by_typing"] = score_styles(evaluation)

    told = ", given each dialogue's domains" if options.own_domains else ""
    told += f", without {len(left_out.only_in_data)} of its slots" if left_out.only_in_data else ""
    title, texts = f"{options.model} on {corpus.name}, {split}{told}", {}
    if options.report:
        texts[options.report] = render_report(evaluation, title)
    if options.predictions:
        texts[options.predictions] = json.dumps(evaluation.rows()) + "\n"
    with written_together(texts):
        if options.record is not None:
            evaluation.record(corpus, split, (options.record or corpus.name) + told)
            tracker.save_pretrained(options.model)
    return json.dumps(summary, indent=2) if options.json else show(title, summary)


def _tracker_and_data(options: Namespace) -> tuple[Tracker, Corpus]:
    """A schema stands for the data's ontology. Without one, the model ``general`` tracks that ontology."""
    from ..data.corpus import load_corpus
    from ..data.schemas import read_schema
    from ..storage.bundled import GENERAL

    tracker = load_tracker(options)
    corpus = load_corpus(options.data, {"state": tracker.empty_state()} if options.schema else None)
    if options.model == GENERAL and not options.schema:
        tracker = tracker.with_ontology(read_schema(corpus.ontology))
    return tracker, corpus


def _on_cases(options: Namespace) -> str:
    from ..data.cases import read_cases
    from ..data.dialogues import Dialogue
    from ..evaluation.cases import EVERYDAY, CaseScores
    from ..evaluation.contrasts import score_rules_on_cases
    from .case_tables import details, show

    shipped = EVERYDAY / f"{options.cases}.jsonl"
    cases = read_cases(shipped if options.cases in _SHIPPED_CASES else options.cases)
    tracker = load_tracker(options)
    dialogues = [Dialogue("", "", case.exchanges, [{"": state} for state in case.states], []) for case in cases]
    _require_readable(tracker, dialogues, options.cases)
    scores = CaseScores(tracker, cases)
    summary = scores.summary()
    if options.rules:
        summary["by_rule"] = score_rules_on_cases(tracker, cases, scores)
    if options.failures:
        summary["failures"] = scores.failures()
    parts = [f"{options.model} on the cases {options.cases}", show(scores), *details(summary)]
    return json.dumps(summary, indent=2) if options.json else "\n\n".join(parts)


def _require_readable(tracker: Tracker, dialogues: list[Dialogue], name: str) -> None:
    from ..data.language import require_encodable, require_english

    require_english(dialogues, name)
    require_encodable(dialogues, name, tracker.checkpoint.featurizer.tokens, tracker.checkpoint.model.shape.unknown)
