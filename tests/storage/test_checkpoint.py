import json
import shutil
import socket
from pathlib import Path

import pytest
from huggingface_hub import ModelCard

from convlab_topk_dst import Tracker, TrackerError
from convlab_topk_dst.storage.bundled import BUNDLED, PRETRAINED
from convlab_topk_dst.storage.card import render_card
from convlab_topk_dst.storage.downloads import locate_checkpoint

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests/fixtures"
FORMAT_1 = FIXTURES / "format-1"


@pytest.fixture
def folder(toy_model, tmp_path):
    return Path(shutil.copytree(toy_model, tmp_path / "model"))


def edit(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


@pytest.mark.parametrize("name", ["format-1/topk", "format-1/ddsa-topk-paper", "format-2/topk"])
def test_checkpoints_of_every_format_open_and_give_their_states(name, tmp_path):
    """These fixtures never change: every release must open them."""
    cases = json.loads((FIXTURES / f"{name}.states.json").read_text())
    Tracker.from_pretrained(FIXTURES / name, precision="fp32").save_pretrained(tmp_path)
    for folder in (FIXTURES / name, tmp_path):
        tracker = Tracker.from_pretrained(folder, precision="fp32")
        assert [tracker.track(case["dialogue"]) for case in cases] == [case["states"] for case in cases]
        assert tracker.checkpoint.stored().record == json.loads((FIXTURES / name / "record.json").read_text())


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_checkpoint_is_small_and_loads_without_a_network(name, monkeypatch):
    monkeypatch.delattr(socket, "socket")
    assert sum(path.stat().st_size for path in PRETRAINED.glob("*/*")) <= 58_000_000
    spelled = "Ely" if name == "general" else "ely"
    assert Tracker.from_pretrained(name).track(["A train to Ely, please."])[0]["train"]["destination"] == spelled


@pytest.mark.parametrize("name", BUNDLED)
def test_the_model_cards_match_the_bundled_weights(name):
    checkpoint = Tracker.from_pretrained(name).checkpoint
    card = render_card(checkpoint, checkpoint.stored(), name)
    kept, made = ModelCard((ROOT / f"model_cards/{name}.md").read_text("utf-8")), ModelCard(card)
    assert (kept.text, kept.data.to_dict()) == (made.text, made.data.to_dict()), "run `make cards`"
    data = made.data
    assert data.license and data.base_model and data.datasets
    assert any(result.dataset_split == "test" for result in data.eval_results)


def test_a_result_travels_with_its_own_weights_alone(cli, folder, toy_data, tmp_path):
    printed = json.loads(cli("evaluate", "--model", folder, "--data", toy_data, "--record", "--json").out)
    results = {
        (r.dataset_split, r.metric_type): r.metric_value for r in ModelCard.load(folder / "README.md").data.eval_results
    }
    assert results["test", "slot_f1"] == round(100 * printed["slot_f1"], 2)

    reweighted, extended = Tracker.from_pretrained(folder), Tracker.from_pretrained(folder)
    reweighted.checkpoint.model.meaning.weight.data += 1
    extended.add_values("cafe", "drink", ["juice"])
    for tracker in (reweighted, extended):
        tracker.save_pretrained(tmp_path / "changed")
        assert not ModelCard.load(tmp_path / "changed/README.md").data.eval_results


def test_users_text_stays_text_in_a_card(cli, folder, toy_data):
    name = "<b>mine</b> | [x](y)\n# {{ 7 * 7 }}"
    cli("evaluate", "--model", folder, "--data", toy_data, "--record", name)
    card = ModelCard.load(folder / "README.md")
    assert card.data.eval_results[-1].dataset_name == name
    assert r"| \<b\>mine\</b\> \| \[x\](y) \# {{ 7 \* 7 }} | test |" in card.text


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (
            lambda folder: (folder / "config.json").write_text('{"model_type": "bert"}'),
            "not a convlab-topk-dst checkpoint",
        ),
        (lambda folder: edit(folder / "config.json", lambda raw: raw.update(format_version=4)), "newer.*upgrade"),
        (lambda folder: edit(folder / "config.json", lambda raw: raw["model"].update(width=64)), "do not match"),
        (lambda folder: edit(folder / "config.json", lambda raw: raw.pop("encoder")), "config.json .* damaged"),
        (lambda folder: edit(folder / "ontology.json", lambda raw: raw["acts"].pop()), "do not match"),
        (lambda folder: edit(folder / "ontology.json", lambda raw: raw["slots"][0].update(name=None)), "damaged"),
        (lambda folder: edit(folder / "config.json", lambda raw: raw["decoding"].update(faint="0.3")), "damaged"),
        (lambda folder: edit(folder / "config.json", lambda raw: raw["decoding"].update(keep_weight=0)), "above 0"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"\x08" + bytes(20)), "safetensors .* truncated"),
        (lambda folder: (folder / "tokenizer.json").write_text("{}"), "tokenizer.json .* damaged"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "has no tokenizer.json"),
    ],
)
def test_a_spoilt_checkpoint_is_refused_with_its_cause(folder, spoil, cause):
    spoil(folder)
    with pytest.raises(TrackerError, match=cause):
        Tracker.from_pretrained(folder)


