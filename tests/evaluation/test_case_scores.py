from types import SimpleNamespace

import pytest

from convlab_topk_dst import TrackerError
from convlab_topk_dst.cli.case_tables import show
from convlab_topk_dst.data.cases import Case
from convlab_topk_dst.decoding.belief import Decoding
from convlab_topk_dst.evaluation.cases import CaseScores
from convlab_topk_dst.ontology.slots import Ontology, Slot

ONTOLOGY = Ontology(
    [Slot("hotel", "name"), Slot("hotel", "area")], acts=[("request", "hotel", "phone"), ("thank", "general", "")]
)


def scripted(confidence=(1.0, 0.0)):
    """A tracker that takes the user's turn ``name;area`` at its word. It doubts areas, and "?" asks for the phone."""

    def outcome(text):
        reading = SimpleNamespace(acts=[float("?" in text), 1.0])
        return SimpleNamespace(keys=text.rstrip("?").split(";"), chances=[0.95, 0.8], reading=reading)

    return SimpleNamespace(
        ontology=ONTOLOGY,
        checkpoint=SimpleNamespace(decoding=Decoding(confidence=confidence)),
        predict=lambda dialogues: [[outcome(exchange.user) for exchange in dialogue] for dialogue in dialogues],
    )


CASES = [
    Case("plain", ["elm;west", "Sure?", "oak;north"], {"hotel/name": "oak", "hotel/area": "north"}),
    Case("plain", ["elm;north"], {"hotel/name": "oak", "hotel/area": "north"}, where="line 2"),
    Case("asking", [";?"], {}, frozenset(), "line 3"),
    Case("asking", [";?"], {}, frozenset({"hotel/phone"})),
    Case("asking", [";?"], {}),
]


@pytest.mark.parametrize(
    "got, expected, right",
    [
        ("kings lodge", "The King's  Lodge", True),
        ("the guest house", "guesthouse", True),
        ("cafe\u0301", "CAFÉ", True),
        ("theatre", "atre", False),
        ("elm", "oak|the elm", True),
        ("", "oak|", True),
        ("", "oak", False),
        ("elm", "oak|", False),
        ("elm", None, False),
    ],
)
def test_what_counts_as_the_same_value(got, expected, right):
    case = Case("any", [f"{got};"], {} if expected is None else {"hotel/name": expected})
    assert CaseScores(scripted(), [case]).summary()["right"] == right


def test_cases_are_scored_on_their_last_turn_and_by_kind():
    assert CaseScores(scripted(), CASES).summary() == {
        **{"cases": 5, "turns": 5, "right": 3 / 5, "whole": 3 / 5},
        **{"slot_f1": 3 / 4, "confident_values": 2, "confident_wrong": 1 / 2},
        "by_kind": {
            "plain": {"cases": 2, "turns": 2, "right": 1 / 2, "whole": 1 / 2},
            "asking": {"cases": 3, "turns": 3, "right": 2 / 3, "whole": 2 / 3},
        },
    }


def test_a_conversation_is_scored_at_each_turn_and_an_error_is_listed_where_it_begins():
    turns, oak = ["oak;", "Sure?", "elm;", "Sure?", "elm;", "Sure?", "oak;"], {"hotel/name": "oak"}
    scores = CaseScores(scripted(), [Case("talk", turns, oak, earlier_states=[oak] * 3), CASES[0]])
    summary = scores.summary()
    assert [summary[key] for key in ("turns", "right", "whole", "confident_wrong")] == [5, 3 / 5, 1 / 2, 2 / 5]
    assert [(wrong["turns"], wrong["got"]) for wrong in scores.failures()] == [(turns[:3], {"hotel/name": "elm"})]
    assert "talk 1 4 50.00 0.00" in " ".join(show(scores).split())


def test_the_summary_is_calibrated_and_the_values_are_not():
    scores = CaseScores(scripted(confidence=(2.0, 0.0)), CASES)
    assert (scores.summary()["confident_values"], scores.summary()["confident_wrong"]) == (4, 1 / 4)
    assert [array.tolist() for array in scores.values()] == [[0.95, 0.8, 0.95, 0.8], [True, True, False, True]]


def test_failures_show_only_what_differs():
    assert [
        (wrong["where"], wrong["expected"], wrong["got"]) for wrong in CaseScores(scripted(), CASES).failures()
    ] == [
        ("line 2", {"hotel/name": "oak"}, {"hotel/name": "elm"}),
        ("line 3", {"requests": []}, {"requests": ["hotel/phone"]}),
    ]


@pytest.mark.parametrize(
    "cases, cause",
    [
        ([], "no cases"),
        ([Case("any", [";"], {"hotel/pool": "yes"}, where="line 7")], "line 7 has the slot 'hotel/pool'"),
        ([Case("any", [";"], {}, frozenset({"hotel/fax"}), "line 7")], "line 7 has the request 'hotel/fax'"),
    ],
)
def test_what_the_tracker_cannot_answer_is_refused(cases, cause):
    with pytest.raises(TrackerError, match=cause):
        CaseScores(scripted(), cases)


def test_the_table_has_each_kind_the_total_and_the_confident_errors():
    rows = [" ".join(line.split()) for line in show(CaseScores(scripted(), CASES)).splitlines()]
    assert rows[2:5] == ["plain 2 50.00", "asking 3 66.67", "all 5 60.00"]
    assert rows[-2:] == ["values with a confidence above 0.9 2", "of those, % wrong 50.00"]
    assert "wrong" not in show(CaseScores(scripted(), CASES[2:]))


def test_a_real_tracker_is_scored(bundled):
    turns = ["I need a cheap restaurant in the north."]
    state = {"restaurant/price range": "cheap", "restaurant/area": "north"}
    scores = CaseScores(bundled, [Case("true", turns, state), Case("false", turns, {})])
    assert [(wrong["kind"], wrong["got"]) for wrong in scores.failures()] == [("false", state)]
