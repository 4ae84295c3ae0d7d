"""These run when CONVLAB_TOPK_DST_DATA names the folder that docs/development.md describes."""

import json

import pytest
from convlab.dst.evaluate_unified_datasets import evaluate as convlab_scores

from convlab_topk_dst import Tracker
from convlab_topk_dst.data.corpus import load_corpus
from convlab_topk_dst.evaluation.scoring import Evaluation
from convlab_topk_dst.evaluation.typing_styles import STYLES, score_styles


@pytest.fixture(scope="module", autouse=True)
def the_same_rounding_on_every_cpu():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONVLAB_TOPK_DST_CPU", "no-vnni")
        yield


@pytest.fixture(scope="module")
def multiwoz24(real_data):
    return load_corpus(real_data / "unified_datasets/multiwoz24")


@pytest.mark.parametrize("name", ["topk", "ddsa"])
def test_the_cards_figures_are_the_bundled_weights_own(multiwoz24, name, tmp_path):
    """In fp32, as the card's figure is: int8 rounds differently on each CPU."""
    tracker = Tracker.from_pretrained(name, precision="fp32")
    evaluation = Evaluation(tracker, multiwoz24.split("validation"))
    found = evaluation.summary()
    card = {(result["dataset"], result["split"]): result for result in tracker.checkpoint.results}[
        multiwoz24.name, "validation"
    ]
    assert found["joint_goal_accuracy"] == pytest.approx(card["scores"]["joint_goal_accuracy"], abs=0.005)
    assert found["joint_goal_accuracy_exact"] >= 0.75 and found["request_f1"] >= 0.85
    (tmp_path / "predictions.json").write_text(json.dumps(evaluation.rows()))
    assert convlab_scores(tmp_path / "predictions.json")["accuracy"] == found["joint_goal_accuracy"]


@pytest.mark.parametrize("name", ["topk", "ddsa"])
def test_the_default_precision_keeps_its_accuracy(multiwoz24, name):
    found = Evaluation(Tracker.from_pretrained(name), multiwoz24.split("validation")).summary()
    assert found["joint_goal_accuracy_exact"] >= 0.74 and found["request_f1"] >= 0.85


@pytest.fixture(scope="module")
def typing_losses(multiwoz24):
    plain = Evaluation(Tracker.from_pretrained("topk"), multiwoz24.split("validation"))
    score = plain.comparison.scores()["joint_goal_accuracy_exact"]
    return {style: score - typed for style, typed in score_styles(plain).items()}


@pytest.mark.parametrize("style", STYLES)
def test_typing_costs_at_most_two_points(typing_losses, style):
    assert typing_losses[style] <= 0.02


def test_convert_agrees_with_the_unified_validation_split(cli, real_data, tmp_path):
    cli("convert", real_data / "original_format/val.json.zip", "--output", tmp_path / "data.zip")
    converted, unified = (load_corpus(path) for path in (tmp_path, real_data / "unified_datasets/multiwoz21"))
    ours, theirs = (
        sorted(json.dumps(dialogue.states) for dialogue in corpus.split("validation"))
        for corpus in (converted, unified)
    )
    assert json.dumps(converted.empty_state) == json.dumps(unified.empty_state)
    assert ours == theirs
