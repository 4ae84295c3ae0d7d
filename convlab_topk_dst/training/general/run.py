"""``train`` on the general network: from a data set to a checkpoint's folder."""

from __future__ import annotations

import shutil
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Mapping

from ...data.corpus import Corpus
from ...data.schemas import read_schema
from ...evaluation.ceiling import report_ceiling
from ...evaluation.scoring import Evaluation
from ...modeling.schema import FEW_SLOTS
from ...ontology.additions import add_rows
from ...ontology.slots import Ontology
from ...tracking.tracker import Tracker
from ..loop import start_accelerator
from ..workspace import STATE, check_output, claim, data_digest
from .fitting import Fitting
from .labelled import fitted_ontology


def train_general(
    source: Tracker,
    corpus: Corpus,
    output: Path,
    *,
    schema: Ontology | None = None,
    changes: Mapping[str, Any],
    overwrite: bool = False,
) -> dict[str, Any]:
    """As ``training.run.train``. Without a ``schema`` the data's own ontology serves. Without a validation split there
    are no scores."""
    output = output.expanduser().resolve()
    check_output(output, overwrite)
    train = corpus.split("train")
    validation = corpus.split("validation") if "validation" in corpus.splits else []
    ontology = fitted_ontology(schema or read_schema(corpus.ontology), train, closed_lists=schema is not None)
    for domain, rows in corpus.databases.items():
        named = {f"row {number} of the {domain} database": row for number, row in enumerate(rows, 1)}
        if any(named.values()):
            add_rows(ontology, domain, named, source.checkpoint.featurizer.vocabulary)
    fitting = Fitting(source.checkpoint, ontology, train, validation, changes, source.today)

    accelerator, work = start_accelerator(), output.with_name(f"{output.name}.partial")
    if accelerator.is_main_process:
        origin = source.checkpoint.stored().digest
        claim(work, [origin, data_digest(corpus), ontology.to_json(), asdict(fitting.config)], overwrite)
    accelerator.wait_for_everyone()
    checkpoint = fitting.run(accelerator.device, corpus.name, work / STATE)
    accelerator.end_training()
    if not accelerator.is_main_process:
        return {}

    checkpoint.training["hub_dataset"] = corpus.hub_name
    tracker, summary = Tracker(checkpoint, today=source.today), {"turns": 0}
    if validation:
        report_ceiling(
            replace(checkpoint, featurizer=tracker.engine.featurizer), validation, f"{corpus.name}, validation"
        )
        evaluation = Evaluation(tracker, validation, own_domains=len(ontology.slots) > FEW_SLOTS)
        evaluation.record(corpus, "validation")
        summary = evaluation.summary()
    tracker.save_pretrained(output)
    shutil.rmtree(work, ignore_errors=True)
    return summary
