import json
import zipfile

from convlab_topk_dst.data.corpus import load_corpus

METADATA = {
    "hotel": {"book": {"booked": [], "stay": "2"}, "semi": {"pricerange": "do n't care", "area": "not mentioned"}},
    "train": {"book": {"booked": [], "ticket": "4 pounds"}, "semi": {"leaveAt": "10:10", "day": "friday"}},
    "bus": {"book": {}, "semi": {"day": "monday"}},
}
DIALOGUE = {
    "log": [
        {"text": "Any bed, and a train.", "metadata": {}, "dialog_act": {"Train-Request": [["Time", "?"]]}},
        {"text": "An hour.", "metadata": METADATA},
    ]
}
RELEASE = {
    "data.json": json.dumps(dict.fromkeys(["A.json", "B.json", "C.json"], DIALOGUE)),
    "valListFile.json": "\ufeffB.json\r\n",
    "testListFile.txt": "C.json\n",
    "hotel_db.json": '[{"name": "the quiet inn"}]',
    "taxi_db.json": "[ not JSON",
}


def test_a_release_converts_from_its_archive_folder_or_file(cli, tmp_path):
    with zipfile.ZipFile(tmp_path / "release.zip", "w") as archive:
        for name, text in RELEASE.items():
            (tmp_path / name).write_bytes(text.encode())
            archive.writestr(f"MULTIWOZ2.4/{name}", text)
    for source in (tmp_path / "release.zip", tmp_path, tmp_path / "data.json"):
        cli("convert", source, "--output", tmp_path / "out/data.zip", "--overwrite")
        corpus = load_corpus(tmp_path / "out")
        assert corpus.splits == ["train", "validation", "test"]
        [dialogue] = corpus.split("test")
        filled = {f"{d}/{s}": value for d, slots in dialogue.states[0].items() for s, value in slots.items() if value}
        assert filled == {
            "hotel/price range": "dontcare",
            "hotel/book stay": "2",
            "train/leave at": "10:10",
            "train/day": "friday",
        }
        assert dialogue.acts == [{("request", "train", "duration")}]
        assert corpus.database_values["hotel", "name"] == ["the quiet inn"]
    cli("convert", tmp_path, "--output", tmp_path / "out/data.zip", fails="--overwrite")


def test_a_list_of_ids_never_leaves_its_dialogues_in_train(cli, tmp_path):
    for name, text in {**RELEASE, "valListFile.json": json.dumps(["B.json"], indent=1)}.items():
        (tmp_path / name).write_bytes(text.encode())
    arguments = ["convert", tmp_path, "--output", tmp_path / "data.zip", "--overwrite"]
    assert "1 train, 1 validation, 1 test" in cli(*arguments).out
    for text in ("", "C\n"):
        (tmp_path / "testListFile.txt").write_text(text)
        assert "testListFile.txt" in cli(*arguments, fails="names none of the dialogues").err
    assert "3 train" in cli(*arguments, "--split", "train").out


def test_what_is_not_a_release_is_refused(cli, toy_data, tmp_path):
    output = ["--output", tmp_path / "data.zip"]
    cli("convert", toy_data, *output, fails="holds no dialogues")
    (tmp_path / "data.json").write_text(RELEASE["data.json"])
    cli("convert", tmp_path, *output, fails="--split")
    (tmp_path / "data.json").write_text('{"A.json": {"turns": []}}')
    cli("convert", tmp_path, *output, "--split", "test", fails="A.json in")
    assert not (tmp_path / "data.zip").exists()
