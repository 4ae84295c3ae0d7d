"""A data set whose slots are not the tracker's is scored on those that both have."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from ..data.corpus import Corpus
from ..data.dialogues import State
from ..errors import TrackerError
from ..ontology.slots import Ontology


class LeftOut(NamedTuple):
    only_in_data: list[str]
    only_in_tracker: list[str]


def on_common_slots(corpus: Corpus, ontology: Ontology) -> tuple[Corpus, LeftOut]:
    """The corpus without the labels of the slots that the tracker lacks."""
    labels = [f"{domain}/{slot}" for domain, slots in corpus.empty_state.items() for slot in slots]
    left_out = LeftOut(
        [label for label in labels if label not in ontology.index],
        [label for label in ontology.index if label not in labels],
    )
    if len(left_out.only_in_data) == len(labels):
        raise TrackerError(
            f"the checkpoint and {corpus.name} have no slot in common: the data has {', '.join(labels)}, and the "
            f"checkpoint {', '.join(ontology.index)}. `--model general` tracks the data's own ontology"
        )
    if not left_out.only_in_data:
        return corpus, left_out
    lacking = set(left_out.only_in_data)

    def narrowed(state: State) -> State:
        kept = {d: {s: value for s, value in slots.items() if f"{d}/{s}" not in lacking} for d, slots in state.items()}
        return {domain: slots for domain, slots in kept.items() if slots}

    empty_state = narrowed(corpus.empty_state)
    dialogues = [
        replace(
            dialogue,
            states=[state and narrowed(state) for state in dialogue.states],
            services=[tuple(filter(empty_state.__contains__, services)) for services in dialogue.services],
        )
        for dialogue in corpus.dialogues
    ]
    return replace(corpus, dialogues=dialogues, empty_state=empty_state), left_out
