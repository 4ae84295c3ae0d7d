"""What makes a step fast leaves its loss as it is."""

from datetime import date

import pytest
import torch

from convlab_topk_dst import Tracker
from convlab_topk_dst.data.dialogues import Exchange
from convlab_topk_dst.training import steps
from convlab_topk_dst.training.plan import read_source
from convlab_topk_dst.training.samples import Passage, Sample
from convlab_topk_dst.training.settings import TrainingConfig

SCHEMA = {"title": "order", "properties": {"name": {"type": "string"}, "count": {"type": "integer"}}}
CONFIG = TrainingConfig(batch_size=1)
ENCODING = ("encoder.", "hints.embedding")


@pytest.fixture(scope="module")
def checkpoint():
    return read_source("general")


def first_step(checkpoint):
    exchanges = [Exchange("", "3 of them, for Ada Quill"), Exchange("Anything else?", "two more")]
    states = [{"order/count": count, "order/name": "Ada Quill"} for count in "35"]
    sample = Sample(Tracker.from_schema(SCHEMA).ontology, [Passage(exchanges, states)], date(2027, 3, 1))
    return next(steps.Steps(checkpoint, [lambda _: sample], CONFIG).load(range(1), torch.device("cpu")))


def test_padding_leaves_the_loss_as_it_is(checkpoint, monkeypatch):
    objective, lengths, losses = steps.Objective([checkpoint.model], CONFIG).eval(), [], []
    for multiple in (1, 64):
        monkeypatch.setattr(steps, "_MULTIPLE", multiple)
        step = first_step(checkpoint)
        lengths.append(step.parts[0].batch.tokens.shape[1])
        losses.append(objective(step))
    assert lengths[0] < lengths[1] == 64
    torch.testing.assert_close(*losses, rtol=1e-3, atol=1e-5)


def test_on_a_cpu_only_the_encoder_computes_in_bf16(checkpoint):
    step, model, seen = first_step(checkpoint), checkpoint.model, set()

    def note(in_encoder):
        return lambda _layer, _inputs, output: seen.add((in_encoder, output.dtype))

    layers = [(name, layer) for name, layer in model.named_modules() if isinstance(layer, torch.nn.Linear)]
    hooks = [layer.register_forward_hook(note(name.startswith(ENCODING))) for name, layer in layers]
    with torch.autocast("cpu", torch.bfloat16):
        steps.Objective([model], CONFIG)(step)
    for hook in hooks:
        hook.remove()
    assert seen == {(True, torch.bfloat16), (False, torch.float32)}
