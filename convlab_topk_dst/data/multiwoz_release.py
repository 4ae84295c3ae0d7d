"""MultiWOZ's own release layout (2.0, 2.1 and 2.4), converted to the unified format."""

from __future__ import annotations

import json
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

from ..errors import TrackerError
from ..support.files import staged
from .dialogues import State
from .reading import decode, parse_json, read_bytes, read_zipped

_SLOTS = {
    "attraction": "type,name,area",
    "hotel": "name,area,parking,price range,stars,internet,type,book stay,book day,book people",
    "restaurant": "food,price range,name,area,book time,book day,book people",
    "taxi": "leave at,destination,departure,arrive by",
    "train": "leave at,destination,day,arrive by,departure,book people",
    "hospital": "department",
}
"""In the order of ConvLab's ontology."""
_CATEGORICAL = ("type", "area", "parking", "price range", "stars", "internet", "book day", "day")
_NAMES = {
    **{"pricerange": "price range", "leaveat": "leave at", "arriveby": "arrive by", "addr": "address"},
    **{"post": "postcode", "leave": "leave at", "arrive": "arrive by", "depart": "departure", "dest": "destination"},
    **{"fee": "entrance fee", "open": "open hours", "car": "type", "ticket": "price", "id": "train id", "none": ""},
    **{"people": "book people", "stay": "book stay", "day": "book day", "time": "book time", "price": "price range"},
    **{"train/day": "day", "train/time": "duration", "train/price": "price", "attraction/price": "entrance fee"},
}
_DIALOGUE_FILES = {"data.json": None, "train.json": "train", "val.json": "validation", "test.json": "test"}
_LIST_FILES = {"valListFile": "validation", "testListFile": "test"}
_DATABASES = tuple(f"{domain}_db.json" for domain in ("attraction", "hotel", "restaurant", "train"))
"""The releases' other databases hold no slot values, or are not valid JSON."""


def convert(source: Path, output: Path, name: str, split: str | None = None) -> Counter[str]:
    """Write a unified-format archive, and return how many dialogues each split has."""
    files = _read_files(source)
    lists = {found: part for file, part in _LIST_FILES.items() for found in files if found.startswith(file)}
    listed = {line.strip(' \t",[]'): lists[file] for file in lists for line in decode(files[file], file).splitlines()}
    counts: Counter[str] = Counter()
    dialogues = []
    for file in [file for file in files if not file.startswith(tuple(_LIST_FILES)) and file not in _DATABASES]:
        content = parse_json(files[file], f"{file} in {source}")
        if not isinstance(content, dict):
            raise TrackerError(f"{file} in {source} is not in MultiWOZ's layout: an object of dialogues by their ids")
        for original, raw in content.items():
            part = split or _DIALOGUE_FILES.get(file) or (listed and listed.get(original, "train"))
            if not part:
                raise TrackerError(f"{source} has no valListFile or testListFile; name its split with --split")
            header = {"dataset": name, "data_split": part, "dialogue_id": f"{name}-{part}-{counts[part]}"}
            dialogues.append({**header, "original_id": original, **_dialogue(raw, f"{original} in {source}")})
            counts[part] += 1
    if not dialogues:
        raise TrackerError(f"{source} holds no dialogues: MultiWOZ keeps them in {', '.join(_DIALOGUE_FILES)}")
    for file, wanted in lists.items():
        if not split and not counts[wanted] and counts["train"] and "train.json" not in files:
            raise TrackerError(
                f"{file} in {source} names none of the dialogues, so its split would end up in train; "
                "give it one id a line, or name one split for all with --split"
            )

    databases = {file: parse_json(files[file], f"{file} in {source}") for file in _DATABASES if file in files}
    members = {"dialogues.json": dialogues, "ontology.json": _ontology(dialogues), **databases}
    with staged(output) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for file, content in members.items():
            archive.writestr(f"data/{file}", json.dumps(content))
    return counts