def zero_weights(folder):
    content = (folder / "model.safetensors").read_bytes()
    (folder / "model.safetensors").write_bytes(content[:-4096] + bytes(4096))


def as_pointer(path):
    path.write_text(f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n")


@pytest.mark.parametrize("resaved", [False, True], ids=["format 1", "format 2"])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (zero_weights, "model.safetensors .* lacks the digest"),
        (lambda folder: as_pointer(folder / "model.safetensors"), "model.safetensors .*git lfs pull"),
        (lambda folder: as_pointer(folder / "tokenizer.json"), "tokenizer.json .*git lfs pull"),
        (lambda folder: shutil.copy(locate_checkpoint("topk") / "tokenizer.json", folder), "another model's"),
        (lambda folder: edit(folder / "tokenizer.json", lambda raw: raw["model"]["vocab"].popitem()), "another model"),
    ],
)
def test_files_that_are_not_the_saved_ones_are_refused(tmp_path, resaved, spoil, cause):
    folder = shutil.copytree(FORMAT_1 / "topk", tmp_path / "model")
    if resaved:
        Tracker.from_pretrained(folder, precision="fp32").save_pretrained(folder)
        (folder / "record.json").unlink()
    spoil(folder)
    with pytest.raises(TrackerError, match=cause):
        Tracker.from_pretrained(folder)


def test_another_layout_or_a_missing_record_is_no_damage(tmp_path):
    old = shutil.copytree(FORMAT_1 / "topk", tmp_path / "old")
    (old / "record.json").unlink()
    Tracker.from_pretrained(old, precision="fp32").save_pretrained(tmp_path / "new")
    path = tmp_path / "new/tokenizer.json"
    path.write_text(json.dumps(json.loads(path.read_text()), indent=1, sort_keys=True))
    Tracker.from_pretrained(tmp_path / "new", precision="fp32")


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux's list of mapped files")
def test_a_loaded_tracker_holds_none_of_its_files(tmp_path):
    """Its weights are in float32, which nothing converts."""
    tracker = Tracker.from_pretrained(shutil.copytree(FORMAT_1 / "ddsa-topk-paper", tmp_path / "model"))
    assert tracker.checkpoint.storage == "float32" and str(tmp_path) not in Path("/proc/self/maps").read_text()


def test_a_failed_save_leaves_the_old_checkpoint(folder, monkeypatch):
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    tracker = Tracker.from_pretrained(folder)
    tracker.add_values("cafe", "drink", ["juice"])

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("convlab_topk_dst.storage.checkpoint.save", full_disk)
    with pytest.raises(TrackerError, match="No space left"):
        tracker.save_pretrained(folder)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before
    assert list(folder.parent.iterdir()) == [folder]


def test_another_models_folder_is_never_saved_over(toy_model, toy_encoder):
    with pytest.raises(TrackerError, match="cannot save over"):
        Tracker.from_pretrained(toy_model).save_pretrained(toy_encoder)
