"""MultiWOZ's training dialogues, with more references and with repaired labels."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

from convlab_topk_dst.data.dialogues import Dialogue
from convlab_topk_dst.storage.checkpoint import Checkpoint

from .references import References
from .repair import repair


def prepare(
    checkpoint: Checkpoint, dialogues: Sequence[Dialogue], *, repair_labels: bool, references: float, seed: int
) -> list[Dialogue]:
    """``references`` is how many dialogues to add after those given, as a share of them."""
    replayed = References(checkpoint).replay(dialogues, references, seed)
    return [_repaired(checkpoint, dialogue) for dialogue in replayed] if repair_labels else replayed


def _repaired(checkpoint: Checkpoint, dialogue: Dialogue) -> Dialogue:
    ontology, turns = checkpoint.ontology, list(map(checkpoint.featurizer.turn, dialogue.exchanges))
    labels, acts = repair(dialogue, turns, [ontology.keys(state or {}) for state in dialogue.states], ontology)
    return replace(dialogue, states=[ontology.state(keys) for keys in labels], acts=acts)
