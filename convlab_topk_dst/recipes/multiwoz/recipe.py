"""What training does to MultiWOZ's dialogues: references, label repairs and everyday language."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Sequence

from ...data.cases import Case, read_cases
from ...data.dialogues import Dialogue, State
from ...ontology.slots import Ontology
from ...storage.checkpoint import Checkpoint
from .. import COMPOSED
from .composing import compose
from .conversion import empty_state
from .references import References
from .repair import repair

NAME = "multiwoz"


def suits(slots: State) -> bool:
    """The papers leave the hospital out, so it may be missing."""
    ours = empty_state()
    return all(set(slots.get(domain, ())) == set(ours[domain]) for domain in ours.keys() - {"hospital"})


def prepare(
    checkpoint: Checkpoint,
    dialogues: Sequence[Dialogue],
    *,
    repair_labels: bool,
    references: float,
    everyday: float,
    seed: int,
) -> list[Dialogue]:
    """The training dialogues. ``references`` and ``everyday`` are how many to add, as shares of those given."""
    result = References(checkpoint).replay(dialogues, references, seed)
    if repair_labels:
        result = [_repaired(checkpoint, dialogue) for dialogue in result]
    count = round(everyday * len(dialogues)) if _has_venues(checkpoint.ontology) else 0
    composed = compose(checkpoint.ontology, result[: len(dialogues)], count, seed) if count else []
    return [*result, *(replace(dialogue, split=COMPOSED) for dialogue in composed)]


def cases() -> list[Case]:
    """Everyday dialogues in phrasings that training lacks, on which confidence is calibrated."""
    return read_cases(Path(__file__).with_name("everyday") / "validation.jsonl")


def _has_venues(ontology: Ontology) -> bool:
    """The phrasings' holes are filled from the databases, which a part of the data may not cover."""
    names = (f"{domain}/name" for domain in ("attraction", "hotel", "restaurant"))
    return all(label in ontology.index and ontology.slots[ontology.index[label]].database for label in names)


def _repaired(checkpoint: Checkpoint, dialogue: Dialogue) -> Dialogue:
    ontology, turns = checkpoint.ontology, list(map(checkpoint.featurizer.turn, dialogue.exchanges))
    labels, acts = repair(dialogue, turns, [ontology.keys(state or {}) for state in dialogue.states], ontology)
    return replace(dialogue, states=[ontology.state(keys) for keys in labels], acts=acts)
