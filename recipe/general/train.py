"""Train the general checkpoint from a public encoder. The same command resumes a killed run."""

from __future__ import annotations

import shutil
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
from convlab_topk_dst.training.calibration import fit_value_confidence
from convlab_topk_dst.training.loop import start_accelerator
from convlab_topk_dst.training.presets import Preset
from convlab_topk_dst.training.record import computation_record
from convlab_topk_dst.training.settings import TrainingConfig
from convlab_topk_dst.training.start import from_checkpoint, from_encoder
from convlab_topk_dst.training.workspace import check_output, claim

from ..running import assignments, changed_shares, stage_parser, train_on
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
    trainer = train_on(mixed_rows(data, rows, shares, config.seed), [checkpoint], config, accelerator, work)
    if accelerator.is_main_process:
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
    parser = stage_parser(__doc__, ROWS)
    parser.add_argument("--init-from", metavar="MODEL", help="go on from this general checkpoint")
    options = parser.parse_args()
    preset, shares = PRESET.updated(assignments(options.set)), changed_shares(SHARES, options.shares)
    train(options.data, options.output.resolve(), preset, options.rows, shares, options.init_from)


if __name__ == "__main__":
    main()
