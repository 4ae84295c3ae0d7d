import json

import pytest
import toy
from datasets import Dataset, DatasetDict

from convlab_topk_dst import TrackerError
from convlab_topk_dst.data.arrow import plain_dialogues
from convlab_topk_dst.data.corpus import load_corpus


def dialogue(domain, slot, **header):
    turns = [{"speaker": "user", "utterance": "Hi.", "state": {domain: {slot: "x"}}}]
    return {**header, "turns": [*turns, {"speaker": "system", "utterance": "Yes?"}]}


def test_arrows_padding_is_dropped(tmp_path):
    rows = [dialogue("cafe", "drink"), dialogue("cafe", "name"), dialogue("bike", "time")]
    dataset = Dataset.from_list(rows)
    dataset.save_to_disk(str(tmp_path))
    for source in (rows, dataset, list(dataset), dataset.with_format("numpy"), tmp_path):
        assert plain_dialogues(source) == rows


def test_several_splits_name_their_rows_and_a_lone_one_only_those_without():
    dataset = Dataset.from_list([dialogue("cafe", "drink", data_split=split) for split in ("validation", None)])
    splits = [row["data_split"] for row in plain_dialogues(DatasetDict(train=dataset))]
    assert splits == ["validation", "train"]
    splits = [row["data_split"] for row in plain_dialogues(DatasetDict(train=dataset, test=dataset))]
    assert splits == ["train", "train", "test", "test"]


@pytest.mark.parametrize("source", [None, dialogue("cafe", "drink"), "nowhere"])
def test_anything_else_is_refused(source):
    with pytest.raises(TrackerError, match="DatasetDict|save_to_disk"):
        plain_dialogues(source)


def test_a_dataset_gives_the_corpus_of_its_archive(toy_data, tmp_path):
    files, wanted = toy.files(), load_corpus(toy_data)
    rows = files.pop("dialogues.json")
    splits = DatasetDict({s: Dataset.from_list([row for row in rows if row["data_split"] == s]) for s in wanted.splits})
    splits.save_to_disk(str(tmp_path))
    for source in (splits, Dataset.from_list(rows), tmp_path):
        corpus = load_corpus(source)
        assert (corpus.name, corpus.dialogues, corpus.empty_state) == ("toy", wanted.dialogues, wanted.empty_state)
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    assert load_corpus(tmp_path) == wanted
