"""A few everyday dialogues of each kind that both bundled trackers must go on getting right. They measure nothing."""

from pathlib import Path

import pytest

from convlab_topk_dst.data.cases import read_cases
from convlab_topk_dst.evaluation.cases import CaseScores

CASES = read_cases(Path(__file__).with_name("everyday_cases.jsonl"))


@pytest.mark.parametrize("kind", sorted({case.kind for case in CASES}))
def test_a_kind_comes_out_right(bundled, kind):
    assert CaseScores(bundled, [case for case in CASES if case.kind == kind]).failures() == []


@pytest.mark.parametrize(
    ("slot", "value", "text"), [("type", "motel", "I need a motel"), ("area", "Nob Hill", "a hotel in Nob Hill")]
)
def test_an_added_value_is_found(bundled, slot, value, text):
    tracker = bundled.with_ontology(bundled.ontology)
    tracker.add_values("hotel", slot, [value])
    assert tracker.track([text])[-1]["hotel"][slot] == value
