"""Test the papers' claims: top-k against STAR, and DDSA against its ablation. The same command resumes a killed run.

All four networks read the general checkpoint's encoding, which stays frozen, so one pass of the encoder serves them
all. Their other layers start at random, and they learn from the same rows of MultiWOZ 2.1, with its labels as they are.
"""

from __future__ import annotations

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Mapping, Sequence, cast

import numpy as np
import torch
from tabulate import tabulate

from convlab_topk_dst import Tracker
from convlab_topk_dst.data.corpus import Corpus, load_corpus
from convlab_topk_dst.evaluation.scoring import Evaluation
from convlab_topk_dst.evaluation.significance import by_dialogue, ratio, wilcoxon
from convlab_topk_dst.modeling.general import GeneralModel
from convlab_topk_dst.storage.checkpoint import Checkpoint
from convlab_topk_dst.training.loop import Trainer, start_accelerator
from convlab_topk_dst.training.plan import read_source
from convlab_topk_dst.training.presets import PRESETS
from convlab_topk_dst.training.samples import Sample, in_rows, passages
from convlab_topk_dst.training.settings import TrainingConfig
from convlab_topk_dst.training.start import from_checkpoint
from convlab_topk_dst.training.steps import Objective, Steps

from ..general.train import DECODING
from .ontology import multiwoz_ontology

CLAIMS = (("topk", "star"), ("ddsa", "no-ddsa"))
"""Each paper's model, and the one that it is said to beat."""
NETWORKS = [name for claim in CLAIMS for name in claim]
TRAINING = TrainingConfig(
    epochs=1.0, batch_size=4, encoder_learning_rate=0.0, learning_rate=1e-3, warmup=0.05, averaging=0.1, act_weight=0.0
)


def train_networks(corpus: Corpus, general: Checkpoint, config: TrainingConfig, state: Path) -> list[Checkpoint]:
    ontology, random = replace(multiwoz_ontology(corpus), acts=[]), Random(config.seed)
    torch.manual_seed(config.seed)
    checkpoints = [from_checkpoint(general, PRESETS[name].model, ontology, "encoder") for name in NETWORKS]
    frozen = cast(GeneralModel, general.model).requires_grad_(False)
    cast(GeneralModel, checkpoints[0].model).share_encoding(frozen)
    dialogues = corpus.split("train")
    dialogues = random.sample(dialogues, config.train_dialogues or len(dialogues))
    groups = in_rows([passage._replace(acts=()) for one in dialogues for passage in passages(one)], random)
    rows = [lambda _, group=group: Sample(ontology, group) for group in groups]
    objective = Objective([checkpoint.model for checkpoint in checkpoints], config)
    Trainer(objective, Steps(checkpoints[0], rows, config), config, start_accelerator(), state).run(None)
    return [replace(checkpoint, decoding=DECODING) for checkpoint in checkpoints]


def paired_table(right: Mapping[str, np.ndarray], turns: Sequence[int]) -> str:
    """``right`` has each network's right turns, [seeds, dialogues]. The interval and the test are over dialogues."""
    rows = []
    for name, rival in CLAIMS:
        gains = right[name] - right[rival]
        scores = (", ".join(f"{100 * seed.sum() / sum(turns):.2f}" for seed in right[one]) for one in (name, rival))
        p_value = wilcoxon(gains.mean(0) / turns)
        rows.append((f"{name}, {rival}", *scores, ratio(gains.mean(0), turns).show(100), f"{p_value:.2f}"))
    return tabulate(rows, ["pair", "first, by seed", "second", "difference [95%]", "p"], disable_numparse=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that recipe/convert/README.md describes")
    parser.add_argument("--output", type=Path, required=True, help="keeps each seed's scores")
    parser.add_argument("--init-from", default="general", metavar="MODEL", help="whose encoder all four read")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    parser.add_argument("--dialogues", type=int, default=0, help="train on a sample of this many")
    options = parser.parse_args()
    corpus = load_corpus(options.data / "unified_datasets" / "multiwoz21")
    validation = corpus.split("validation")
    turns = [len(dialogue.states) for dialogue in validation]
    options.output.mkdir(parents=True, exist_ok=True)
    paths = [options.output / f"{options.dialogues or 'all'}-{seed}.npy" for seed in options.seeds]
    for seed, path in zip(options.seeds, paths):
        if not path.exists():
            config = replace(TRAINING, seed=seed, train_dialogues=options.dialogues)
            checkpoints = train_networks(corpus, read_source(options.init_from), config, path.with_suffix(".state"))
            evaluations = (Evaluation(Tracker(checkpoint), validation) for checkpoint in checkpoints)
            np.save(path, [by_dialogue(one.comparison.right.all(1), turns) for one in evaluations])
    print(paired_table(dict(zip(NETWORKS, np.stack(list(map(np.load, paths)), 1))), turns))


if __name__ == "__main__":
    main()
