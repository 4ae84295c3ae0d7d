import json
import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def example(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr("sys.argv", [name, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_swap_into_agent(example):
    printed = example("swap_into_agent.py")
    assert "['inform', 'train', 'leave at', '16:52']" in printed and "offerbook" in printed


def test_convlab_benchmark(example, toy_data, toy_model):
    assert json.loads(example("convlab_benchmark.py", toy_data, toy_model).splitlines()[-1])["accuracy"] > 0.8


@pytest.mark.slow
@pytest.mark.trains
def test_train_on_your_data(example, tmp_path):
    assert "{'bouquet': {'flower': 'tulips', 'colour': 'yellow'}}" in example("train_on_your_data.py", tmp_path)


def test_the_parcel_data_holds_out_values_and_phrasings():
    parcels = runpy.run_path(str(EXAMPLES / "parcel_domain.py"))
    values, texts = {"train": set(), "validation": set(), "test": set()}, {}
    for dialogue in parcels["make_dialogues"](60):
        said = ""
        for turn in dialogue["turns"]:
            said += f" {turn['utterance']}"
            labels = {value for slot, value in turn.get("state", {}).get("parcel", {}).items() if slot != "speed"}
            assert all(value.lower() in said.lower() for value in labels)
            values[dialogue["data_split"]] |= labels - {""}
        texts[dialogue["data_split"]] = texts.get(dialogue["data_split"], "") + said
    assert len(set().union(*values.values())) == sum(map(len, values.values())) and all(values.values())
    assert "addressee" in texts["test"].lower() and "addressee" not in texts["train"].lower()


@pytest.mark.slow
@pytest.mark.trains
def test_parcel_domain(example, tmp_path):
    printed = example("parcel_domain.py", tmp_path, "--size", 8, "--epochs", 2)
    assert float(printed.splitlines()[-1].partition("unseen values right: ")[2].rstrip("%")) > 70
    slots = json.loads((tmp_path / "model/ontology.json").read_text())["slots"]
    assert [slot["name"] for slot in slots if slot["open"]] == ["recipient", "address", "tracking code", "email"]
