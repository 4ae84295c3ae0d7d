"""A data set in ConvLab's unified format, from an archive, a folder, the ``datasets`` library or the Hub."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import TrackerError
from ..support.hub_errors import HUB_NAME, hub_errors
from .arrow import is_saved_dataset, plain_dialogues
from .corpus_databases import PATTERNS as DATABASES
from .corpus_databases import read_databases
from .dialogues import Dialogue, State, parse_dialogue, parse_state, split_name
from .reading import parse_json, read_bytes, read_zipped
from .states import complete_states, require_states

_DIALOGUES, _ONTOLOGY = "dialogues.json", "ontology.json"


@dataclass
class Corpus:
    name: str
    dialogues: list[Dialogue]
    empty_state: State
    """Every domain and slot, in the ontology's order."""
    listed_values: dict[tuple[str, str], list[str]]
    """The ontology's ``possible_values``."""
    databases: dict[str, list[dict[str, str]]]
    """The rows of each domain's database, with the fields that have a slot's name."""
    hub_name: str | None = None
    categorical: dict[tuple[str, str], bool] = field(default_factory=dict)
    """The ontology's ``is_categorical``, where it is given."""
    descriptions: dict[tuple[str, str], str] = field(default_factory=dict)
    ontology: dict[str, Any] = field(default_factory=dict)
    """As the data gives it."""

    @cached_property
    def database_values(self) -> dict[tuple[str, str], list[str]]:
        return {
            (domain, slot): sorted({row[slot] for row in self.databases[domain] if slot in row})
            for domain, slots in self.empty_state.items()
            for slot in slots
        }

    @property
    def splits(self) -> list[str]:
        return list(dict.fromkeys(dialogue.split for dialogue in self.dialogues))

    def split(self, name: str) -> list[Dialogue]:
        """The split's dialogues, each of whose user turns has a state within the ontology."""
        dialogues = [dialogue for dialogue in self.dialogues if dialogue.split == split_name(name)]
        if not dialogues:
            raise TrackerError(f"{self.name} has no split {name!r}; it has {', '.join(map(repr, self.splits))}")
        require_states(dialogues, self.empty_state)
        return dialogues


def load_corpus(source: Any, ontology: dict[str, Any] | None = None) -> Corpus:
    """Load a ``data.zip``, its folder, a ``dialogues.json``, a Hub data set, or what ``plain_dialogues`` takes.

    ``ontology`` stands for the data's ``ontology.json``. Dialogues of the last kind need neither: their states name
    the slots.
    """
    named = isinstance(source, (str, os.PathLike))
    where, path = (str(source), _locate(source)) if named else ("the data", None)
    files = _read_files(path) if path else {}
    from_files = path is not None and not path.is_dir()
    if from_files and _DIALOGUES not in files:
        raise TrackerError(f"{where} holds no {_DIALOGUES}")
    if from_files and ontology is None and _ONTOLOGY not in files:
        raise TrackerError(f"{where} holds no {_ONTOLOGY}, which must be beside the dialogues")

    raw = parse_json(files.pop(_DIALOGUES), f"{_DIALOGUES} of {where}") if from_files else plain_dialogues(source)
    dialogues = _parse_dialogues(raw, where)
    if ontology is None and _ONTOLOGY in files:
        ontology = parse_json(files[_ONTOLOGY], f"{_ONTOLOGY} of {where}")
    elif ontology is None:
        ontology = {"state": _slots_in(dialogues)}
    if not isinstance(ontology, dict) or not ontology.get("state"):
        raise TrackerError(f"the ontology of {where} has no 'state', so there are no slots to track")
    state = parse_state(ontology["state"], f"the ontology of {where}")
    entries = {(domain, slot): _entry(ontology, domain, slot) for domain in state for slot in state[domain]}
    if not entries:
        raise TrackerError(f"the ontology of {where} has no slots in its 'state'")

    empty_state = {domain: dict.fromkeys(state[domain], "") for domain in state}
    complete_states(dialogues, empty_state)
    listed_values = {slot: entry["possible_values"] for slot, entry in entries.items()}
    tables = {name: content for name, content in files.items() if name not in (_DIALOGUES, _ONTOLOGY)}
    return Corpus(
        name=str(raw[0].get("dataset") or Path(where).stem),
        dialogues=dialogues,
        empty_state=empty_state,
        listed_values=listed_values,
        databases=read_databases(tables, _known_values(empty_state, listed_values, dialogues)),
        hub_name=where if named and not Path(where).expanduser().exists() else None,
        categorical={s: e["is_categorical"] for s, e in entries.items() if isinstance(e.get("is_categorical"), bool)},
        descriptions={slot: str(entry.get("description") or "").strip() for slot, entry in entries.items()},
        ontology=ontology,
    )


