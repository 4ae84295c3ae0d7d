"""The format of the written dialogues, their checker, and the ways in which training varies them."""

from random import Random

import pytest

from recipe.general.tasks import Task
from recipe.general.variation import retyped, to_last_change
from recipe.general.written_tasks import drawn_task, plain_task
from recipe.written.check import faults
from recipe.written.dialogues import FOLDER, read_file
from recipe.written.schemas import FormatError

SCHEMA = """# kennel: Board a dog.
owner (text: person) The owner's name
arrival (date) The day the dog arrives
departure (date) The day it leaves
drop_off (time) When it is brought in
extras (list: bath | walk) Extras

"""
DIALOGUE = """U: [Ada Quill](owner) here, [Friday](arrival=2027-03-12) with a [walk](extras) and a [bath](extras)
S: Thanks, [Ada Quill](owner). At [4pm](drop_off=16:00)?
U: yes, until [two days after](departure=@arrival+2), no [bath](~extras) {drop_off=16:00; extras-=bath}
S: Done.
U: thanks
"""


def written(tmp_path, dialogue):
    (tmp_path / "kennel.txt").write_text(SCHEMA + dialogue, "utf-8")
    return read_file(tmp_path / "kennel.txt")


def test_marks_and_effects_give_the_states(tmp_path):
    [passage] = plain_task(written(tmp_path, DIALOGUE)).passages
    assert passage.exchanges[1] == ("Thanks, Ada Quill. At 4pm?", "yes, until two days after, no bath")
    assert passage.states[0]["kennel/extras"] == "bath, walk"
    assert passage.states[1] == {
        "kennel/owner": "Ada Quill",
        "kennel/arrival": "2027-03-12",
        "kennel/departure": "2027-03-14",
        "kennel/drop_off": "16:00",
        "kennel/extras": "walk",
    }
    assert len(to_last_change(passage).exchanges) == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("U: a [swim](extras)", "not one of the values"),
        ("U: [4pm](drop_off=4pm)", "is no time"),
        ("U: [a day later](arrival=@arrival+1)", "no value to refer to"),
        ("U: [Rex](dog)", "names 0 slots"),
        ("U: no name {owner=}", "empty already"),
    ],
)
def test_a_label_that_cannot_be_right_is_refused(tmp_path, line, cause):
    with pytest.raises(FormatError, match=cause):
        written(tmp_path, line)


@pytest.mark.parametrize(
    "line", ["U: [Friday](arrival=2027-03-13)", "U: [4pm](drop_off=04:00)", "U: that's me {owner=Ada Quill}"]
)
def test_the_checker_finds_a_label_that_the_words_contradict(tmp_path, line):
    assert len(list(faults(written(tmp_path, line)))) == 1


def test_every_written_file_passes_the_checker_and_no_schema_is_in_two_splits():
    files = {path: read_file(path) for path in FOLDER.glob("*/*/*.txt")}
    assert [fault for file in files.values() for fault in faults(file)] == []
    schemas = [frozenset(file.slots) for path, file in files.items() if "businesses" in path.parts]
    assert len(set(schemas)) == len(schemas) >= 300


def test_each_draw_has_labels_that_its_words_spell(tmp_path):
    file, owners, arrivals = written(tmp_path, DIALOGUE), set(), set()
    for seed in range(30):
        [passage] = drawn_task(file, Random(seed)).passages
        owner = passage.states[-1]["kennel/owner"]
        assert passage.exchanges[0].user.startswith(f"{owner} here") and owner in passage.exchanges[1].system
        owners.add(owner)
        arrivals.add(passage.states[-1]["kennel/arrival"])
    assert len(owners) > 10
    assert arrivals == {"2027-03-12", "Friday"}


def test_a_public_sets_text_slot_may_be_declared_by_its_labels(tmp_path):
    file = written(tmp_path, "U: [7:30 pm](owner)\n\nU: [noon](owner)")
    fields, descriptions, passages, _ = plain_task(file)
    draws = [retyped(Task(fields[:1], descriptions, passages), passages, Random(seed)) for seed in range(10)]
    outcomes = {(task.fields[0].type, task.passages[0].states[0]["kennel/owner"]) for task in draws}
    assert outcomes == {("text", "7:30 pm"), ("time", "19:30")}
