"""``sweep``, ``compare`` and ``benchmark``."""

import csv
import json
import shutil
from pathlib import Path

import pytest
import toy
from scipy import stats

from convlab_topk_dst import Tracker
from convlab_topk_dst.training.presets import get_preset
from convlab_topk_dst.training.sweep import read_grid


def test_a_sweep_writes_its_table_and_plot_and_redoes_only_what_is_missing(cli, toy_data, toy_encoder, tmp_path):
    (tmp_path / "mine.json").write_text('{"k": [1, "all"]}')
    output = tmp_path / "sweep"
    arguments = [
        "--grid",
        tmp_path / "mine.json",
        "--data",
        toy_data,
        "--output",
        output,
        "--seeds",
        0,
        1,
        "--epochs",
        0.2,
    ]
    first = cli("sweep", *arguments, *toy.flags(toy_encoder)).out
    rows = list(csv.reader((output / "mine.csv").read_text().splitlines()))[1:]
    assert [row[0] for row in rows] == [f"topk k={k} seed={seed}" for k in (1, "all") for seed in (0, 1)]
    assert all(float(low) <= float(value) <= float(high) for _, value, low, high in rows)
    assert (output / "mine.png").read_bytes().startswith(b"\x89PNG")

    lost, *kept = output.glob("*/model.safetensors")
    written = [path.stat().st_mtime_ns for path in kept]
    shutil.rmtree(lost.parent)
    assert cli("sweep", *arguments, *toy.flags(toy_encoder)).out == first
    assert lost.exists() and [path.stat().st_mtime_ns for path in kept] == written


@pytest.mark.trains
def test_a_sweep_trains_again_when_what_it_read_has_changed(cli, tmp_path, monkeypatch):
    fixture, trained = Path(__file__).parents[1] / "fixtures/format-1/topk", []
    source, files = shutil.copytree(fixture, tmp_path / "source"), toy.files(train=4)
    (tmp_path / "encoder").mkdir()
    (tmp_path / "grid.json").write_text('{"k": 1}')

    def train(plan, corpus, folder):
        trained.append(shutil.copytree(fixture, folder))

    def change_source():
        tracker = Tracker.from_pretrained(source)
        tracker.checkpoint.model.value_projection.weight.data += 1
        tracker.save_pretrained(source)

    monkeypatch.setattr("convlab_topk_dst.training.sweep.train", train)
    listed = {"cafe": {"slots": {"drink": {"possible_values": ["juice"]}}}}
    from_source, from_encoder = ["--init-from", source], ["--set", f"encoder={tmp_path / 'encoder'}"]
    for change, start, cells in (
        (lambda: None, from_source, 1),
        (lambda: None, from_source, 1),
        (change_source, from_source, 2),
        (lambda: files["cafe_db.json"].append({"name": "The Hatch"}), from_source, 3),
        (lambda: files["ontology.json"].update(domains=listed), from_source, 4),
        (lambda: None, from_encoder, 5),
        (lambda: (tmp_path / "encoder/model.safetensors").write_text("other"), from_encoder, 6),
    ):
        change()
        inputs = ["--grid", tmp_path / "grid.json", "--data", toy.write_zip(tmp_path / "data.zip", files)]
        cli("sweep", *inputs, *start, "--output", tmp_path / "out")
        assert len(trained) == cells


def test_the_shipped_grids():
    models = {
        name: [get_preset(cell.preset).updated(cell.changes).model for cell in read_grid(name, {}, None)]
        for name in ("k", "heads", "ablation", "combined")
    }
    assert [model.k for model in models["k"]] == [1, 2, 3, 5, 10, 0, 3, 3]
    assert len({(model.domain_heads, model.slot_heads) for model in models["heads"]}) == 7
    assert [model.reader for model in models["ablation"]] == ["disentangled", "plain"]
    assert models["combined"][-1].architecture.startswith("DDSA + top-k")


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ("[1]", "is no grid"),
        ('{"kay": [1]}', "no setting 'kay'"),
        (json.dumps({"seed": list(range(1001))}), "more than 1000"),
    ],
    ids=range(3),
)
def test_a_bad_grid_is_refused_before_any_training(cli, toy_data, tmp_path, grid, cause):
    (tmp_path / "grid.json").write_text(grid)
    cli("sweep", "--grid", tmp_path / "grid.json", "--data", toy_data, "--output", tmp_path / "out", fails=cause)
    assert not (tmp_path / "out").exists()


