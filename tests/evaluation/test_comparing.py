import json
import random

import pytest
import toy


@pytest.fixture
def rows():
    """A perfect tracker's."""
    return [
        {"dialogue_id": dialogue["dialogue_id"], "user_turn": at, "state": turn["state"], "predictions": turn}
        for dialogue in toy.files()["dialogues.json"]
        if dialogue["data_split"] == "test"
        for at, turn in enumerate(dialogue["turns"][::2])
    ]


@pytest.fixture
def compare(cli, toy_data, tmp_path):
    def run(rows, without=(), **options):
        path = tmp_path / "rows.json"
        path.write_text(json.dumps([{key: row[key] for key in row.keys() - set(without)} for row in rows]))
        return cli("compare", path, path, "--data", toy_data, **options)

    return run


def test_rows_are_matched_by_dialogue_and_turn(compare, rows):
    wanted = compare(rows)
    assert "100.00 [100.00" in wanted.out and not wanted.err
    assert compare(random.Random(0).sample(rows, len(rows))) == wanted
    assert compare(sorted(rows, key=lambda row: row["dialogue_id"], reverse=True), without=["user_turn"]) == wanted
    assert compare([{**row, "dialogue_id": f"other-{row['dialogue_id']}"} for row in rows]) == wanted
    compare([rows[1], *rows[1:]], fails="turns of dialogue toy-test-0")


def test_a_few_rows_out_of_order_are_refused_without_ids(compare, rows):
    rows[0], rows[-1] = rows[-1], rows[0]
    compare(rows, without=["dialogue_id"], fails="another order")


def test_gold_states_that_differ_are_counted(compare, rows):
    for row in rows[:3]:
        row["state"] = {"cafe": {"drink": "lemonade"}}
    printed = compare(rows, without=["dialogue_id"])
    assert f"3 of the {len(rows)} gold states" in printed.err and "taken in order" in printed.err
    assert "100.00 [100.00" in printed.out
