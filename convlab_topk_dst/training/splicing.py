"""Cut a dialogue short, and go on with another's opening, so that any domain may follow any other.

Data pairs each domain with only a few others. A network then learns to take whatever name was accepted last, and
gives a film's title to a song's slot when the two first meet.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from random import Random

from ..data.dialogues import Dialogue, Exchange
from ..ontology.slots import DONTCARE, EMPTY, Ontology, State
from ..recipes import COMPOSED
from .examples import Examples
from .likeness import words_of

_OPENING = 2
"""Exchanges. The second shows that the first domain's values stay out of the next one's slots later too."""


class Splicer:
    def __init__(self, examples: Examples, ontology: Ontology) -> None:
        self._examples, self._slots = examples, ontology.state([EMPTY] * len(ontology.slots))
        self._openings: dict[str, list[int]] = defaultdict(list)
        """The examples that start a dialogue, by the domain that they fill first."""
        self._known: dict[tuple[str, str], set[str]] = defaultdict(set)
        """Each slot's values in train."""
        for place in range(len(examples)):
            dialogue, first = examples[place]
            if dialogue.split == COMPOSED:
                continue
            filled = [_filled(state) for state in dialogue.states]
            for own in filled:
                for slot, spellings in own.items():
                    self._known[slot] |= spellings
            domains = [domain for own in filled for domain, _ in own]
            if domains and not first and all(domain == domains[0] for own in filled[:_OPENING] for domain, _ in own):
                self._openings[domains[0]].append(place)

    def __call__(self, dialogue: Dialogue, first: int, random: Random) -> tuple[Dialogue, set[str]]:
        """The dialogue up to its last change, in which the user also brings up another domain; and that domain.

        Domains whose names differ only in a number, as ``Hotels_1`` and ``Hotels_2`` do, cannot be told apart by
        what is said, so one never follows the other.
        """
        own = {words_of(domain) for state in dialogue.states for domain, _ in _filled(state)}
        others = [domain for domain in self._openings if words_of(domain) not in own]
        if not others or dialogue.split == COMPOSED:
            return dialogue, set()
        domain, start = random.choice(others), to_last_change(dialogue, first)
        opening, _ = self._examples[random.choice(self._openings[domain])]
        (system, user), state, acts = start.exchanges[-1], start.states[-1] or {}, start.acts[-1]
        joint = Exchange(system, " ".join([user, opening.exchanges[0].user]))
        joint_acts = None if acts is None or opening.acts[0] is None else acts | opening.acts[0]
        either = self._taken_over(state, domain)
        states = [{**state, domain: {**either, **(own or {}).get(domain, {})}} for own in opening.states[:_OPENING]]
        return replace(
            start,
            exchanges=[*start.exchanges[:-1], joint, *opening.exchanges[1:_OPENING]],
            states=[*start.states[:-1], *states],
            acts=[*start.acts[:-1], joint_acts, *opening.acts[1:_OPENING]],
        ), {domain}

    def _taken_over(self, state: State, domain: str) -> dict[str, str]:
        """Labels under which a slot may stay empty, or take a value of the state that it also has in train.

        A real dialogue might well have carried that city or day over, so neither answer is taught as wrong.
        """
        held = [spellings for spellings in _filled(state).values() if DONTCARE not in spellings]
        fitting = {
            name: sorted({own for spellings in held if spellings & self._known[domain, name] for own in spellings})
            for name in self._slots[domain]
        }
        return {name: "|".join([EMPTY, *values]) for name, values in fitting.items() if values}


def to_last_change(dialogue: Dialogue, first: int) -> Dialogue:
    """Without the turns after it, but with the turn ``first`` at least. One more spelling of a value is no change."""
    states = [{}, *map(_filled, dialogue.states)]
    changes = (
        end
        for end, (old, new) in enumerate(zip(states, states[1:]), 1)
        if any(old.get(slot, set()).isdisjoint(new.get(slot, ())) for slot in {*old, *new})
    )
    end = max([first + 1, *changes])
    return replace(dialogue, **{name: getattr(dialogue, name)[:end] for name in ("exchanges", "states", "acts")})


def _filled(state: State | None) -> dict[tuple[str, str], set[str]]:
    """The spellings of each slot's value."""
    return {
        (domain, name): set(value.lower().split("|"))
        for domain, slots in (state or {}).items()
        for name, value in slots.items()
        if value
    }
