import pytest

from convlab_topk_dst import TrackerError
from convlab_topk_dst.data.corpus import Corpus
from convlab_topk_dst.data.dialogues import parse_dialogue
from convlab_topk_dst.evaluation.sgd import _match, score_frames

EMPTY = {"Cabs": {"to": "", "shared": ""}, "Inns": {"name": ""}}


def dialogue(split, *turns):
    raw = [
        {"speaker": "user", "utterance": "", "state": state, "active_intent": dict.fromkeys(services, "NONE")}
        for services, state in turns
    ]
    return parse_dialogue({"data_split": split, "turns": raw}, "it")


def corpus(*dialogues):
    categorical = {("Cabs", "to"): False, ("Cabs", "shared"): True, ("Inns", "name"): False}
    return Corpus("mine", list(dialogues), EMPTY, {}, {}, categorical=categorical)


def test_each_active_service_is_scored_apart():
    gold = {"Cabs": {"to": "abcd", "shared": "True"}, "Inns": {"name": ""}}
    test = dialogue("test", (["Cabs"], gold), (["Cabs", "Inns"], gold), (["Inns"], gold))
    predicted = [
        {"Cabs": {"to": "abcx", "shared": "True"}, "Inns": {"name": "not scored"}},
        {"Cabs": {"to": "abcd", "shared": "False"}},
        {"Inns": {"name": "extra"}},
    ]
    scores = score_frames(corpus(dialogue("train", (["Inns"], gold)), test), [test], predicted)
    assert [scores[group]["joint_goal_accuracy"] for group in ("all", "seen", "unseen")] == [1.75 / 4, 0.75 / 2, 0.5]
    assert [scores[group]["average_goal_accuracy"] for group in ("seen", "unseen")] == [(0.875 + 0.5) / 2, None]


@pytest.mark.filterwarnings("ignore:Using slow pure-python")
@pytest.mark.parametrize(
    "pair", [("March 3rd", "3rd, march"), ("6:30 pm", "6 pm"), ("Café Zed", "cafe zed"), ("a_b", "a b"), ("LA", "?")]
)
def test_free_text_is_matched_as_by_the_library_of_sgds_scorer(pair):
    fuzz = pytest.importorskip("fuzzywuzzy.fuzz")
    assert _match(f"qqq|{pair[0]}", pair[1], False) == fuzz.token_sort_ratio(*pair) / 100


def test_data_without_intents_is_refused():
    test = dialogue("test", ([], EMPTY))
    with pytest.raises(TrackerError, match="needs each user turn's 'active_intent'"):
        score_frames(corpus(test), [test], [EMPTY])
