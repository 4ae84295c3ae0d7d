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
    assert json.loads(example("convlab_benchmark.py", toy_data, toy_model).splitlines()[-1])["accuracy"] > 0.9


def test_train_on_your_data(example, tmp_path):
    assert "{'bouquet': {'flower': 'tulips', 'colour': 'yellow'}}" in example("train_on_your_data.py", tmp_path)