@pytest.fixture
def prediction_files(tmp_path):
    """A perfect file, and one that misses the last turn of eight dialogues."""
    tests = [dialogue for dialogue in toy.files()["dialogues.json"] if dialogue["data_split"] == "test"]
    for name, spoilt in (("perfect", 0), ("worse", 8)):
        rows = []
        for number, dialogue in enumerate(tests):
            rows += [
                {"state": turn["state"], "predictions": {"state": turn["state"]}} for turn in dialogue["turns"][::2]
            ]
            if number < spoilt:
                rows[-1]["predictions"] = {"state": {}}
        (tmp_path / name).write_text(json.dumps(rows))
    return tmp_path / "worse", tmp_path / "perfect", [len(dialogue["turns"]) // 2 for dialogue in tests]


def test_compare_gives_the_difference_and_its_significance(cli, toy_data, prediction_files, tmp_path):
    worse, perfect, turns = prediction_files
    printed = cli("compare", worse, perfect, "--data", toy_data, "--plot", tmp_path / "slots.svg").out
    assert f" {800 / sum(turns):.2f} [" in next(line for line in printed.splitlines() if "second less first" in line)
    assert f"p = {stats.wilcoxon([(at < 8) / count for at, count in enumerate(turns)]).pvalue:.3g}" in printed
    assert "<svg" in (tmp_path / "slots.svg").read_text()
    assert "p = 1\n" in cli("compare", perfect, perfect, "--data", toy_data).out


def test_compare_refuses_rows_that_are_not_the_splits(cli, toy_data, prediction_files):
    worse, perfect, _ = prediction_files
    cli("compare", worse, perfect, "--data", toy_data, "--split", "train", fails="rows, but the split has")
    worse.write_text(json.dumps(json.loads(worse.read_text())[::-1]))
    cli("compare", worse, perfect, "--data", toy_data, fails="another order")
    worse.write_text('{"accuracy": 1}')
    cli("compare", worse, perfect, "--data", toy_data, fails="no prediction file")


def test_the_benchmark_measures_every_figure(cli, toy_model, toy_data, toy_encoder, tmp_path):
    from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

    tokenizer = AutoTokenizer.from_pretrained(toy_encoder)
    sizes = {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 1, "num_heads": 2, "decoder_start_token_id": 0}
    for part in (tokenizer, T5ForConditionalGeneration(T5Config(vocab_size=len(tokenizer), **sizes))):
        part.save_pretrained(tmp_path)
    shared = ["benchmark", "--model", toy_model, "--data", toy_data, "--dialogues", 2]
    printed = cli(*shared, "--bert", toy_encoder, "--t5", tmp_path).out
    assert all(part in printed for part in ("T5 generating", "95th percentile", "turns a second", "peak memory"))
    strain = json.loads(cli(*shared, "--strain", "--json").out)
    once, ten_times = strain["many_dialogues"]
    assert ten_times["turns"] == 10 * once["turns"] and strain["many_values"]["values"] > 10_000
    assert strain["long_dialogue"]["slots_of_turn_1"] == 1


def test_the_benchmark_times_each_interface(cli, toy_data, toy_model):
    arguments = "benchmark", "--interfaces", "--model", toy_model, "--data", toy_data, "--dialogues", 2, "--json"
    rows = json.loads(cli(*arguments).out)["interfaces"]
    named = {"update, a turn", "track_batch, a turn", "a later one", "from_schema", "update, a schema of 1,002 slots"}
    assert named <= {row["work"] for row in rows} and all(row["milliseconds"] > 0 for row in rows)
