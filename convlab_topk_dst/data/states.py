"""Gold states with every slot that they speak for, whether or not the data writes out the empty ones."""

from __future__ import annotations

from typing import Sequence

from ..errors import TrackerError
from .dialogues import Dialogue, State


def require_states(dialogues: Sequence[Dialogue], empty_state: State) -> None:
    """Refuse a user turn that has no state, or one with a slot that is not among these."""
    for dialogue in dialogues:
        for number, state in enumerate(dialogue.states, 1):
            if state is None:
                raise TrackerError(f"user turn {number} of dialogue {dialogue.id} has no state")
            for domain, slots in state.items():
                for slot in slots.keys() - empty_state.get(domain, {}).keys():
                    raise TrackerError(f"dialogue {dialogue.id} has {domain}/{slot}, which its ontology lacks")


def complete_states(dialogues: Sequence[Dialogue], empty_state: State) -> None:
    """A slot that a state leaves out is empty. So is a domain, unless the data labels each dialogue's own only."""
    listed_only = _labels_listed_domains(dialogues)
    for dialogue in dialogues:
        empty = {name: empty_state.get(name, {}) for name in dialogue.domains} if listed_only else empty_state
        dialogue.states = [None if state is None else _completed(state, empty) for state in dialogue.states]


def _labels_listed_domains(dialogues: Sequence[Dialogue]) -> bool:
    """As SGD does: every state has just its dialogue's ``domains``, and has them even while they are empty."""
    states = [(state, dialogue.domains) for dialogue in dialogues for state in dialogue.states if state is not None]
    return all(domains and state.keys() == set(domains) for state, domains in states) and any(
        not slots or "" in slots.values() for state, _ in states for slots in state.values()
    )


def _completed(state: State, empty: State) -> State:
    if all(domain in state and state[domain].keys() >= slots.keys() for domain, slots in empty.items()):
        return state
    return {domain: {**empty.get(domain, {}), **state.get(domain, {})} for domain in {**empty, **state}}
