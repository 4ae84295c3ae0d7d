"""One training run, from data to a calibrated checkpoint."""

from __future__ import annotations

import hashlib
import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, Sequence

import torch

from ..data.corpus import Corpus
from ..data.dialogues import Dialogue
from ..data.ontology_builder import build_ontology
from ..data.reading import read_json
from ..decoding.belief import Decoding
from ..errors import TrackerError
from ..evaluation.scoring import Evaluation
from ..recipes.multiwoz.references import References
from ..runtime.hardware import describe
from ..storage.checkpoint import CONFIG, Checkpoint, read_config
from ..storage.downloads import locate_checkpoint
from ..storage.weights import digest, unpack
from ..support.files import write_json
from ..tracking.tracker import Tracker
from .calibration import choose_weights, fit_confidence
from .examples import Examples
from .loop import Trainer, start_accelerator
from .presets import Preset, TrainingConfig
from .start import from_checkpoint, from_encoder
from .teacher import relabel


def train(
    preset: Preset,
    corpus: Corpus,
    output: Path,
    *,
    init_from: str | None = None,
    teacher: str | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write a checkpoint to ``output``, and return its scores on validation (nothing in other than the main process).

    Until then the run keeps its state in ``<output>.partial``, from which the same call resumes.
    """
    if torch.__version__ < "2.4":
        raise TrackerError(f"training needs torch 2.4 or later, and this is {torch.__version__}; tracking does not")
    output = output.expanduser().resolve()
    check_output(output, overwrite)
    dialogues, validation = corpus.split("train"), corpus.split("validation")
    config, accelerator = preset.training, start_accelerator()
    ontology = build_ontology(corpus, dialogues)
    if not any(slot.values for slot in ontology.slots):
        raise TrackerError(f"the train split of {corpus.name} fills no slot, so there is nothing to learn")

    source = Checkpoint.read(locate_checkpoint(init_from), init_from) if init_from else None
    judge = Tracker.from_pretrained(teacher, device=accelerator.device) if teacher else None
    if judge:
        judge.ontology.require_slots(corpus.empty_state, corpus.name)
    torch.manual_seed(config.seed)
    if source:
        preset = preset.updated({"encoder": source.model.config.encoder})
        checkpoint = from_checkpoint(source, preset.model, ontology, config.inherit)
    else:
        checkpoint = from_encoder(preset.model, ontology)
    checkpoint.storage = config.storage
    run = {
        "preset": preset.name,
        "settings": preset.settings(),
        "data": corpus.name,
        "hub_dataset": corpus.hub_name,
        "data_digest": data_digest(corpus),
        "dialogues": len(dialogues),
        "processes": accelerator.num_processes,
        "started_from": source and _origin(source),
        "teacher": judge and judge.checkpoint.stored().fingerprint,
    }

    work = output.with_name(f"{output.name}.partial")
    if accelerator.is_main_process:
        _claim(work, run, overwrite)
        if not (work / "examples").exists():
            labelled = list(relabel(dialogues, judge)) if judge else dialogues
            replayed = References(checkpoint).replay(labelled, config.references, config.seed)
            Examples.write(work / "examples", checkpoint, replayed, config.repair_labels)
    accelerator.wait_for_everyone()
    trainer = Trainer(checkpoint, Examples(work / "examples"), config, accelerator, work / "state.pt")
    if trainer.progress.step and accelerator.is_main_process:
        print(f"resuming from step {trainer.progress.step} of {trainer.steps}", file=sys.stderr)

    def validate() -> float:
        tracker = Tracker(replace(checkpoint), accelerator.device, config.precision)
        return _calibrate(tracker, validation, config).comparison.scores()["joint_goal_accuracy_exact"]

    trainer.run(validate)
    accelerator.wait_for_everyone()
    accelerator.end_training()
    if not accelerator.is_main_process:
        return {}

    # The decoding is chosen for the weights as they will be stored.
    checkpoint.model.cpu()
    checkpoint.set_weights(unpack(checkpoint.packed()))
    tracker = Tracker(checkpoint, accelerator.device, config.precision)
    evaluation = _calibrate(tracker, validation, config)
    checkpoint.decoding = fit_confidence(evaluation)
    checkpoint.training = {
        **run,
        "weights": digest(checkpoint.packed()),
        "hardware": describe(accelerator.device),
        "precision": trainer.precision,
        "epochs": round(trainer.progress.step / trainer.steps_per_epoch, 2),
        "minutes": round(trainer.progress.seconds / 60, 1),
        "validation_by_epoch": trainer.progress.validation,
    }
    evaluation.record(corpus, "validation")
    tracker.save_pretrained(output)
    shutil.rmtree(work, ignore_errors=True)
    return evaluation.summary()


def _origin(checkpoint: Checkpoint) -> dict[str, Any]:
    stored = checkpoint.stored()
    return stored.record["training"] or {"weights": stored.digest}


def _calibrate(tracker: Tracker, validation: Sequence[Dialogue], config: TrainingConfig) -> Evaluation:
    tracker.checkpoint.decoding = Decoding()
    evaluation = Evaluation(tracker, validation)
    return choose_weights(evaluation) if config.calibrate else evaluation


def check_output(output: Path, overwrite: bool) -> None:
    output = output.expanduser()
    if output.exists() and not output.is_dir():
        raise TrackerError(f"{output} is a file; the output must be a folder")
    if output.exists() and any(output.iterdir()):
        if not overwrite:
            raise TrackerError(f"{output} already exists and is not empty; pass --overwrite to replace a checkpoint")
        if (output / CONFIG).exists():
            read_config(output, f"cannot save over {output}, which")


def _claim(work: Path, run: dict[str, Any], overwrite: bool) -> None:
    """Make the run's working folder, or check that the one there is this run's."""
    described = work / "run.json"
    if work.exists() and not described.exists() and (work.is_file() or any(work.iterdir())):
        raise TrackerError(f"{work} is in the way: training keeps its state there")
    if described.exists() and read_json(described) != json.loads(json.dumps(run)):
        if (work / "state.pt").exists() and not overwrite:
            raise TrackerError(
                f"{work} holds an unfinished run with other data or settings; "
                "repeat its command to resume it, or pass --overwrite to start afresh"
            )
        shutil.rmtree(work)
    write_json(described, run)


def data_digest(corpus: Corpus) -> str:
    hasher = hashlib.sha256()
    for dialogue in [*corpus.split("train"), *corpus.split("validation")]:
        acts = [own and sorted(own) or [] for own in dialogue.acts]
        hasher.update(json.dumps([dialogue.exchanges, dialogue.states, acts]).encode())
    return hasher.hexdigest()
