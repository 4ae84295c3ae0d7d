"""How much of each data set the general checkpoint reads, and the rows in which it does."""

from __future__ import annotations

import json
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any, Iterator, Mapping, Sequence

from convlab_topk_dst.data.json_schema import Field
from convlab_topk_dst.training.samples import ROW_TOKENS, Passage, Row, Sample, in_rows, packed

from ..written.dialogues import FOLDER, WrittenFile, read_file
from ..written.wordings import Wordings, read_wordings
from .answers import answered, has_booleans
from .disguises import in_other_words, with_distractors
from .tasks import Task, public_tasks
from .variation import joined, retyped, reworded, thinned, to_last_change
from .written_tasks import drawn_task, plain_task

SHARES = {
    "businesses": 42.0,
    "sgd": 33.0,
    "multiwoz": 4.0,
    "star": 4.0,
    "answers": 3.0,
    "snips": 2.5,
    "hwu64": 2.5,
    "seal_tools": 2.0,
    "tm4": 1.5,
    "multidogo": 1.5,
    "multiwoz21": 1.0,
    "bfcl": 1.0,
    "acebench": 1.0,
    "api_bank": 0.5,
    "woz": 0.5,
}
"""Of the rows, in percent."""
WRITTEN = ("businesses", "multiwoz", "answers")
"""The folders of ``recipe/dialogues``, and what ``answers.py`` makes of the first. The others are public sets."""
_CUT_SHORT, _REWORDED = 0.7, 0.8


def mixed_rows(data: Path, count: int, shares: Mapping[str, float], seed: int) -> list[Row]:
    """A set is read again only once all of it has been read."""
    rows: list[Row] = []
    for name, share in shares.items():
        random = Random(f"{seed} {name}")
        if name == "answers":
            source = _answer_rows(random)
        elif name in WRITTEN:
            source = _written_rows(name, random)
        else:
            source = _public_rows(data, name, random)
        rows += islice(source, round(count * share / sum(shares.values())))
    Random(seed).shuffle(rows)
    return rows


def _train_files(name: str) -> dict[str, WrittenFile]:
    return {path.stem: read_file(path) for path in sorted((FOLDER / name / "train").glob("*.txt"))}


def _answer_rows(random: Random) -> Iterator[Row]:
    tasks = list(filter(has_booleans, map(plain_task, _train_files("businesses").values())))
    while tasks:
        yield from (partial(_draw_answers, task) for task in random.sample(tasks, len(tasks)))


def _draw_answers(task: Task, random: Random) -> Sample:
    return thinned(answered(task, random), random).sample()


def _written_rows(folder: str, random: Random) -> Iterator[Row]:
    files, wordings = _train_files(folder), read_wordings()
    tasks = {name: plain_task(written) for name, written in files.items()}
    pool = [field for task in tasks.values() for field in task.fields]
    while files:
        rows = []
        for name, written in files.items():
            tokens = [passage.tokens for passage in tasks[name].passages]
            for places in packed(random.sample(range(len(tokens)), len(tokens)), tokens.__getitem__, ROW_TOKENS):
                chosen = written._replace(dialogues=[written.dialogues[place] for place in places])
                rows.append(partial(_draw_written, chosen, wordings.get(name, {}), pool))
        yield from random.sample(rows, len(rows))


def _draw_written(written: WrittenFile, wordings: Wordings, pool: Sequence[Field], random: Random) -> Sample:
    task = in_other_words(drawn_task(written, random), wordings, random)
    return thinned(with_distractors(task, pool, random), random).sample()


def _public_rows(data: Path, name: str, random: Random) -> Iterator[Row]:
    tasks = public_tasks(data / "unified_datasets" / name / "data.zip", "train")
    wordings = list(json.loads((data / "sgd_x.json").read_bytes()).values()) if name == "sgd" else []
    while tasks:
        pieces = []
        for task in tasks:
            cut = [to_last_change(passage) if random.random() < _CUT_SHORT else passage for passage in task.passages]
            pieces += [(task._replace(passages=passages), task.passages) for passages in in_rows(cut, random)]
        random.shuffle(pieces)
        # A tool has an utterance or two, so several tools share a row.
        is_tools = len(tasks) > sum(len(task.passages) for task in tasks) / 3
        for run in packed(pieces, lambda piece: _tokens(piece[0]), ROW_TOKENS // 2 if is_tools else 0):
            yield partial(_draw_public, joined([task for task, _ in run]), run[0][1], wordings)


def _tokens(task: Task) -> int:
    return sum(passage.tokens for passage in task.passages)


def _draw_public(task: Task, whole: Sequence[Passage], wordings: Sequence[Any], random: Random) -> Sample:
    task = retyped(task, whole, random)
    if wordings and random.random() < _REWORDED:
        task = reworded(task, random.choice(wordings))
    return thinned(task, random).sample()
