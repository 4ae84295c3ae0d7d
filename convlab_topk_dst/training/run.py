"""``train``: from a data set to a checkpoint's folder."""

from __future__ import annotations

import shutil
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, Sequence

from ..data.corpus import Corpus
from ..data.dialogues import Dialogue, State
from ..data.language import require_encodable
from ..data.multiwoz_release import empty_state as multiwoz_slots
from ..data.ontology_builder import build_ontology
from ..data.schemas import read_schema
from ..errors import TrackerError
from ..evaluation.ceiling import report_ceiling
from ..evaluation.scoring import Evaluation
from ..ontology.additions import add_rows
from ..ontology.slots import Ontology
from ..storage.bundled import BASE
from ..storage.checkpoint import Checkpoint
from ..support.versions import require_training_libraries
from ..tracking.tracker import Tracker
from .fitting import Fitting, at_most, is_large, require_learnable
from .labelled import fitted_ontology
from .loop import start_accelerator
from .paper import PaperFitting
from .plan import Plan, read_source
from .workspace import STATE, check_output, claim, data_digest


def train(
    plan: Plan,
    corpus: Corpus,
    output: Path,
    *,
    schema: Ontology | None = None,
    today: date | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write a checkpoint to ``output``, and return its scores on validation (nothing in other than the main process).

    Until then the run keeps its state in ``<output>.partial``, from which the same call resumes. A ``schema`` takes
    the place of the data's ontology, and ``today`` is the day of the dialogues that give none.
    """
    require_training_libraries()
    output = output.expanduser().resolve()
    check_output(output, overwrite)
    has_validation = "validation" in corpus.splits or plan.preset.is_paper
    whole_validation = corpus.split("validation") if has_validation else []
    dialogues = at_most(corpus.split("train"), plan.preset.training.train_dialogues)
    validation = at_most(whole_validation, plan.preset.training.validation_dialogues)
    require_learnable(dialogues, corpus.name)

    fitting: Fitting | PaperFitting
    if not plan.preset.is_paper:
        ontology = _typed_ontology(plan, corpus, dialogues, schema)
        if today is None and ontology.follows_clock:
            today = date.today()
        fitting = Fitting(plan, ontology, dialogues, validation, today)
    elif schema or today:
        raise TrackerError("--schema and --today cannot go with a paper preset")
    else:
        fitting = PaperFitting(plan, build_ontology(corpus, dialogues, spans=False), dialogues, validation)
    first = fitting.checkpoint
    require_encodable(dialogues, corpus.name, first.featurizer.tokens, first.model.shape.unknown)

    accelerator, work = start_accelerator(), output.with_name(f"{output.name}.partial")
    if accelerator.is_main_process:
        origin = plan.source and plan.source.stored().digest
        claim(work, [origin, data_digest(corpus), first.ontology.to_json(), fitting.plan.preset.settings()], overwrite)
        if validation:
            dated = replace(first, featurizer=first.featurizer.on(today))
            report_ceiling(dated, validation, f"{corpus.name}, validation")
    accelerator.wait_for_everyone()
    checkpoint = fitting.run(accelerator.device, corpus.name, work / STATE)
    accelerator.wait_for_everyone()
    accelerator.end_training()
    if not accelerator.is_main_process:
        return {}

    checkpoint.training["hub_dataset"] = corpus.hub_name
    tracker = Tracker(checkpoint, accelerator.device, plan.preset.training.precision, today=today)
    summary: dict[str, Any] = {"turns": 0}
    if validation:
        own_domains = is_large(checkpoint.ontology) and not plan.preset.is_paper
        evaluation = Evaluation(tracker, validation, own_domains=own_domains)
        is_sample = len(validation) < len(whole_validation)
        name = f"{corpus.name}, a sample of {len(validation)} dialogues" if is_sample else None
        evaluation.record(corpus, "validation", name)
        summary = evaluation.summary()
    tracker.save_pretrained(output)
    shutil.rmtree(work, ignore_errors=True)
    return summary


def multiwoz_source(corpus: Corpus) -> Checkpoint | None:
    """The bundled ``topk``, if the data has MultiWOZ's slots. It is a better start for those than ``general``."""
    if _labels(corpus.empty_state) != _labels(multiwoz_slots()):
        return None
    source = read_source(BASE)
    return source if source.ontology.typed else None


def _labels(state: State) -> set[str]:
    return {f"{domain}/{name}" for domain, slots in state.items() for name in slots}


def _typed_ontology(plan: Plan, corpus: Corpus, train: Sequence[Dialogue], schema: Ontology | None) -> Ontology:
    """The schema; or else the source's ontology, if it has the data's slots; or else the data's own. Each is extended
    by the labels and the databases."""
    source = plan.source
    inherited = None
    if source and source.ontology.typed and source.ontology.index.keys() == _labels(corpus.empty_state):
        inherited = source.ontology
    declared = schema or inherited or read_schema(corpus.ontology)
    ontology = fitted_ontology(declared, train, closed_lists=schema is not None)
    if any(corpus.databases.values()):
        known_words = (source or plan.first_checkpoint(ontology)).featurizer.vocabulary
        for domain, rows in corpus.databases.items():
            named = {f"row {number} of the {domain} database": row for number, row in enumerate(rows, 1)}
            if declared is inherited:
                named = {where: row for where, row in named.items() if _has_new_text(row, domain, declared)}
            if any(named.values()):
                add_rows(ontology, domain, named, known_words)
    return ontology


def _has_new_text(row: dict[str, str], domain: str, ontology: Ontology) -> bool:
    """Whether a database's row has a text value that the ontology does not list."""
    cells = [(ontology.slots[ontology.index[f"{domain}/{name}"]], value) for name, value in row.items()]
    return any(slot.kind == "text" and not slot.knows(ontology.key(value, slot)) for slot, value in cells)
