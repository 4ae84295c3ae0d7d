from pathlib import Path

import pytest
import torch

from convlab_topk_dst import Tracker
from convlab_topk_dst.data.dialogues import Exchange
from convlab_topk_dst.modeling.config import ModelConfig
from convlab_topk_dst.ontology.slots import Ontology, Slot
from convlab_topk_dst.runtime import engine
from convlab_topk_dst.storage.checkpoint import Checkpoint

TOY = Path(__file__).parents[1] / "fixtures/format-1/topk"
BUDGET = 16 << 20


def passes(slots, dialogues, monkeypatch):
    """The bytes of each pass's outputs, with that many slots, and the predictions."""
    toy = Checkpoint.read(TOY, "toy")
    ontology = Ontology([Slot(f"d{at // 8}", f"s{at % 8}", "text", {"tea": "tea"}) for at in range(slots)])
    torch.manual_seed(0)
    checkpoint = Checkpoint.create(
        ModelConfig(width=16, feed_forward=16), toy.model.shape, toy.tokenizer_json, ontology
    )
    checkpoint.set_weights(checkpoint.model.state_dict())
    tracker, sizes = Tracker(checkpoint, "cpu", "fp32"), []

    def run(*arguments, original=tracker.engine.run):
        output = original(*arguments)
        sizes.append(4 * sum(part.numel() for part in (output.events, *output.mixing, *output.reading.values())))
        return output

    monkeypatch.setattr(tracker.engine, "run", run)
    return sizes, tracker.predict(dialogues)


@pytest.mark.parametrize("dialogues", [[[Exchange("", "tea")] * 2] * 20, [[Exchange("", "tea")] * 40]])
def test_a_large_ontology_gets_smaller_passes_and_the_same_states(dialogues, monkeypatch):
    monkeypatch.setenv("CONVLAB_TOPK_DST_CPU", "no-vnni")
    unbounded, wanted = passes(128, dialogues, monkeypatch)
    monkeypatch.setattr(engine, "_CPU_BYTES", BUDGET)
    bounded, found = passes(128, dialogues, monkeypatch)
    assert max(bounded) < BUDGET < max(unbounded)
    assert [[turn.keys for turn in turns] for turns in found] == [[turn.keys for turn in turns] for turns in wanted]
    assert len(passes(8, dialogues, monkeypatch)[0]) == 1
