"""What the databases say about a belief: a venue has one area and one price, and not every wish can be met."""

from __future__ import annotations

from typing import Container, NamedTuple

from ..ontology.slots import DONTCARE, EMPTY, Ontology
from .belief import Belief

_SURE = 0.85
"""A wish that is this likely is kept even if nothing meets it: users do ask for what is not there."""


class _Table(NamedTuple):
    domain: str
    name: int
    """The position of the slot that names a venue."""
    wishes: list[int]
    """The positions of the slots that describe one."""
    rows: dict[str, dict[int, str]]
    """By a venue's key, its keys by position."""


class Venues:
    def __init__(self, ontology: Ontology) -> None:
        self._tables = []
        for label, venues in ontology.venues.items():
            rows = {name: {ontology.index[slot]: key for slot, key in row.items()} for name, row in venues.items()}
            at = ontology.index[label]
            self._tables.append(_Table(ontology.slots[at].domain, at, sorted(set().union(*rows.values())), rows))

    def count(self, domain: str, keys: list[str]) -> int:
        """How many of the domain's venues meet all wishes."""
        count = 0
        for table in self._tables:
            if table.domain == domain:
                wishes = [at for at in table.wishes if keys[at] not in (EMPTY, DONTCARE)]
                count += sum(_meets(row, wishes, keys) for row in table.rows.values())
        return count

    def lapse(self, belief: Belief, before: list[str], after: list[str], said: Container[str]) -> Belief:
        """Forget a venue that the user has not just named, if it fails a wish that they have just made.

        ``before`` and ``after`` are the keys on either side of the exchange, and ``said`` the user's mentions in it.
        """
        for table in self._tables:
            new = [at for at in table.wishes if after[at] not in (before[at], EMPTY, DONTCARE)]
            names = belief[table.name]
            failed = [name for name in names if name not in said and not _meets(table.rows.get(name, {}), new, after)]
            if failed:
                kept = {**names, **dict.fromkeys(failed, 0.0)}
                kept[EMPTY] = kept.get(EMPTY, 0.0) + sum(names[name] for name in failed)
                belief = [*belief[: table.name], kept, *belief[table.name + 1 :]]
        return belief

    def relax(self, keys: list[str], chances: list[float]) -> None:
        """Where no venue meets all wishes, empty the most doubtful one that stands in the way."""
        for table in self._tables:
            wishes = [at for at in table.wishes if keys[at] not in (EMPTY, DONTCARE)]
            doubtful = sorted((at for at in wishes if chances[at] < _SURE), key=chances.__getitem__)
            if not doubtful:
                continue
            rows = [table.rows[keys[table.name]]] if keys[table.name] in table.rows else table.rows.values()
            if any(_meets(row, wishes, keys) for row in rows):
                continue
            for at in doubtful:
                others = [other for other in wishes if other != at]
                if any(_meets(row, others, keys) for row in rows):
                    keys[at], chances[at] = EMPTY, 0.5
                    break


def _meets(row: dict[int, str], wishes: list[int], keys: list[str]) -> bool:
    return all(row.get(at, keys[at]) == keys[at] for at in wishes)
