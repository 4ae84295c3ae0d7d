"""Cut a dialogue short, and go on with a piece of another, so that any domain may follow any other.

Data pairs each domain with only a few others. A network then learns what each pair passes on, not what the words ask
for, and gives a film's title to a song's slot when the two first meet.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from random import Random
from typing import Dict, Iterator, NamedTuple, Set, Tuple

from ..data.dialogues import Dialogue, Exchange
from ..ontology.slots import DONTCARE, EMPTY, Act, Ontology, State
from ..recipes import COMPOSED
from .examples import Examples
from .likeness import words_of

_Filled = Dict[Tuple[str, str], Set[str]]
_OPENING = 2
"""Exchanges. The second shows that the first domain's values stay out of the next one's slots later too."""
_REFERRING = 0.6
"""How often a piece that refers back is sought. With openings alone, a network stops copying between new pairs."""
_ATTEMPTS = 8


class _Piece(NamedTuple):
    """The exchanges with which a dialogue brings up a domain."""

    exchanges: list[Exchange]
    labels: list[dict[str, str]]
    """That domain's, after each exchange."""
    acts: list[frozenset[Act] | None]
    carried: frozenset[str] = frozenset()
    """The open slots that took an earlier domain's value, as a city does in "a hotel there"."""
    doubtful: frozenset[str] = frozenset()
    """The closed slots that may have. Their values are said in other words too, so the text does not tell."""


class Splicer:
    def __init__(self, examples: Examples, ontology: Ontology) -> None:
        self._open = ontology.nest([slot.open for slot in ontology.slots])
        self._openings: dict[str, list[_Piece]] = defaultdict(list)
        self._referring: dict[str, list[_Piece]] = defaultdict(list)
        self._known: _Filled = defaultdict(set)
        """Each slot's values in train."""
        for place in range(len(examples)):
            dialogue, first = examples[place]
            if dialogue.split == COMPOSED:
                continue
            filled = list(map(_filled, dialogue.states))
            for own in filled:
                for slot, spellings in own.items():
                    self._known[slot] |= spellings
            for domain, piece in () if first else self._pieces(dialogue, filled):
                (self._referring if piece.carried else self._openings)[domain].append(piece)

    def __call__(self, dialogue: Dialogue, first: int, random: Random) -> tuple[Dialogue, set[str]]:
        """The dialogue up to its last change, in which the user also brings up another domain; and that domain.

        Domains whose names differ only in a number, as ``Hotels_1`` and ``Hotels_2`` do, cannot be told apart by
        what is said, so one never follows the other.
        """
        if dialogue.split == COMPOSED:
            return dialogue, set()
        start = to_last_change(dialogue, first)
        own = {words_of(domain) for state in dialogue.states for domain, _ in _filled(state)}
        tried = [self._referring] * _ATTEMPTS * (random.random() < _REFERRING)
        for pieces in [*tried, self._openings]:
            others = [domain for domain in pieces if words_of(domain) not in own]
            if others:
                domain = random.choice(others)
                piece, fitting = random.choice(pieces[domain]), self._fitting(start.states[-1], domain)
                wanted = [fitting[name] for name in piece.carried]
                if all(wanted) and len({value for values in wanted for value in values}) == sum(map(len, wanted)):
                    return _joined(start, domain, piece, fitting), {domain}
        return dialogue, set()

    def _pieces(self, dialogue: Dialogue, filled: list[_Filled]) -> Iterator[tuple[str, _Piece]]:
        """The dialogue's opening, and each turn that brings up a domain by referring to another's values."""

        def piece(domain: str, turns: slice) -> _Piece:
            labels = [(state or {}).get(domain, {}) for state in dialogue.states[turns]]
            return _Piece(dialogue.exchanges[turns], labels, dialogue.acts[turns])

        starts: dict[str, int] = {}
        for at, own in enumerate(filled):
            for domain, _ in own:
                starts.setdefault(domain, at)
        for number, (domain, at) in enumerate(starts.items()):
            if not number and all(turn >= _OPENING for turn in list(starts.values())[1:]):
                yield domain, piece(domain, slice(_OPENING))
            earlier, said = set().union(*filled[at - 1].values()) if at else set(), dialogue.exchanges[at].user.lower()
            values = {name: own for (theirs, name), own in filled[at].items() if theirs == domain and own != {DONTCARE}}
            unsaid = {n for n, own in values.items() if self._open[domain][n] and not any(one in said for one in own)}
            held = {name for name, own in values.items() if own & earlier}
            if unsaid and unsaid <= held:
                closed = frozenset(name for name in held if not self._open[domain][name])
                yield domain, piece(domain, slice(at, at + 1))._replace(carried=frozenset(unsaid), doubtful=closed)

    def _fitting(self, state: State | None, domain: str) -> dict[str, list[str]]:
        """For each of the domain's slots, the spellings of the state's values that it also has in train."""
        held = [spellings for spellings in _filled(state).values() if DONTCARE not in spellings]
        return {
            name: sorted({own for spellings in held if spellings & self._known[domain, name] for own in spellings})
            for name in self._open[domain]
        }


def _joined(start: Dialogue, domain: str, piece: _Piece, fitting: dict[str, list[str]]) -> Dialogue:
    """A slot that the piece carries over must take a value that fits. One that it leaves empty may, or may not: a
    real dialogue might well have passed that city or day on, so neither answer is taught as wrong."""
    either = {name: "|".join([EMPTY, *values]) for name, values in fitting.items() if values}
    taken = {name: "|".join(fitting[name]) for name in piece.carried}
    taken.update({name: "|".join([piece.labels[0][name], EMPTY, *fitting[name]]) for name in piece.doubtful})
    states = [{**(start.states[-1] or {}), domain: {**either, **own, **taken}} for own in piece.labels]
    (system, user), acts = start.exchanges[-1], start.acts[-1]
    joint = Exchange(system, f"{user} {piece.exchanges[0].user}")
    joint_acts = None if acts is None or piece.acts[0] is None else acts | piece.acts[0]
    return replace(
        start,
        exchanges=[*start.exchanges[:-1], joint, *piece.exchanges[1:]],
        states=[*start.states[:-1], *states],
        acts=[*start.acts[:-1], joint_acts, *piece.acts[1:]],
    )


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


def _filled(state: State | None) -> _Filled:
    """The spellings of each slot's value."""
    return {
        (domain, name): set(value.lower().split("|"))
        for domain, slots in (state or {}).items()
        for name, value in slots.items()
        if value
    }
