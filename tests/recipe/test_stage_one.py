from random import Random

import pytest

from recipe.general.disguises import in_other_words, with_distractors
from recipe.general.tasks import label_of
from recipe.general.written_tasks import drawn_task, plain_task
from recipe.written.dialogues import FOLDER, read_file
from recipe.written.wordings import read_wordings

TRAIN = FOLDER / "businesses" / "train"
KENNEL = """# kennel: Board a dog.
size (enum: small | medium | large) How big the dog is
coat (enum: short | long | curly) Its fur

U: a [small](size) dog, very [shaggy](coat=long)
"""


@pytest.fixture
def kennel(tmp_path):
    (tmp_path / "kennel.txt").write_text(KENNEL)
    return read_file(tmp_path / "kennel.txt")


def test_a_listed_value_is_swapped_only_where_its_own_word_is_said(kennel):
    drawn = [drawn_task(kennel, Random(seed)).passages[0] for seed in range(30)]
    assert {(one.exchanges[0].user, *one.states[0].values()) for one in drawn} == {
        (f"a {size} dog, very shaggy", size, "long") for size in ("small", "medium", "large")
    }


def test_a_reworded_slot_keeps_its_labels(kennel):
    wordings = {"kennel/size": [("build", "How large")], "kennel/coat": [("build", "Its hair")]}
    drawn = [in_other_words(plain_task(kennel), wordings, Random(seed)) for seed in range(20)]
    assert {tuple(task.passages[0].states[0].items()) for task in drawn} == {
        ((f"kennel/{name}", "small"), ("kennel/coat", "long")) for name in ("size", "build")
    }


def test_a_distractor_shares_no_word_with_the_task(kennel):
    task = plain_task(kennel)
    pool = [task.fields[0]._replace(name=name, values=("red", "blue")) for name in ("dogSize", "shaggy", "collar")]
    pool += task.fields
    labels = {label_of(field) for seed in range(20) for field in with_distractors(task, pool, Random(seed)).fields}
    assert labels == {"kennel/size", "kennel/coat", "kennel/collar"}


def test_the_wordings_are_of_the_training_schemas_slots():
    for name, wordings in read_wordings().items():
        assert wordings.keys() <= read_file(TRAIN / f"{name}.txt").slots.keys(), name
        assert all(name and description for others in wordings.values() for name, description in others)
