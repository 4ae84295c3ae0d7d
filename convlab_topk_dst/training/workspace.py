"""A run's folders: its output, and the one beside it from which it resumes."""

from __future__ import annotations

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from ..data.corpus import Corpus
from ..data.reading import read_json
from ..errors import TrackerError
from ..storage.saving import check_replaceable
from ..support.files import check_writable, write_json
from ..support.scratch import PREFIX

STATE = "state"


def check_output(output: Path, overwrite: bool) -> None:
    output = output.expanduser()
    if output.exists() and not output.is_dir():
        raise TrackerError(f"{output} is a file; the output must be a folder")
    check_writable(output)
    if output.exists() and _holds_files(output) and not overwrite:
        raise TrackerError(f"{output} already exists and is not empty; pass --overwrite to replace a checkpoint")
    check_replaceable(output)


def claim(work: Path, run: Any, overwrite: bool) -> None:
    """Make the run's working folder, or check that the one there is this run's."""
    described = work / "run.json"
    if work.exists() and not described.exists() and (work.is_file() or _holds_files(work)):
        raise TrackerError(f"{work} is in the way: training keeps its state there")
    if described.exists() and read_json(described) != json.loads(json.dumps(run)):
        if any(work.glob(f"{STATE}*")) and not overwrite:
            raise TrackerError(
                f"{work} holds an unfinished run with other data or settings; "
                "repeat its command to resume it, or pass --overwrite to start afresh"
            )
        shutil.rmtree(work)
    write_json(described, run)


def _holds_files(folder: Path) -> bool:
    """A fresh volume has ``lost+found``, and a killed run may have left a draft."""
    return any(entry.name != "lost+found" and not entry.name.startswith(PREFIX) for entry in folder.iterdir())


def data_digest(corpus: Corpus) -> str:
    """Of all that a run reads of the data: train, validation, the ontology and the databases."""
    by_slot = [list(table.items()) for table in (corpus.listed_values, corpus.categorical, corpus.descriptions)]
    hasher = hashlib.sha256(json.dumps([corpus.empty_state, by_slot, corpus.databases]).encode())
    for dialogue in corpus.dialogues:
        if dialogue.split not in ("train", "validation"):
            continue
        acts = [sorted(turn_acts or ()) for turn_acts in dialogue.acts]
        hasher.update(
            json.dumps([dialogue.split, dialogue.domains, dialogue.exchanges, dialogue.states, acts]).encode()
        )
    return hasher.hexdigest()
