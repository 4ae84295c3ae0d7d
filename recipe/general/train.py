"""Train the general checkpoint from a public encoder. The same command resumes a killed run."""

from __future__ import annotations

import gc
import shutil
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any, Mapping

import torch

from convlab_topk_dst import Tracker
from convlab_topk_dst.decoding.settings import Decoding
from convlab_topk_dst.modeling.config import ModelConfig
from convlab_topk_dst.storage.checkpoint import Checkpoint
from convlab_topk_dst.storage.credits import WRITTEN as WRITTEN_CREDIT
from convlab_topk_dst.storage.downloads import locate_checkpoint
from convlab_topk_dst.storage.weights import unpack
from convlab_topk_dst.training.calibration import fit_value_confidence
from convlab_topk_dst.training.loop import Trainer, start_accelerator
from convlab_topk_dst.training.presets import Preset
from convlab_topk_dst.training.record import computation_record
from convlab_topk_dst.training.settings import TrainingConfig
from convlab_topk_dst.training.start import from_checkpoint, from_encoder
from convlab_topk_dst.training.steps import Objective, Steps
from convlab_topk_dst.training.workspace import STATE, check_output, claim

from ..written.dialogues import FOLDER, read_file
from . import held_out
from .measure import evaluate
from .mixture import SHARES, WRITTEN, mixed_rows
from .written_tasks import plain_task

ROWS = 21_000
PRESET = Preset(
    "general",
    ModelConfig(hints=True, window=8),
    TrainingConfig(
        epochs=1.0,
        batch_size=6,
        encoder_learning_rate=2e-4,
        learning_rate=7e-4,
        warmup=0.03,
        averaging=0.1,
        word_dropout=0.02,
        punctuation_dropout=0.2,
        storage="compact",
    ),
)
DECODING = Decoding(keep_weight=0.5, rules=("vacant", "keep"))
"""Without ``floor``, which would round every probability above 0.97 to 1."""


def train(data: Path, output: Path, preset: Preset, rows: int, shares: Mapping[str, float], start: str | None) -> None:
    check_output(output, overwrite=False)
    accelerator, config = start_accelerator(), preset.training
    work = output.with_name(f"{output.name}.partial")
    if accelerator.is_main_process:
        claim(work, [preset.settings(), rows, shares, start], overwrite=False)
    torch.manual_seed(config.seed)
    # Loaded with no schema, the checkpoint tracks MultiWOZ's slots.
    ontology = plain_task(read_file(FOLDER / "multiwoz" / "schema.txt")).sample().ontology
    source = Checkpoint.read(locate_checkpoint(start), start) if start else None
    checkpoint = from_checkpoint(source, preset.model, ontology) if source else from_encoder(preset.model, ontology)
    process = accelerator.process_index, accelerator.num_processes
    steps = Steps(checkpoint, mixed_rows(data, rows, shares, config.seed), config, process)
    accelerator.wait_for_everyone()
    trainer = Trainer(Objective([checkpoint.model], config), steps, config, accelerator, work / STATE)
    gc.freeze()  # Each full collection would go through all the dialogues, which takes seconds.
    trainer.run(None)
    accelerator.end_training()
    if accelerator.is_main_process:
        checkpoint.model.cpu()
        checkpoint.storage = config.storage
        checkpoint.set_weights(unpack(checkpoint.packed()))
        checkpoint.decoding = calibrated_decoding(checkpoint)
        checkpoint.training = {
            **_sources(shares),
            "started_from": source and source.origin(),
            "preset": preset.name,
            "settings": {**preset.settings(), "rows": rows},
            **computation_record(checkpoint, [trainer]),
        }
        Tracker(checkpoint).save_pretrained(output)
        shutil.rmtree(work)


def calibrated_decoding(checkpoint: Checkpoint) -> Decoding:
    """Confidence is fitted where the network errs most: on written schemas that it has not seen."""
    evaluations = evaluate(replace(checkpoint, decoding=DECODING), held_out.written("validation", with_few=False))
    return replace(DECODING, confidence=fit_value_confidence(evaluations, DECODING.confidence))


def _sources(shares: Mapping[str, float]) -> dict[str, Any]:
    names = [WRITTEN_CREDIT if name in WRITTEN else name for name in shares] + ["sgd_x"] * ("sgd" in shares)
    return {"data": list(dict.fromkeys(names))}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that recipe/convert/README.md describes")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--rows", type=int, default=ROWS, help="of about 220 tokens each")
    parser.add_argument("--shares", nargs="+", default=[], metavar="SET=PERCENT", help="in place of the usual ones")
    parser.add_argument("--init-from", metavar="MODEL", help="go on from this general checkpoint")
    parser.add_argument("--set", nargs="+", default=[], metavar="NAME=VALUE")
    options = parser.parse_args()
    preset = PRESET.updated(dict(setting.split("=", 1) for setting in options.set))
    changed = {name: float(share) for name, share in (pair.split("=") for pair in options.shares)}
    shares = {name: share for name, share in {**SHARES, **changed}.items() if share}
    train(options.data, options.output.resolve(), preset, options.rows, shares, options.init_from)


if __name__ == "__main__":
    main()
