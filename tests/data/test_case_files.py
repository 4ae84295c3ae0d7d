import json
import re
from collections import Counter
from pathlib import Path

import pytest

import convlab_topk_dst
from convlab_topk_dst import TrackerError
from convlab_topk_dst.data.cases import read_cases

PACKAGE = Path(convlab_topk_dst.__file__).parent
EVERYDAY = PACKAGE / "evaluation/everyday"
GOOD = {"kind": "party", "turns": ["a table", "For how many?", "two"], "state": {"restaurant/book people": "2"}}


def write(folder, *lines, encoding="utf-8"):
    path = folder / "cases.jsonl"
    path.write_text("\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines), encoding)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_cases_are_read_with_their_lines(tmp_path, encoding):
    lines = GOOD, "", {**GOOD, "requests": []}, {**GOOD, "requests": ["restaurant/phone"]}
    cases = read_cases(write(tmp_path, *lines, encoding=encoding))
    assert [case.requests for case in cases] == [None, set(), {"restaurant/phone"}]
    assert (cases[0].kind, cases[0].state) == ("party", GOOD["state"])
    assert cases[0].exchanges == [("", "a table"), ("For how many?", "two")]
    assert cases[1].where.startswith("line 3 of ")


def test_a_conversation_has_a_state_for_each_turn_and_unknown_fields_are_passed_over(tmp_path):
    turns = [{"role": "assistant", "content": "Hello."}, ["user", "a table"], ["user", "for two"]]
    line = {"id": 7, "status": "checked", "turn": 2, "turns": turns, "states": [{"a/b": None}, GOOD["state"]]}
    [case] = read_cases(write(tmp_path, line))
    assert (case.kind, case.states, case.exchanges[0]) == ("conversation", [{}, GOOD["state"]], ("Hello.", "a table"))


@pytest.mark.parametrize("indent", [None, 2])
def test_cases_may_be_one_json_list(tmp_path, indent):
    cases = read_cases(write(tmp_path, json.dumps([GOOD, GOOD], indent=indent)))
    assert [case.state for case in cases] == [GOOD["state"]] * 2 and cases[1].where.startswith("item 2 of ")


@pytest.mark.parametrize(
    "line, cause",
    [
        ('{"kind": ', "not valid JSON"),
        (["a table"], "must be an object"),
        ({"kind": "party", "turns": ["hi"]}, "has no 'state'"),
        ({**GOOD, "request": []}, "unknown field 'request'; did you mean 'requests'"),
        ({"Turns": ["hi"], "state": {}}, "did you mean 'turns'"),
        ({"turns": ["hi"], "sate": {}}, "did you mean 'state'"),
        ({"turns": GOOD["turns"], "states": [{}]}, "2 user turns, so its 'states'"),
        ({**GOOD, "kind": " "}, "a kind is a name"),
        ({**GOOD, "turns": "hi"}, "has no turns"),
        ({**GOOD, "turns": [2]}, "must be a string"),
        ({**GOOD, "turns": []}, "has no turns"),
        ({**GOOD, "turns": ["hi", "Hello."]}, "first and last"),
        ({**GOOD, "turns": ["a" * 100_001]}, "the limit is"),
        ({**GOOD, "state": []}, "not of the form"),
        ({**GOOD, "state": {"hotel": {"area": "north"}}}, "domain/slot"),
        ({**GOOD, "state": {"hotel/stars": 4}}, "a value is a string"),
        ({**GOOD, "requests": "hotel/phone"}, "not a list"),
        ({**GOOD, "requests": [["hotel", "phone"]]}, "domain/slot"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, cause):
    with pytest.raises(TrackerError, match=f"line 2 of .*{cause}"):
        read_cases(write(tmp_path, GOOD, line))


@pytest.mark.parametrize("name, each", [("validation", 20), ("test", 12)])
def test_the_shipped_sets_are_balanced_and_fit_the_bundled_ontology(name, each):
    ontology = json.loads((PACKAGE / "pretrained/topk/ontology.json").read_bytes())
    kinds = {f"{slot['domain']}/{slot['name']}": slot["kind"] for slot in ontology["slots"]}
    forms = {"time": r"([01]\d|2[0-4]):[0-5]\d", "number": r"\d+"}
    cases = read_cases(EVERYDAY / f"{name}.jsonl")
    assert list(Counter(case.kind for case in cases).values()) == [each] * 16
    assert len({tuple(case.turns) for case in cases}) == len(cases)
    for case in cases:
        assert all(["request", *label.split("/")] in ontology["acts"] for label in case.requests or ()), case
        for label, accepted in case.state.items():
            for value in set(accepted.split("|")) - {"", "dontcare"}:
                assert re.fullmatch(forms.get(kinds[label], ".+"), value), case


def test_the_shipped_sets_share_no_user_turn_and_no_run_of_five_words():
    def wording(name):
        cases = read_cases(EVERYDAY / f"{name}.jsonl")
        turns = [re.findall(r"[\w']+", turn.lower()) for case in cases for turn in case.turns[::2]]
        return {tuple(words[start : start + 5]) for words in turns for start in range(max(len(words) - 4, 1))}

    assert not wording("validation") & wording("test")
