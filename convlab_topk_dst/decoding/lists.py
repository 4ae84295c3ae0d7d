"""A list's value follows from its items, each of which the network adds, removes or keeps by itself."""

from __future__ import annotations

from typing import Sequence

from ..modeling.network import KEEP, Event
from ..ontology.slots import EMPTY, Ontology, Slot
from ..runtime.reading import Reading

_MOST_OUTCOMES = 8


def with_lists(reading: Reading, before: Sequence[str], ontology: Ontology) -> Reading:
    """With the items' events turned into events of their lists."""
    count = len(ontology.slots)
    events = {position: odds for position, odds in reading.events.items() if position < count}
    chances: dict[int, dict[str, float]] = {}
    for row in reading.events.keys() - events.keys():
        position, item = ontology.list_items[row - count]
        held = item in ontology.slots[position].items(before[position])
        chances.setdefault(position, {})[item] = _chance_of_holding(reading.events[row], row, item, held)
    heard = set(reading.heard)
    for position, by_item in chances.items():
        outcomes = _outcomes(ontology.slots[position], before[position], by_item)
        if max(outcomes, key=outcomes.__getitem__) != before[position]:
            events[position] = {KEEP if key == before[position] else key: odds for key, odds in outcomes.items()}
            heard.update(outcomes)
    return reading._replace(events=events, heard=frozenset(heard))


def _chance_of_holding(odds: dict[Event, float], row: int, item: str, held: bool) -> float:
    """An item's copy of itself keeps it, and counts only if the list holds it."""
    added, removed = odds.get(item, 0.0), odds.get(EMPTY, 0.0)
    kept = odds.get(KEEP, 0.0) + held * odds.get(row, 0.0)
    return (added + held * kept) / (added + removed + kept) if added or removed else float(held)


def _outcomes(slot: Slot, old: str, chances: dict[str, float]) -> dict[str, float]:
    """The likeliest values of a list, given the chance of holding each item that may change."""
    outcomes = [(1.0, slot.items(old))]
    for item, chance in sorted(chances.items()):
        with_item = [(odds * chance, items | {item}) for odds, items in outcomes]
        without_item = [(odds * (1 - chance), items - {item}) for odds, items in outcomes]
        outcomes = sorted([*with_item, *without_item], key=lambda outcome: -outcome[0])[:_MOST_OUTCOMES]
    return {slot.joined(items): odds for odds, items in outcomes if odds}
