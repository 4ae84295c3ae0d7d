"""What the converters share: reading a source repository, and writing ConvLab's unified format."""

from __future__ import annotations

import hashlib
import json
import re
import zipfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, Callable, Collection, Dict, Iterable, Iterator, Tuple

Slots = Dict[str, Dict[str, Any]]
Change = Dict[Tuple[str, str], str]
"""The values that one user turn sets, by domain and slot. An empty string clears a slot."""
Utterance = Tuple[str, str, Change]
"""The speaker, the text and the change."""
NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]


def run(convert: Callable[[Path, Path], None], description: str | None) -> None:
    """A converter's command line."""
    parser = ArgumentParser(description=description)
    parser.add_argument("source", type=Path, help="a checkout of the source repository")
    parser.add_argument("output", type=Path, help="the file to write")
    options = parser.parse_args()
    try:
        convert(options.source, options.output)
    except FileNotFoundError as error:
        parser.error(f"{error}. Is {options.source} a checkout of the source repository?")


class Checkout:
    """The files of a source repository, by their paths within it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def paths(self, pattern: str) -> list[str]:
        """Those that match a regular expression, sorted so that dialogues get the same numbers everywhere."""
        paths = (path.relative_to(self._folder).as_posix() for path in self._folder.rglob("*"))
        matching = sorted(path for path in paths if re.fullmatch(pattern, path))
        if not matching:
            raise FileNotFoundError(f"no file matches {pattern}")
        return matching

    def text(self, path: str) -> str:
        return (self._folder / path).read_bytes().decode("utf-8", errors="replace")

    def json(self, path: str) -> Any:
        return json.loads(self.text(path))

    def json_lines(self, path: str) -> Iterator[Any]:
        return (json.loads(line) for line in self.text(path).split("\n") if line.strip())


def slot(description: str, values: Iterable[str] = ()) -> dict[str, Any]:
    values = list(values)
    return {"description": description, "is_categorical": bool(values), "possible_values": values}


def words(name: str) -> str:
    """``StartTimeHour`` and ``start_time.hour`` are both ``start time hour``."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[a-z])(?=\d)", " ", name)
    return " ".join(re.split(r"[\W_]+", spaced.lower())).strip()


def identifier(name: str) -> str:
    return words(name).replace(" ", "_")


def find(value: str, text: str) -> str | None:
    """The text's own spelling of a value that it holds as whole words."""
    pattern = r"\s+".join(map(re.escape, value.split()))
    match = re.search(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE) if pattern else None
    return match.group() if match else None


def fraction(key: str) -> float:
    """A number in [0, 1) that depends on the key alone."""
    return int(hashlib.sha256(key.encode()).hexdigest()[:8], 16) / 16**8


def split_of(key: str, validation: float = 0.1, test: float = 0.1) -> str:
    draw = fraction(key)
    return "test" if draw < test else "validation" if draw < test + validation else "train"


def _text(dialogue: dict[str, Any]) -> str:
    return " ".join(turn["utterance"].lower() for turn in dialogue["turns"])


class Archive:
    """Collects domains and dialogues, and writes them as ``data.zip``."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.domains: dict[str, dict[str, Any]] = {}
        self.dialogues: list[dict[str, Any]] = []

    def add_domain(self, name: str, description: str, slots: Slots) -> None:
        self.domains[name] = {"description": description, "slots": slots}

    def add_dialogue(
        self, split: str, original_id: str, domains: list[str], turns: list[Utterance], **extra: Any
    ) -> None:
        """A speaker's consecutive turns are joined."""
        state = {domain: dict.fromkeys(self.domains[domain]["slots"], "") for domain in domains}
        joined: list[dict[str, Any]] = []
        for speaker, text, change in turns:
            if not joined and speaker != "user":
                continue
            if not joined or joined[-1]["speaker"] != speaker:
                joined.append({"speaker": speaker, "utterance": "", "utt_idx": len(joined)})
            joined[-1]["utterance"] = " ".join(f"{joined[-1]['utterance']} {text}".split())
            for (domain, name), value in change.items():
                if name not in state[domain]:
                    raise KeyError(f"{domain}/{name} in {original_id}")
                state[domain][name] = " ".join(value.split())
            if speaker == "user":
                joined[-1]["state"] = {domain: dict(values) for domain, values in state.items()}
        if joined:
            header = {"dataset": self.name, "data_split": split, "dialogue_id": "", "original_id": original_id}
            self.dialogues.append({**header, "domains": domains, **extra, "turns": joined})

    def write(self, output: Path, only: Collection[str] | None = None) -> None:
        """Leaves out train dialogues that repeat a held-out one, and any with a domain that is not in ``only``."""
        held_out = {_text(d) for d in self.dialogues if d["data_split"] != "train"}
        kept = [d for d in self.dialogues if d["data_split"] != "train" or _text(d) not in held_out]
        ordered = []
        for split in ("train", "validation", "test"):
            for number, dialogue in enumerate(d for d in kept if d["data_split"] == split):
                ordered.append({**dialogue, "dialogue_id": f"{self.name}-{split}-{number}"})
        if only is not None:
            ordered = [dialogue for dialogue in ordered if set(dialogue["domains"]).issubset(only)]
        used = {domain for dialogue in ordered for domain in dialogue["domains"]}
        domains = {name: domain for name, domain in self.domains.items() if name in used}
        ontology = {
            "domains": domains,
            "intents": {},
            "state": {name: dict.fromkeys(domain["slots"], "") for name, domain in domains.items()},
            "dialogue_acts": {"categorical": [], "non-categorical": [], "binary": []},
        }
        output.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(output, "w") as archive:
            for name, content in (("dialogues", ordered), ("ontology", ontology)):
                member = zipfile.ZipInfo(f"data/{name}.json")
                archive.writestr(member, json.dumps(content, ensure_ascii=False), zipfile.ZIP_DEFLATED)
