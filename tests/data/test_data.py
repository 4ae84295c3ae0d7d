import json
import zipfile

import pytest
import toy

from convlab_topk_dst import TrackerError
from convlab_topk_dst.data import reading
from convlab_topk_dst.data.corpus import load_corpus
from convlab_topk_dst.data.dialogues import Dialogue, Exchange
from convlab_topk_dst.data.ontology_builder import build_ontology


def test_every_way_to_name_data_gives_the_same_corpus(toy_data, tmp_path):
    for name, content in toy.files().items():
        text = json.dumps(content, indent=1).replace("\n", "\r\n")
        (tmp_path / name).write_bytes(text.encode("utf-16" if "db" in name else "utf-8-sig"))
    wanted = load_corpus(toy_data)
    assert load_corpus(toy_data.parent) == load_corpus(tmp_path) == load_corpus(tmp_path / "dialogues.json") == wanted


def test_values_come_from_train_and_the_databases_alone(tmp_path):
    files = toy.files()
    for dialogue in files["dialogues.json"]:
        if dialogue["data_split"] != "train":
            dialogue["turns"][0]["state"]["cafe"]["drink"] = "lemonade"
    corpus = load_corpus(toy.write_zip(tmp_path / "data.zip", files))
    slots = {slot.label: slot for slot in build_ontology(corpus, corpus.split("train")).slots}
    assert set(slots["cafe/drink"].values.values()) == {*toy.DRINKS, "dontcare"}
    assert "Old Mill Bakery" in slots["cafe/name"].database.values()
    assert (slots["bike/time"].kind, slots["bike/basket"].values) == ("time", {})


def test_a_slot_for_times_lists_a_usual_word_and_no_rare_slip():
    corpus = toy.corpus()
    labels = [*["13:30"] * 300, *["asap"] * 20, "9", "thursday"]
    train = [
        Dialogue(str(number), "train", [Exchange("", f"a bike, {label}")], [{"bike": {"time": label}}], [None])
        for number, label in enumerate(labels)
    ]
    ontology = build_ontology(corpus, train)
    assert set(ontology.slots[ontology.index["bike/time"]].values) == {"13:30", "asap", "dontcare"}


def test_a_databases_rows_may_be_wrapped_or_keyed():
    files = toy.files()
    rows, wanted = files["cafe_db.json"], toy.corpus().databases
    files["bike_db.json"] = {"place": ["no", "rows"]}
    for content in ({"count": len(rows), "rows": rows}, dict(enumerate(rows))):
        assert toy.corpus({**files, "cafe_db.json": content}).databases == wanted and wanted["cafe"]


def test_a_databases_padding_and_odd_spaces_are_no_part_of_a_value():
    corpus = toy.corpus({**toy.files(), "cafe_db.json": [{"name": " Blue\xa0Door\0"}, {"name": "Blue\r\nDoor"}]})
    assert corpus.database_values["cafe", "name"] == ["Blue Door"]


def test_an_archive_may_part_its_folders_with_backslashes(toy_data, tmp_path):
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        for name, content in toy.files().items():
            archive.writestr(f"toy\\data\\{name}", json.dumps(content))
    assert load_corpus(tmp_path) == load_corpus(toy_data)


def test_a_git_lfs_pointer_is_named(tmp_path):
    (tmp_path / "data.zip").write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(TrackerError, match="git lfs pull"):
        load_corpus(tmp_path)


def test_case_and_spaces_make_no_other_split(toy_data, tmp_path):
    files = toy.files()
    files["dialogues.json"][-1]["data_split"], files["dialogues.json"][-2]["data_split"] = "test ", "Test"
    assert load_corpus(toy.write_zip(tmp_path / "data.zip", files)).split("TEST") == load_corpus(toy_data).split("test")


@pytest.mark.parametrize(
    ("states", "own_only"),
    [
        ([{"cafe": toy.STATE["cafe"]}, {"cafe": {**toy.STATE["cafe"], "drink": "tea"}}], True),
        ([{"cafe": {}}, {"cafe": {"drink": "tea"}}], True),
        ([{}, {"cafe": {"drink": "tea"}}], False),
        ([{}, {"cafe": {**toy.STATE["cafe"], "drink": "tea"}}], False),
        ([{"cafe": {"drink": "tea"}}], False),
    ],
)
def test_states_are_completed_but_for_domains_that_the_data_does_not_label(tmp_path, states, own_only):
    turns = [{"speaker": "user", "utterance": "Tea.", "state": state} for state in states]
    files = {**toy.files(), "dialogues.json": [{"data_split": "test", "domains": ["cafe"], "turns": turns}]}
    [dialogue] = load_corpus(toy.write_zip(tmp_path / "data.zip", files)).split("test")
    others = {} if own_only else {"bike": toy.STATE["bike"]}
    assert dialogue.states[-1] == {"cafe": {"drink": "tea", "place": "", "name": ""}, **others}


def without_turns(files):
    files["dialogues.json"][3]["turns"] = []


def with_unknown_slot(files):
    files["dialogues.json"][0]["turns"][0]["state"]["cafe"]["music"] = "jazz"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (without_turns, r"toy-train-3\) has no turns"),
        (with_unknown_slot, "cafe/music"),
        (lambda files: files["dialogues.json"][0].update(data_split=None), "no 'data_split'"),
        (lambda files: files.pop("ontology.json"), "holds no ontology.json"),
        (lambda files: files.update({"ontology.json": {}}), "no 'state'"),
        (lambda files: files.update({"dialogues.json": b""}), "is empty"),
        (lambda files: files.update({"dialogues.json": b'[{"turns": ['}), "truncated"),
        (lambda files: files.update({"dialogues.json": b'["caf\xe9"]'}), "not UTF-8"),
        (lambda files: files.update({"dialogues.json": b"[" * 100_000}), "nested too deeply"),
        (lambda files: files["dialogues.json"][0]["turns"][0].update(utterance="a" * 100_001), "the limit is 100,000"),
        (lambda files: files["dialogues.json"][0]["turns"][0].pop("state"), "has no state"),
    ],
)
def test_bad_data_is_refused_with_its_cause(tmp_path, spoil, cause):
    files = toy.files(train=4)
    spoil(files)
    with pytest.raises(TrackerError, match=cause):
        load_corpus(toy.write_zip(tmp_path / "data.zip", files)).split("train")


def test_an_archive_is_refused_by_its_unpacked_size_before_it_is_unpacked(tmp_path, monkeypatch):
    path = toy.write_zip(tmp_path / "data.zip", {"dialogues.json": b" " * 1_000_000})
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 100_000)
    monkeypatch.delattr(zipfile.ZipFile, "read")
    with pytest.raises(TrackerError, match="unpacked, holds 1,000,000 bytes"):
        load_corpus(path)
