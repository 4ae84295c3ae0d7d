"""Schemas that the general checkpoint never learns from, each with dialogues to score and a few to fit."""

from __future__ import annotations

import json
from datetime import date
from pathlib import Path
from random import Random
from typing import Any, Iterator, Mapping, NamedTuple, Sequence

from convlab_topk_dst.data.corpus import load_corpus
from convlab_topk_dst.data.dialogues import Dialogue, Exchange
from convlab_topk_dst.data.schemas import read_schema
from convlab_topk_dst.ontology.slots import Ontology
from convlab_topk_dst.training.samples import Passage

from ..written.dialogues import FOLDER, TODAY, read_file
from .written_tasks import plain_task

FEW, FEW_UTTERANCES = 20, 100
"""How many dialogues of each domain ``fit`` gets, and how many where each is a single utterance."""


class HeldOut(NamedTuple):
    ontology: Ontology
    scored: list[Dialogue]
    few: list[Dialogue]
    today: date = TODAY


def written(split: str, with_few: bool) -> Iterator[HeldOut]:
    """With ``with_few``, only the files that have more than twenty dialogues, of which the first twenty are to fit."""
    for path in sorted((FOLDER / "businesses" / split).glob("*.txt")):
        ontology, passages, _ = plain_task(read_file(path)).sample()
        dialogues = [_dialogue(passage, ontology) for passage in passages]
        if not with_few:
            yield HeldOut(ontology, dialogues, [])
        elif len(dialogues) > FEW:
            yield HeldOut(ontology, dialogues[FEW:], dialogues[:FEW])


def businesses(data: Path) -> Iterator[HeldOut]:
    """They have no validation split."""
    for path in sorted((data / "businesses").glob("*.json")):
        business = json.loads(path.read_bytes())
        ontology = read_schema(business["schema"])
        scored, few = ([_business_dialogue(raw, ontology) for raw in business[split]] for split in ("test", "train"))
        yield HeldOut(ontology, scored, few, date.fromisoformat(business["today"]))


def unified(path: Path, split: str) -> Iterator[HeldOut]:
    """Each domain by itself, with the dialogues that have no other."""
    corpus = load_corpus(path)
    for domain, slots in corpus.empty_state.items():
        ontology = read_schema({**corpus.ontology, "state": {domain: slots}})
        scored, train = ([one for one in corpus.split(name) if one.domains == (domain,)] for name in (split, "train"))
        count = FEW if any(len(dialogue.exchanges) > 1 for dialogue in train) else FEW_UTTERANCES
        if scored:
            yield HeldOut(ontology, scored, Random(0).sample(train, min(count, len(train))))


def _business_dialogue(raw: Mapping[str, Any], ontology: Ontology) -> Dialogue:
    [domain], turns = ontology.domains, ["", *raw["turns"]]
    states = [{f"{domain}/{name}": value for name, value in state.items()} for state in raw["states"]]
    return _dialogue(Passage(list(map(Exchange, turns[::2], turns[1::2])), states), ontology)


def _dialogue(passage: Passage, ontology: Ontology) -> Dialogue:
    states: Sequence[Any] = [
        ontology.nest([state.get(label, "") for label in ontology.index]) for state in passage.states
    ]
    return Dialogue("", "", passage.exchanges, list(states), [None] * len(states))
