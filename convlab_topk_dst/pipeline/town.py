"""ConvLab's MultiWOZ database, with the unified format's names for slots, and its rows in words."""

from __future__ import annotations

from typing import Dict, Mapping

from .host import convlab_imports

with convlab_imports(data_files=True):
    from convlab.util.multiwoz.dbquery import Database

Row = Dict[str, str]
COLUMNS = {"price range": "pricerange", "leave at": "leaveAt", "arrive by": "arriveBy", "train id": "trainID"}
_SLOTS = {column: slot for slot, column in COLUMNS.items()}
_PHRASES = {
    "name": "called {}",
    "type": "of the type {}",
    "food": "with {} food",
    "price range": "in the {} price range",
    "stars": "with {} stars",
    "area": "in the {}",
    "departure": "from {}",
    "destination": "to {}",
    "day": "on {}",
    "leave at": "leaving at {}",
    "arrive by": "arriving by {}",
    "book people": "for a party of {}",
    "book day": "on {}",
    "book time": "at {}",
    "book stay": "for a {}-night stay",
}
_FACILITIES = ("parking", "internet")


class Town:
    def __init__(self) -> None:
        self._database = Database()

    def find(self, domain: str, wishes: Mapping[str, str]) -> list[Row]:
        """The rows that meet the wishes, without their unknown fields. The train nearest the wished time is first."""
        found = self._database.query(domain, [[COLUMNS.get(slot, slot), value] for slot, value in wishes.items()])
        rows = [
            {_SLOTS.get(column, column): cell for column, cell in row.items() if isinstance(cell, str) and cell != "?"}
            for row in found
        ]
        if domain != "train":
            return rows
        if "arrive by" in wishes:  # ConvLab takes a train that arrives after midnight for an early one.
            rows = [row for row in rows if row["arrive by"] > row["leave at"]]
        latest_first = "arrive by" in wishes and "leave at" not in wishes
        return sorted(rows, key=lambda row: row["leave at"], reverse=latest_first)


def in_words(values: Mapping[str, str], without: tuple[str, ...] = ()) -> str:
    """Wishes, or what a row has for them: "with thai food, in the east"."""
    phrases = [phrase.format(values[slot]) for slot, phrase in _PHRASES.items() if slot in values.keys() - without]
    phrases += [f"{'without' if values[slot] == 'no' else 'with'} {slot}" for slot in _FACILITIES if slot in values]
    return ", ".join(phrases)
