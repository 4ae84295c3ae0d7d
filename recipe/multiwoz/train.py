"""Train `topk` and `ddsa` together from the general checkpoint. The same command resumes a killed run."""

from __future__ import annotations

import shutil
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Mapping, Sequence

import torch

from convlab_topk_dst.data.corpus import Corpus, load_corpus
from convlab_topk_dst.data.dialogues import Dialogue
from convlab_topk_dst.modeling.config import ModelConfig
from convlab_topk_dst.storage.checkpoint import Checkpoint
from convlab_topk_dst.storage.credits import WRITTEN
from convlab_topk_dst.storage.downloads import locate_checkpoint
from convlab_topk_dst.storage.saving import save_checkpoint
from convlab_topk_dst.training.loop import start_accelerator
from convlab_topk_dst.training.presets import Preset
from convlab_topk_dst.training.record import computation_record
from convlab_topk_dst.training.settings import TrainingConfig
from convlab_topk_dst.training.start import from_checkpoint
from convlab_topk_dst.training.workspace import check_output, claim

from ..running import assignments, changed_shares, stage_parser, train_on
from .composing import compose
from .conversations import conversations
from .finish import DECODING
from .labels import prepare
from .mixture import SHARES, mixed_rows
from .ontology import multiwoz_ontology

ROWS = 25_200
HEADS: dict[str, dict[str, Any]] = {"topk": {}, "ddsa": {"reader": "disentangled", "layers": 0}}
TRAINING = TrainingConfig(
    epochs=1.0,
    batch_size=6,
    encoder_learning_rate=1.8e-4,
    learning_rate=6e-4,
    warmup=0.02,
    averaging=0.1,
    word_dropout=0.01,
    punctuation_dropout=0.15,
    mention_dropout=0.15,
    act_weight=2.0,
    save_steps=100,
    storage="compact",
)
_REFERENCES, _COMPOSED = 0.1, 24_000


def training_dialogues(corpus: Corpus, checkpoint: Checkpoint) -> dict[str, list[Dialogue]]:
    train = corpus.split("train")
    real = prepare(checkpoint, train, repair_labels=True, references=_REFERENCES, seed=0)
    composed = compose(checkpoint.ontology, real[: len(train)], _COMPOSED, 0)
    return {"real": real, "written": conversations("train", checkpoint), "composed": composed}


def train(
    data: Path, starts: Sequence[str], output: Path, config: TrainingConfig, rows: int, shares: Mapping[str, float]
) -> None:
    """``starts`` has the checkpoint that each of ``HEADS`` starts from, and ``output`` gets a folder for each."""
    check_output(output, overwrite=False)
    accelerator, work = start_accelerator(), output.with_name(f"{output.name}.partial")
    sources = [Checkpoint.read(locate_checkpoint(start), start) for start in starts]
    if accelerator.is_main_process:
        claim(work, [asdict(config), rows, shares, [source.stored().digest for source in sources]], overwrite=False)
    corpus = load_corpus(data / "unified_datasets" / "multiwoz24")
    ontology = multiwoz_ontology(corpus)
    torch.manual_seed(config.seed)
    checkpoints = [
        from_checkpoint(source, replace(source.model.config, **head), ontology)
        for source, head in zip(sources, HEADS.values())
    ]
    mixture = mixed_rows(training_dialogues(corpus, checkpoints[0]), checkpoints[0], rows, shares, config.seed)
    trainer = train_on(mixture, checkpoints, config, accelerator, work)
    if not accelerator.is_main_process:
        return
    for name, source, checkpoint in zip(HEADS, sources, checkpoints):
        checkpoint.decoding = DECODING
        checkpoint.training = {
            "data": [corpus.name, WRITTEN],
            "preparation": ["repair_labels", "everyday", "renaming"],
            "started_from": source.origin(),
            "preset": name,
            "settings": {**Preset(name, checkpoint.model.config, config).settings(), "rows": rows},
            **computation_record(checkpoint, [trainer]),
        }
        save_checkpoint(checkpoint, output / name, None)
    shutil.rmtree(work)


def main() -> None:
    parser = stage_parser(__doc__, ROWS)
    parser.add_argument("--init-from", nargs=2, default=["general", "general"], metavar=("TOPK", "DDSA"))
    options = parser.parse_args()
    config = Preset("topk", ModelConfig(), TRAINING).updated(assignments(options.set)).training
    shares = changed_shares(SHARES, options.shares)
    train(options.data, options.init_from, options.output.resolve(), config, options.rows, shares)


if __name__ == "__main__":
    main()
