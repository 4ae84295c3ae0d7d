"""The manual's MultiWOZ figures are those that `evaluate --record` stored with the bundled weights."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXACT, CONVLAB = "joint_goal_accuracy_exact", "joint_goal_accuracy"


def recorded(name, dataset, split, rule):
    results = json.loads((ROOT / f"convlab_topk_dst/pretrained/{name}/record.json").read_text("utf-8"))["results"]
    [scores] = [result["scores"] for result in results if (result["dataset"], result["split"]) == (dataset, split)]
    return f"{100 * scores[rule]:.2f}"


@pytest.mark.parametrize(
    ("page", "start", "measure"),
    [
        ("README.md", "| MultiWOZ 2.4 test", ("multiwoz24", "test", EXACT)),
        ("README.md", "| 2.1 test", ("multiwoz21", "test", CONVLAB)),
        ("README.md", "| 2.0 test", ("multiwoz20", "test", EXACT)),
        ("docs/results.md", "| 2.4 test | exact", ("multiwoz24", "test", EXACT)),
        ("docs/results.md", "| 2.4 test | ConvLab", ("multiwoz24", "test", CONVLAB)),
        ("docs/results.md", "| 2.1 test", ("multiwoz21", "test", CONVLAB)),
        ("docs/results.md", "| 2.0 test", ("multiwoz20", "test", EXACT)),
        ("docs/results.md", "| 2.4 `coreference`", ("multiwoz24", "coreference", EXACT)),
        ("docs/results.md", "| 2.4 validation", ("multiwoz24", "validation", EXACT)),
    ],
)
def test_a_tables_row_has_the_recorded_scores(page, start, measure):
    [row] = [line for line in (ROOT / page).read_text("utf-8").splitlines() if line.startswith(start)]
    assert f"| {recorded('topk', *measure)} | {recorded('ddsa', *measure)} |" in row
