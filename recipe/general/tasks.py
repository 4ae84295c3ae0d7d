"""The training data, as tasks: a schema with its dialogues."""

from __future__ import annotations

import json
import zipfile
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from convlab_topk_dst.data.dialogues import parse_dialogue
from convlab_topk_dst.data.json_schema import Field
from convlab_topk_dst.data.schemas import ontology_fields, typed_ontology
from convlab_topk_dst.training.samples import Passage, Sample, passages

from ..written.dialogues import TODAY


class Task(NamedTuple):
    fields: list[Field]
    descriptions: dict[str, str]
    """Of the domains."""
    passages: list[Passage]
    today: date = TODAY

    def sample(self) -> Sample:
        return Sample(typed_ontology(self.fields, self.descriptions), self.passages, self.today)


def label_of(field: Field) -> str:
    return f"{field.domain}/{field.name}"


def read_archive(path: Path) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The ontology and the dialogues of a unified ``data.zip``."""
    with zipfile.ZipFile(path) as archive:
        ontology, dialogues = (json.loads(archive.read(f"data/{name}.json")) for name in ("ontology", "dialogues"))
    return ontology, dialogues


def public_tasks(path: Path, split: str) -> list[Task]:
    """One for each combination of domains that the split's dialogues have."""
    ontology, dialogues = read_archive(path)
    fields, descriptions = ontology_fields(ontology)
    groups: dict[tuple[str, ...], list[Passage]] = {}
    for raw in dialogues:
        domains = tuple(sorted(set(raw["domains"]) & descriptions.keys()))
        if raw["data_split"] == split and domains:
            groups.setdefault(domains, []).extend(
                passage._replace(acts=()) for passage in passages(parse_dialogue(raw, str(path)))
            )
    return [
        Task(
            [field for field in fields if field.domain in domains],
            {name: descriptions[name] for name in domains},
            found,
        )
        for domains, found in groups.items()
    ]
