"""The written conversations, as dialogues with MultiWOZ's labels."""

from __future__ import annotations

from typing import Sequence

from convlab_topk_dst.data.cases import Case
from convlab_topk_dst.data.dialogues import Act, Dialogue, Exchange
from convlab_topk_dst.ontology.slots import DONTCARE
from convlab_topk_dst.storage.checkpoint import Checkpoint
from convlab_topk_dst.training.samples import filled_slots

from ..written.dialogues import FOLDER, WrittenTurn, read_file

_UNLABELLED = frozenset((intent, "", "") for intent in ("inform", "thank", "bye", "greet"))
"""Of the acts, only requests are marked."""


def conversations(split: str, checkpoint: Checkpoint) -> list[Dialogue]:
    files = map(read_file, sorted((FOLDER / "multiwoz" / split).glob("*.txt")))
    return [_dialogue(turns, split, checkpoint) for file in files for turns in file.dialogues]


def written_cases(split: str, checkpoint: Checkpoint) -> list[Case]:
    """To score the state after each turn."""
    cases = []
    for dialogue in conversations(split, checkpoint):
        turns = [
            {"speaker": speaker, "utterance": text}
            for exchange in dialogue.exchanges
            for speaker, text in zip(("system", "user"), exchange)
        ]
        *earlier, last = map(filled_slots, dialogue.states)
        cases.append(Case("conversation", turns, last, earlier_states=earlier))
    return cases


def _dialogue(turns: Sequence[WrittenTurn], split: str, checkpoint: Checkpoint) -> Dialogue:
    dialogue, system = Dialogue("", split, [], [], []), ""
    for turn in turns:
        if turn.is_user:
            labels = [
                _label(turn.state.get(label, ""), at, checkpoint) for label, at in checkpoint.ontology.index.items()
            ]
            dialogue.exchanges.append(Exchange(system, turn.text))
            dialogue.states.append(checkpoint.ontology.nest(labels))
            dialogue.acts.append(_UNLABELLED | set(map(_request, turn.requests)))
        system = turn.text
    return dialogue


def _label(words: str, position: int, checkpoint: Checkpoint) -> str:
    """A text value is marked as it was said. MultiWOZ's label is the database's name for it, if it has one."""
    slot = checkpoint.ontology.slots[position]
    if not slot.open or words in ("", DONTCARE):
        return words
    return slot.spell(checkpoint.featurizer.finder.link(position, words))


def _request(label: str) -> Act:
    domain, name = label.split("/")
    return "request", domain, name