def _read_files(source: Path) -> dict[str, bytes]:
    companions = (*(f"{file}.*" for file in _LIST_FILES), *_DATABASES)
    if source.suffix.lower() == ".zip":
        return read_zipped(source, (*_DIALOGUE_FILES, *companions))
    folder, patterns = (source, (*_DIALOGUE_FILES, *companions)) if source.is_dir() else (source.parent, companions)
    paths = [*([] if source.is_dir() else [source]), *(path for pattern in patterns for path in folder.glob(pattern))]
    return {path.name: read_bytes(path) for path in paths}


def _dialogue(raw: Any, where: str) -> dict[str, Any]:
    try:
        log = raw["log"]
        turns = []
        for number, entry in enumerate(log[: len(log) // 2 * 2]):
            turn = {
                "speaker": "system" if number % 2 else "user",
                "utterance": entry["text"].strip(),
                "utt_idx": number,
            }
            turn["dialogue_acts"] = _acts(entry.get("dialog_act"))
            if number % 2 == 0:
                turn["state"] = _state(log[number + 1]["metadata"])
            turns.append(turn)
    except (AttributeError, KeyError, TypeError, ValueError):
        raise TrackerError(
            f"{where} is not in MultiWOZ's layout: a 'log' of turns with 'text' and 'metadata'"
        ) from None
    if not turns:
        raise TrackerError(f"{where} has no turns")
    domains = [domain for domain, slots in turns[-2]["state"].items() if any(slots.values())]
    return {"domains": domains, "goal": {"description": "", "inform": {}, "request": {}}, "turns": turns}


def _state(metadata: dict[str, Any]) -> State:
    state = empty_state()
    for domain in state.keys() & metadata.keys():
        for slot, value in (*metadata[domain]["semi"].items(), *metadata[domain]["book"].items()):
            if _slot(domain, slot) in state[domain]:
                state[domain][_slot(domain, slot)] = _value(value)
    return state


def _acts(raw: Any) -> dict[str, list[dict[str, str]]]:
    """Empty where the release has no acts, so that the turn counts as unlabelled."""
    if not isinstance(raw, dict):
        return {}
    acts: dict[str, list[dict[str, str]]] = {"categorical": [], "non-categorical": [], "binary": []}
    for label, pairs in raw.items():
        domain, intent = label.lower().split("-")
        for slot, value in pairs:
            act = {"intent": intent, "domain": domain, "slot": _slot(domain, slot)}
            if _value(value):
                acts["non-categorical"].append({**act, "value": _value(value)})
            else:
                acts["binary"].append(act)
    return acts


def _slot(domain: str, name: str) -> str:
    return _NAMES.get(f"{domain}/{name.lower()}", _NAMES.get(name.lower(), name.lower()))


def _value(text: str) -> str:
    if text.strip() in ("do nt care", "do n't care", "dont care", "don't care"):
        return "dontcare"
    return "" if text.strip() in ("?", "none", "not mentioned") else text.strip()


def empty_state() -> State:
    return {domain: dict.fromkeys(slots.split(","), "") for domain, slots in _SLOTS.items()}


def _ontology(dialogues: list[dict[str, Any]]) -> dict[str, Any]:
    """It lists no values, which would let the test split supply candidates."""
    turns = (turn for dialogue in dialogues for turn in dialogue["turns"])
    intents = {act["intent"] for turn in turns for acts in turn["dialogue_acts"].values() for act in acts}

    def entry(name: str) -> dict[str, Any]:
        return {"description": "", "is_categorical": name in _CATEGORICAL, "possible_values": []}

    return {
        "domains": {
            d: {"description": "", "slots": {s: entry(s) for s in slots}} for d, slots in empty_state().items()
        },
        "intents": {intent: {"description": ""} for intent in sorted(intents)},
        "state": empty_state(),
        "dialogue_acts": {"categorical": [], "non-categorical": [], "binary": []},
    }
