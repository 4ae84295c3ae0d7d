from pathlib import Path

import pytest

from convlab_topk_dst.data.dialogues import Dialogue, Exchange
from convlab_topk_dst.evaluation.ceiling import Ceiling, report_ceiling
from convlab_topk_dst.modeling.config import ModelConfig
from convlab_topk_dst.ontology.slots import Ontology, Slot
from convlab_topk_dst.storage.checkpoint import Checkpoint

FORMAT_1 = Path(__file__).parent.parent / "fixtures/format-1/topk"


def checkpoint(assembly):
    def slot(name, *values, **more):
        return Slot("cafe", name, values={value: value for value in ("dontcare", *values)}, **more)

    spans, tiny = assembly == "streaming", Checkpoint.read(FORMAT_1, "tiny")
    slots = [
        slot("drink", "tea"),
        slot("time", kind="time"),
        slot("name", "okapi", open=spans),
        slot("meeting", open=spans, sources=["cafe/name"]),
        Slot("cafe", "unused"),
    ]
    context = "full" if assembly == "paper" else "window"
    config = ModelConfig(context=context, window=1, width=tiny.model.shape.hidden, heads=2)
    ontology = Ontology(slots, normaliser=1 if assembly == "listed" else 2)
    return Checkpoint.create(config, tiny.model.shape, tiny.tokenizer_json, ontology, assembly)


def dialogue(*turns):
    exchanges, states = [Exchange("", text) for text, _ in turns], [{"cafe": state} for _, state in turns]
    return Dialogue("", "test", exchanges, states, [None] * len(turns))


NAMED, IDLE = ("At Zed Bar.", {"name": "Zed Bar"}), ("Hm.", {"name": "Zed Bar"})


@pytest.mark.parametrize(
    ("turns", "lost"),
    [
        ([("A hot drink.", {"drink": "Tea", "time": "dontcare"})], (0, 0, 0)),
        ([("Juice.", {"drink": "juice"})], (1, 1, 1)),
        ([("Juice.", {"drink": "juice|tea"})], (0, 0, 0)),
        ([("At 5:30 pm.", {"time": "17:30"})], (0, 0, 1)),
        ([("At 5:30 pm.", {}), ("Hm.", {"time": "17:30"})], (0, 0, 1)),
        ([("At 5:30 pm.", {}), ("Hm.", {}), ("Hm.", {"time": "17:30"})], (1, 1, 1)),
        ([("Hm.", {"time": "17:30"}), ("At 5:30 pm.", {"time": "17:30"})], (1, 1, 2)),
        ([("That one.", {"name": "okapi"})], (1, 0, 0)),
        ([NAMED, IDLE, IDLE], (0, 3, 3)),
        ([NAMED, IDLE, ("Meet there.", {"meeting": "Zed Bar"})], (0, 3, 3)),
        ([("Zed Bar.", {"name": "Zed Bar", "drink": "Zed Bar", "unused": "dontcare"})], (2, 3, 3)),
    ],
)
def test_each_way_to_a_value_in_each_assembly(turns, lost):
    ceilings = (Ceiling(checkpoint(name), [dialogue(*turns)]) for name in ("streaming", "listed", "paper"))
    assert tuple(sum(ceiling.summary()["by_slot"].values()) for ceiling in ceilings) == lost


@pytest.mark.parametrize(("fine", "warned"), [(19, False), (9, True)])
def test_a_large_share_is_warned_of_with_its_cause(capsys, fine, warned):
    dialogues = [dialogue(("Juice.", {"drink": "juice"})), *[dialogue(("Tea.", {"drink": "tea"}))] * fine]
    summary = report_ceiling(checkpoint("streaming"), dialogues, "mine").summary()
    out, err = capsys.readouterr()
    assert summary["out_of_reach"] == pytest.approx(1 - summary["joint_goal_accuracy"]) == 1 / (fine + 1)
    assert not out and f"{100 / (fine + 1):.2f}%" in err
    assert ("cafe/drink: 1, such as 'juice'; the slot takes only its listed values" in err) == warned
