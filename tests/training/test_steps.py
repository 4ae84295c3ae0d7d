"""What each step of a run is given."""

import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
import toy

from convlab_topk_dst.recipes import COMPOSED
from convlab_topk_dst.training.examples import Examples
from convlab_topk_dst.training.loop import Trainer, start_accelerator
from convlab_topk_dst.training.presets import TrainingConfig
from convlab_topk_dst.training.steps import Steps
from convlab_topk_dst.training.together import Together


@pytest.fixture
def checkpoint(toy_encoder, tmp_path):
    """Its examples are in ``tmp_path``: 4 real dialogues, and then 12 composed ones."""
    corpus = toy.corpus(toy.files(train=16))
    checkpoint, dialogues = toy.untrained("topk", toy_encoder, corpus), corpus.split("train")
    composed = [replace(dialogue, split=COMPOSED) for dialogue in dialogues[4:]]
    Examples.write(tmp_path / "examples", checkpoint, [*dialogues[:4], *composed])
    return checkpoint


def test_each_epoch_has_every_real_dialogue_and_the_next_composed_ones(checkpoint, tmp_path):
    examples = Examples(tmp_path / "examples", 0.25)
    assert examples.count_batches(1, 0) == 7
    for epoch, first in enumerate((4, 7, 10, 13, 4)):
        drawn = np.concatenate(examples.batches(2, False, 0, np.random.default_rng(0), epoch))
        assert sorted(drawn) == [0, 1, 2, 3, first, first + 1, first + 2]


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked")
def test_workers_prepare_the_same_steps_from_any_start(checkpoint, tmp_path):
    steps = Steps(checkpoint, Examples(tmp_path / "examples"), TrainingConfig(), (0, 1), 16)
    alone, ahead = list(steps._load(range(10), 0, pinned=False)), list(steps._load(range(3, 10), 2, pinned=False))
    assert len({step.seed for step in alone}) == 10 and len(ahead) == 7
    for ours, theirs in zip(alone[3:], ahead):
        assert ours.seed == theirs.seed
        [one], [other] = ours.parts, theirs.parts
        assert all(map(torch.equal, [*one.batch, *one.targets], [*other.batch, *other.targets]))


def test_a_batch_in_parts_has_the_gradient_of_the_whole(checkpoint, tmp_path, monkeypatch):
    examples, gradients, counts = Examples(tmp_path / "examples"), [], []

    def note(weights, _):
        gradients.append(torch.cat([own.grad.flatten() for own in weights if own.grad is not None]))

    for size in (0, 3, 1):
        config = TrainingConfig(part_size=size, learning_rate=0, encoder_learning_rate=0, precision="fp32")
        accelerator, steps = start_accelerator(), Steps(checkpoint, examples, config, (0, 1), 1)
        monkeypatch.setattr(accelerator, "clip_grad_norm_", note)
        Trainer(Together([checkpoint.model], config), steps, config, accelerator)._step(steps[0])
        counts.append([len(part.batch.tokens) for part in steps[0].parts])
    assert counts == [[4], [3, 1], [1, 1, 1, 1]]
    for other in gradients[1:]:
        assert (other - gradients[0]).norm() < 1e-3 * gradients[0].norm()
