"""Gold states with every slot that they speak for, whether or not the data writes out the empty ones."""

from __future__ import annotations

from typing import Sequence

from .dialogues import Dialogue, State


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