def _locate(source: str | os.PathLike[str]) -> Path:
    """The archive, the file of dialogues, or the folder that ``save_to_disk`` wrote."""
    path = Path(source).expanduser()
    if path.is_dir() and not is_saved_dataset(path):
        for name in (_DIALOGUES, "data.zip", f"data/{_DIALOGUES}"):
            if (path / name).is_file():
                return path / name
        raise TrackerError(f"{path} holds neither data.zip nor {_DIALOGUES}")
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        raise TrackerError(f"{source} is a table; name the dialogues, and put it beside them as DOMAIN_db{path.suffix}")
    if path.exists():
        return path
    if path.suffix in (".zip", ".json") or not HUB_NAME.fullmatch(str(source)):
        raise TrackerError(f"{source} does not exist")
    from huggingface_hub import hf_hub_download

    with hub_errors(str(source)):
        return Path(hf_hub_download(str(source), "data.zip", repo_type="dataset"))


def _read_files(path: Path) -> dict[str, bytes]:
    if path.suffix.lower() == ".zip" and not path.is_dir():
        return read_zipped(path, (_DIALOGUES, _ONTOLOGY, *DATABASES))
    folder, files = (path, {}) if path.is_dir() else (path.parent, {_DIALOGUES: read_bytes(path)})
    beside = (file for pattern in (_ONTOLOGY, *DATABASES) for file in folder.glob(pattern) if file != path)
    # macOS keeps a ._name beside a file, and Excel a ~$name while it is open.
    return {**files, **{file.name: read_bytes(file) for file in beside if not file.name.startswith((".", "~$"))}}


def _parse_dialogues(raw: Any, where: str) -> list[Dialogue]:
    if not isinstance(raw, list) or not raw:
        raise TrackerError(f"{where} holds no dialogues: there must be a list of them")
    dialogues = []
    for number, item in enumerate(raw, 1):
        dialogue = parse_dialogue(item, f"dialogue {number} of {where}")
        if not dialogue.split:
            raise TrackerError(f"dialogue {number} of {where} has no 'data_split'")
        dialogue.id = dialogue.id or str(number)
        dialogues.append(dialogue)
    return dialogues


def _slots_in(dialogues: list[Dialogue]) -> State:
    empty_state: State = {}
    for state in (state for dialogue in dialogues for state in dialogue.states if state):
        for domain, slots in state.items():
            empty_state.setdefault(domain, {}).update(dict.fromkeys(slots, ""))
    return empty_state


def _known_values(
    empty_state: State, listed: dict[tuple[str, str], list[str]], dialogues: list[Dialogue]
) -> dict[str, dict[str, set[str]]]:
    """By domain and slot, in lower case: the listed values, and those that a train dialogue ends with."""
    ends = [dialogue.states[-1] or {} for dialogue in dialogues if dialogue.split == "train"]
    known: dict[str, dict[str, set[str]]] = {domain: {} for domain in empty_state}
    for (domain, slot), values in listed.items():
        labels = (state[domain].get(slot, "") for state in ends if domain in state)
        known[domain][slot] = {value.lower() for value in (*values, *labels) if value}
    return known


def _entry(ontology: dict[str, Any], domain: str, slot: str) -> dict[str, Any]:
    try:
        entry = ontology.get("domains", {}).get(domain, {}).get("slots", {}).get(slot, {})
        return {**entry, "possible_values": [str(value) for value in entry.get("possible_values") or []]}
    except (AttributeError, TypeError):
        raise TrackerError(f"the ontology's entry for {domain}/{slot} under 'domains' is malformed") from None
