"""The converters of public data, on invented files in their sources' layouts."""

import json

import pytest

from convlab_topk_dst.data.corpus import load_corpus
from recipe.convert import api_bank
from recipe.convert.unified import Archive, slot

API = """
class BoardDog:
    description = "Board a dog"
    input_parameters = {
        "dogName": {"type": "str", "description": "Name of the dog"},
        "nights": {"type": "int", "description": "Number of nights"},
        "arrival": {"type": "str", "description": "Day of arrival, in the format YYYY-MM-DD"},
    }
"""
ROWS = [
    {"role": "User", "text": "Can you take Biscuit for three nights?"},
    {"role": "AI", "text": "From when?"},
    {"role": "User", "text": "From May 4th."},
    {"role": "API", "api_name": "BoardDog", "param_dict": {"dogName": "biscuit", "nights": 3, "arrival": "2031-05-04"}},
]


def dialogues_in(path):
    corpus = load_corpus(path)
    return [dialogue for split in corpus.splits for dialogue in corpus.split(split)]


def test_a_calls_arguments_become_the_users_words_at_the_turns_that_gave_them(tmp_path):
    files = {"apis/board_dog.py": API, "lv1-lv2-samples/kennel.jsonl": "\n".join(map(json.dumps, ROWS))}
    for name, text in files.items():
        path = tmp_path / "api-bank" / name
        path.parent.mkdir(parents=True)
        path.write_text(text)
    api_bank.convert(tmp_path, tmp_path / "data.zip")
    [dialogue] = dialogues_in(tmp_path / "data.zip")
    assert [state["board_dog"] for state in dialogue.states] == [
        {"dog_name": "Biscuit", "nights": "three", "arrival": ""},
        {"dog_name": "Biscuit", "nights": "three", "arrival": "May 4th"},
    ]


def test_held_out_text_and_held_out_domains_stay_out_of_train(tmp_path):
    archive = Archive("pets")
    for domain in ("kennel", "vet"):
        archive.add_domain(domain, "", {"pet": slot("name of the pet")})
    for split, domains, pet in [
        ("train", ["kennel"], "Rex"),
        ("train", ["kennel"], "Pip"),
        ("train", ["kennel", "vet"], "Moss"),
        ("test", ["kennel"], "pip"),
    ]:
        archive.add_dialogue(split, pet, domains, [("user", f"It is for {pet}.", {("kennel", "pet"): pet})])
    archive.write(tmp_path / "data.zip", only=["kennel"])
    [dialogue] = load_corpus(tmp_path / "data.zip").split("train")
    assert dialogue.states == [{"kennel": {"pet": "Rex"}}]


def test_a_folder_that_is_not_the_source_gives_no_empty_archive(tmp_path):
    with pytest.raises(FileNotFoundError, match="api-bank"):
        api_bank.convert(tmp_path, tmp_path / "data.zip")
