import shutil
from pathlib import Path

import pytest
from huggingface_hub import ModelCard

from convlab_topk_dst import Tracker, TrackerError
from convlab_topk_dst.support import folders

FIXTURE = Path(__file__).parents[1] / "fixtures/format-2/topk"


def load(folder=FIXTURE):
    return Tracker.from_pretrained(folder, precision="fp32")


@pytest.mark.parametrize("name", ["README.md", "ontology.json", "model.safetensors", "record.json"])
def test_a_file_that_is_no_checkpoints_is_never_saved_over(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(TrackerError, match=f"cannot save over {name}"):
        load().save_pretrained(tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "mine"}


def test_a_save_that_is_killed_among_its_files_loads_as_the_new_checkpoint(tmp_path, monkeypatch):
    def die_at_the_ontology(draft, final, real=folders.replace_file):
        if final.name == "ontology.json":
            raise KeyboardInterrupt
        real(draft, final)

    tracker = load()
    tracker.save_pretrained(tmp_path)
    tracker.add_values("cafe", "drink", ["juice"])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folders, "replace_file", die_at_the_ontology)
        tracker.save_pretrained(tmp_path)
    assert load(tmp_path).checkpoint.stored().fingerprint == tracker.checkpoint.stored().fingerprint


@pytest.mark.parametrize("resaved", [False, True], ids=["card without digests", "card with digests"])
@pytest.mark.parametrize("target", ["model", "elsewhere"])
def test_a_cards_edits_stay_while_the_rest_follows_the_checkpoint(tmp_path, resaved, target):
    folder = shutil.copytree(FIXTURE, tmp_path / "model")
    tracker = load(folder)
    if resaved:
        tracker.save_pretrained(folder)
    card = (folder / "README.md").read_text("utf-8")
    assert ModelCard(card).data.eval_results
    card = card.replace("apache-2.0", "mit").replace("# topk dialogue", "# Café").replace("## Citations\n\n", "")
    card = card.replace("## Results\n", "## Results\n\nSee our report.\n") + "\nAsk Ines.\n"
    (folder / "README.md").write_bytes(card.replace("\n", "\r\n").encode("utf-8-sig"))

    tracker.add_values("cafe", "drink", ["juice"])
    for _ in range(2):
        tracker.save_pretrained(tmp_path / target, repo_id="lab/cafe")
        card = ModelCard.load(tmp_path / target / "README.md")
        assert card.data.license == "mit" and not card.data.eval_results
        for text in ("# Café", "See our report.", "Ask Ines.", "None were measured", 'TopKDST("lab/cafe")'):
            assert card.text.count(text) == 1
        assert "# topk dialogue" not in card.text and "| data | split |" not in card.text
        assert not resaved or "## Citations" not in card.text


def test_a_card_that_the_user_wrote_stays_as_it_is(tmp_path):
    load().save_pretrained(tmp_path)
    (tmp_path / "README.md").write_bytes(b"# Caf\xe9\n")
    load().save_pretrained(tmp_path)
    assert (tmp_path / "README.md").read_bytes() == b"# Caf\xe9\n"
