"""A data set in ConvLab's unified format, from an archive, a folder or the Hugging Face Hub."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Iterable

from ..errors import TrackerError
from ..support.hub_errors import HUB_NAME, hub_errors
from .dialogues import Dialogue, State, parse_dialogue, parse_state, split_name
from .reading import cell_text, parse_json, read_json, read_zipped
from .states import complete_states

_DIALOGUES, _ONTOLOGY, _DATABASES = "dialogues.json", "ontology.json", "*_db.json"


@dataclass
class Corpus:
    name: str
    dialogues: list[Dialogue]
    empty_state: State
    """Every domain and slot, in the ontology's order."""
    listed_values: dict[tuple[str, str], list[str]]
    """The ontology's ``possible_values``."""
    databases: dict[str, list[dict[str, str]]]
    """The rows of each ``<domain>_db.json``, with the fields that have a slot's name."""
    hub_name: str | None = None
    categorical: dict[tuple[str, str], bool] = field(default_factory=dict)
    """The ontology's ``is_categorical``, where it is given."""
    descriptions: dict[tuple[str, str], str] = field(default_factory=dict)
    results_only: set[tuple[str, str]] = field(default_factory=set)
    """The slots that none of their domain's ``active_intents`` takes, such as a phone number that is only looked up."""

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
        for dialogue in dialogues:
            for number, state in enumerate(dialogue.states, 1):
                if state is None:
                    raise TrackerError(f"user turn {number} of dialogue {dialogue.id} has no state")
                for domain, slots in state.items():
                    for slot in slots.keys() - self.empty_state.get(domain, {}).keys():
                        raise TrackerError(f"dialogue {dialogue.id} has {domain}/{slot}, which its ontology lacks")
        return dialogues


def load_corpus(source: str | os.PathLike[str]) -> Corpus:
    """Load a ``data.zip``, its folder, a ``dialogues.json`` beside its ``ontology.json``, or a Hub data set."""
    files = _read_files(_locate(source))
    for name in (_DIALOGUES, _ONTOLOGY):
        if name not in files:
            raise TrackerError(f"{source} holds no {name}")
    raw, ontology = files.pop(_DIALOGUES), files.pop(_ONTOLOGY)
    if not isinstance(raw, list) or not raw:
        raise TrackerError(f"{source} holds no dialogues: {_DIALOGUES} must be a list of them")
    if not isinstance(ontology, dict) or not ontology.get("state"):
        raise TrackerError(f"the ontology of {source} has no 'state', so there are no slots to track")
    state = parse_state(ontology["state"], f"the ontology of {source}")
    slots = [(domain, slot) for domain in state for slot in state[domain]]
    if not slots:
        raise TrackerError(f"the ontology of {source} has no slots in its 'state'")

    dialogues = []
    for number, item in enumerate(raw, 1):
        dialogue = parse_dialogue(item, f"dialogue {number} of {source}")
        if not dialogue.split:
            raise TrackerError(f"dialogue {number} of {source} has no 'data_split'")
        dialogue.id = dialogue.id or str(number)
        dialogues.append(dialogue)
    empty_state = {domain: dict.fromkeys(state[domain], "") for domain in state}
    complete_states(dialogues, empty_state)
    entries = {slot: _entry(ontology, *slot) for slot in slots}
    return Corpus(
        name=str(raw[0].get("dataset") or Path(source).stem),
        dialogues=dialogues,
        empty_state=empty_state,
        listed_values={slot: entry["possible_values"] for slot, entry in entries.items()},
        databases={domain: _database_rows(files.get(f"{domain}_db.json"), state[domain]) for domain in state},
        hub_name=None if Path(source).expanduser().exists() else str(source),
        categorical={s: e["is_categorical"] for s, e in entries.items() if isinstance(e.get("is_categorical"), bool)},
        descriptions={slot: str(entry.get("description") or "").strip() for slot, entry in entries.items()},
        results_only={(domain, slot) for domain in state for slot in _results_only(ontology, domain, state[domain])},
    )


def _locate(source: str | os.PathLike[str]) -> Path:
    path = Path(source).expanduser()
    if path.is_dir():
        for name in (_DIALOGUES, "data.zip", f"data/{_DIALOGUES}"):
            if (path / name).is_file():
                return path / name
        raise TrackerError(f"{path} holds neither data.zip nor {_DIALOGUES}")
    if path.exists():
        return path
    if path.suffix in (".zip", ".json") or not HUB_NAME.fullmatch(str(source)):
        raise TrackerError(f"{source} does not exist")
    from huggingface_hub import hf_hub_download

    with hub_errors(str(source)):
        return Path(hf_hub_download(str(source), "data.zip", repo_type="dataset"))


def _read_files(path: Path) -> dict[str, Any]:
    if path.suffix.lower() == ".zip":
        members = read_zipped(path, (_DIALOGUES, _ONTOLOGY, _DATABASES))
        return {name: parse_json(members.pop(name), f"{name} in {path}") for name in list(members)}
    files = {_DIALOGUES: read_json(path)}
    if not path.with_name(_ONTOLOGY).exists():
        raise TrackerError(f"{path} needs its {_ONTOLOGY} beside it")
    beside = [path.with_name(_ONTOLOGY), *path.parent.glob(f"[!.]{_DATABASES}")]
    return {**files, **{other.name: read_json(other) for other in beside}}


def _entry(ontology: dict[str, Any], domain: str, slot: str) -> dict[str, Any]:
    try:
        entry = ontology.get("domains", {}).get(domain, {}).get("slots", {}).get(slot, {})
        return {**entry, "possible_values": [str(value) for value in entry.get("possible_values") or []]}
    except (AttributeError, TypeError):
        raise TrackerError(f"the ontology's entry for {domain}/{slot} under 'domains' is malformed") from None


def _results_only(ontology: dict[str, Any], domain: str, slots: Iterable[str]) -> list[str]:
    """None, unless the intents list their slots as SGD's do. A name that is no slot's may be a misspelling of any."""
    intents = ontology.get("domains", {}).get(domain, {}).get("active_intents")
    described = [own for own in intents if isinstance(own, dict)] if isinstance(intents, list) else []
    lists = (intent.get(kind) for intent in described for kind in ("required_slots", "optional_slots"))
    taken = [slot for own in lists if isinstance(own, (list, dict)) for slot in own]
    names = list(slots)
    return [slot for slot in names if slot not in taken] if taken and all(own in names for own in taken) else []


def _database_rows(rows: Any, slots: Iterable[str]) -> list[dict[str, str]]:
    def squash(name: str) -> str:
        return re.sub(r"[\W_]", "", name.lower())

    names = {squash(slot): slot for slot in slots}
    return [
        {
            names[squash(column)]: cell_text(value)
            for column, value in row.items()
            if squash(column) in names and isinstance(value, (str, int, float)) and squash(str(value))
        }
        for row in _rows(rows)
    ]


def _rows(content: Any) -> list[dict[str, Any]]:
    """Exports may wrap the list in an object, or key the rows by id. MultiWOZ's taxi file holds no rows at all."""
    if isinstance(content, dict):
        content = [row for own in content.values() for row in (own if isinstance(own, list) else [own])]
    return [row for row in content if isinstance(row, dict)] if isinstance(content, list) else []
