"""One training run, from data to a calibrated checkpoint."""

from __future__ import annotations

import shutil
import sys
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any, NamedTuple, Sequence

import torch

from ..data.corpus import Corpus
from ..data.dialogues import Dialogue
from ..data.language import require_encodable, require_english
from ..data.ontology_builder import build_ontology
from ..errors import TrackerError
from ..evaluation.ceiling import report_ceiling
from ..ontology.slots import Ontology
from ..recipes import Recipe, find_recipe
from ..runtime.hardware import describe, pick_precision
from ..storage.checkpoint import Checkpoint
from ..storage.downloads import locate_checkpoint
from ..storage.weights import digest
from ..support.versions import require_training_libraries
from ..tracking.tracker import Tracker
from .deepening import deepen
from .distilling import Distiller
from .examples import Examples
from .loop import Trainer, start_accelerator
from .presets import Preset, TrainingConfig
from .start import from_checkpoint, from_encoder
from .steps import Steps
from .teacher import relabel
from .together import Together
from .validation import Validation
from .workspace import STATE, check_output, claim, data_digest


class Job(NamedTuple):
    preset: Preset
    output: Path
    init_from: str | None = None


def train(
    preset: Preset,
    corpus: Corpus,
    output: Path,
    *,
    init_from: str | None = None,
    teacher: str | None = None,
    distil: str | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write a checkpoint to ``output``, and return its scores on validation (nothing in other than the main process).

    Until then the run keeps its state in ``<output>.partial``, from which the same call resumes.
    """
    jobs = [Job(preset, output, init_from)]
    return train_together(jobs, corpus, teacher=teacher, distil=distil, overwrite=overwrite)[0]


def train_together(
    jobs: Sequence[Job],
    corpus: Corpus,
    *,
    teacher: str | None = None,
    distil: str | None = None,
    overwrite: bool = False,
) -> list[dict[str, Any]]:
    """As :func:`train`, for small presets that share the first one's encoder and training settings."""
    require_training_libraries()
    outputs = [job.output.expanduser().resolve() for job in jobs]
    for output in outputs:
        check_output(output, overwrite)
    config, validation_size = jobs[0].preset.training, len(corpus.split("validation"))
    dialogues = _sample(corpus.split("train"), config.train_dialogues)
    held_out = _sample(corpus.split("validation"), config.validation_dialogues)
    corpus = replace(corpus, dialogues=[*dialogues, *held_out])
    require_english([*dialogues, *held_out], corpus.name)
    accelerator = start_accelerator()
    recipe, ontology = find_recipe(config.recipe, corpus.empty_state), _ontology(jobs[0].preset, corpus)
    judge = Tracker.from_pretrained(teacher, device=accelerator.device) if teacher else None
    if judge:
        judge.ontology.require_slots(corpus.empty_state, corpus.name)
    distilled = Checkpoint.read(locate_checkpoint(distil), distil) if distil else None
    if distilled:
        distilled.ontology.require_slots(corpus.empty_state, corpus.name)
    shared = {
        "data": corpus.name,
        "hub_dataset": corpus.hub_name,
        "data_digest": data_digest(corpus),
        "dialogues": len(dialogues),
        "recipe": bool(recipe),
        "processes": accelerator.num_processes,
        "teacher": judge and judge.checkpoint.stored().fingerprint,
        "distilled": distilled and distilled.origin(),
        "trained_with": [job.preset.name for job in jobs],
    }
    torch.manual_seed(config.seed)
    checkpoints, origins = zip(*(_start(job, ontology) for job in jobs))
    require_encodable(dialogues, corpus.name, checkpoints[0].featurizer.tokens, checkpoints[0].model.shape.unknown)
    distiller = Distiller(distilled, checkpoints[0], config, distil) if distilled else None
    del distilled  # The distiller has its own copy of the weights.
    runs = [{**origin, **shared} for origin in origins]

    work = outputs[0].with_name(f"{outputs[0].name}.partial")
    if accelerator.is_main_process:
        claim(work, runs, overwrite)
        report_ceiling(checkpoints[0], held_out, f"{corpus.name}, validation")
        if not (work / "examples").exists():
            _write_examples(work / "examples", checkpoints[0], corpus, judge, recipe, config)
    accelerator.wait_for_everyone()
    cases = recipe.cases() if recipe and config.everyday else []
    validation = Validation(held_out, cases, ontology, config, accelerator.device)
    examples = Examples(work / "examples", config.everyday_drawn)
    precision = pick_precision(config.precision, accelerator.device, training=True)
    if distiller:
        distiller.prepare_for_inference(accelerator.device, precision)
    process = accelerator.process_index, accelerator.num_processes
    steps = Steps(checkpoints[0], examples, config, process, 16 if precision == "bf16" else 1)
    objective = Together([checkpoint.model for checkpoint in checkpoints], config, distiller)
    trainer = Trainer(objective, steps, config, accelerator, work / STATE)
    if trainer.progress.step and accelerator.is_main_process:
        print(f"resuming from step {trainer.progress.step} of {trainer.steps}", file=sys.stderr)
    trainer.run(lambda: mean(map(validation.score, checkpoints)))
    accelerator.wait_for_everyone()
    accelerator.end_training()
    if not accelerator.is_main_process:
        return [{} for _ in jobs]

    evaluations = list(map(validation.calibrate, checkpoints))
    for evaluation, run, output in zip(evaluations, runs, outputs):
        checkpoint = evaluation.tracker.checkpoint
        checkpoint.training = {
            **run,
            "recipe": recipe.NAME if recipe else False,
            "weights": digest(checkpoint.packed()),
            "hardware": describe(accelerator.device),
            "precision": trainer.precision,
            "epochs": round(trainer.progress.step / trainer.steps_per_epoch, 2),
            "minutes": round(trainer.progress.seconds / 60, 1),
            "validation_by_epoch": trainer.progress.validation,
        }
        sampled = f"{corpus.name}, a sample of {len(held_out)} dialogues" if len(held_out) < validation_size else None
        evaluation.record(corpus, "validation", sampled)
        evaluation.tracker.save_pretrained(output)
    shutil.rmtree(work, ignore_errors=True)
    return [evaluation.summary() for evaluation in evaluations]


def _sample(dialogues: list[Dialogue], most: int) -> list[Dialogue]:
    """The same for every seed, so that runs can be compared."""
    return Random(0).sample(dialogues, most) if 0 < most < len(dialogues) else dialogues


def _ontology(preset: Preset, corpus: Corpus) -> Ontology:
    spans, config = preset.model.context == "window", preset.training
    ontology = build_ontology(corpus, corpus.split("train"), spans=spans)
    if not any(slot.values for slot in ontology.slots):
        raise TrackerError(f"the train split of {corpus.name} fills no slot, so there is nothing to learn")
    return replace(ontology, holds=config.vacant, acts=ontology.acts if config.act_weight else [])


def _start(job: Job, ontology: Ontology) -> tuple[Checkpoint, dict[str, Any]]:
    """The first weights, and what the record says of them."""
    preset = job.preset
    source = Checkpoint.read(locate_checkpoint(job.init_from), job.init_from) if job.init_from else None
    if source and source.ontology.typed:
        raise TrackerError(f"{job.init_from} is a general checkpoint, which has no presets; leave out --preset")
    origin = source and source.origin()
    if preset.training.deepen:
        if not source:
            raise TrackerError("deepen needs --init-from; to start from a pretrained encoder alone, set encoder")
        source = deepen(source, preset.training.deepen)
    preset = preset.updated({"encoder": source.model.config.encoder}) if source else preset
    if source:
        checkpoint = from_checkpoint(source, preset.model, ontology, preset.training.inherit)
    else:
        checkpoint = from_encoder(preset.model, ontology)
    checkpoint.storage = preset.training.storage
    return checkpoint, {"preset": preset.name, "settings": preset.settings(), "started_from": origin}


def _write_examples(
    folder: Path,
    checkpoint: Checkpoint,
    corpus: Corpus,
    judge: Tracker | None,
    recipe: Recipe | None,
    config: TrainingConfig,
) -> None:
    dialogues = list(relabel(corpus.split("train"), judge)) if judge else corpus.split("train")
    if recipe:
        settings = {name: getattr(config, name) for name in ("repair_labels", "references", "everyday", "seed")}
        dialogues = recipe.prepare(checkpoint, dialogues, **settings)
    Examples.write(folder, checkpoint, dialogues)
