"""Written dialogues: their marks and effects, and the states that those give."""

from __future__ import annotations

import re
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Dict, NamedTuple, Sequence

from .schemas import FormatError, WrittenSlot, parse_domain

FOLDER = Path(__file__).parent.parent / "dialogues"
TODAY = date(2027, 3, 10)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MARK = re.compile(r"\[([^\[\]]+)\]\((~?)([^()=]+)(?:=([^()]+))?\)")
_TURN = re.compile(r"([US]): (.*?)\s*(?:\{([^{}]*)\})?")
_EFFECT = re.compile(r"([^=]+?)(-?)=(.*)")
_REFERENCE = re.compile(r"@(.+?)(?:\+@(.+)|([+-]\d+(?:\.\d+)?))?")

Values = Dict[str, str]
"""The filled slots, by label. A list's items are joined by ", ", in the schema's order."""


class Mark(NamedTuple):
    start: int
    end: int
    """With ``start``, where the words stand in the turn's text."""
    label: str
    value: str
    """For a shift, the value that it gives."""
    sets: bool


class Reference(NamedTuple):
    """Where a slot's new value comes from."""

    source: str
    amount: str
    """How far it is moved: a signed number, the label of a slot with a count, or "" for a plain copy."""


class WrittenTurn(NamedTuple):
    is_user: bool
    text: str
    marks: list[Mark]
    state: Values
    references: dict[str, Reference]
    requests: list[str]


class WrittenFile(NamedTuple):
    slots: dict[str, WrittenSlot]
    dialogues: list[list[WrittenTurn]]


def read_file(path: Path) -> WrittenFile:
    """A file with no schema has the one in ``schema.txt``, two folders up. Every fault is reported at once."""
    text = path.read_text("utf-8")
    if not text.startswith("#"):
        text = path.parent.with_name("schema.txt").read_text("utf-8") + "\n" + text
    slots: dict[str, WrittenSlot] = {}
    dialogues, faults = [], []
    for block in re.split(r"\n\s*\n", text.strip()):
        lines = [line.strip() for line in block.splitlines()]
        try:
            if block.startswith("#"):
                slots.update((slot.label, slot) for slot in parse_domain(lines))
            else:
                dialogues.append(parse_dialogue(lines, slots))
        except FormatError as fault:
            faults.append(f"{path}: {fault}")
    if faults:
        raise FormatError("\n".join(faults))
    return WrittenFile(slots, dialogues)


def parse_dialogue(lines: Sequence[str], slots: dict[str, WrittenSlot]) -> list[WrittenTurn]:
    turns: list[WrittenTurn] = []
    for line in lines:
        try:
            turn = _TurnParser(slots, turns[-1].state if turns else {}).parse(line)
        except ValueError as fault:
            raise FormatError(f"{fault}, in: {line}") from None
        if turns and turns[-1].is_user == turn.is_user:
            raise FormatError(f"one speaker has two turns in a row, in: {line}")
        turns.append(turn)
    if not turns[-1].is_user:
        raise FormatError(f"the user must have the last turn, in: {lines[-1]}")
    return turns


class _TurnParser:
    def __init__(self, slots: dict[str, WrittenSlot], before: Values) -> None:
        self._slots, self._before, self._state = slots, before, dict(before)
        self._references: dict[str, Reference] = {}

    def parse(self, line: str) -> WrittenTurn:
        found = _TURN.fullmatch(line)
        if not found or (found[1] == "S" and found[3]):
            raise FormatError("a turn is 'U: text {effects}' or 'S: text'")
        is_user = found[1] == "U"
        effects = [effect.strip() for effect in (found[3] or "").split(";") if effect.strip()]
        # "Forget all that, I want Friday": emptying comes before the turn's marks.
        for effect in effects:
            if effect.endswith("="):
                self._empty(effect[:-1])
        text, marks = self._read_marks(found[2], is_user)
        if re.search(r"\]\(|[{}]", text):
            raise FormatError("a mark or an effect is broken")
        for effect in effects:
            if not effect.endswith("=") and not effect.startswith("?"):
                self._apply(effect)
        requests = [effect[1:] for effect in effects if effect.startswith("?")]
        return WrittenTurn(is_user, text, marks, self._state, self._references, requests)

    def _read_marks(self, marked: str, is_user: bool) -> tuple[str, list[Mark]]:
        text, marks, read_to = "", [], 0
        for found in MARK.finditer(marked):
            words, passive, name, given = found.groups()
            slot, sets = self._slot(name), is_user and not passive
            if slot.type == "text" and given and not given.startswith("@"):
                raise FormatError(f"the value of the text slot {slot.name} is its words, so it takes no '='")
            spelled = next((option for option in slot.options if option.lower() == words.lower()), words)
            value = self._value(slot, given or (words if slot.type == "text" else spelled), sets)
            if sets:
                self._set(slot, value)
            text += marked[read_to : found.start()]
            marks.append(Mark(len(text), len(text) + len(words), slot.label, value, sets))
            text, read_to = text + words, found.end()
        return text + marked[read_to:], marks

    def _slot(self, name: str) -> WrittenSlot:
        fitting = [slot for slot in self._slots.values() if name in (slot.label, slot.name)]
        if len(fitting) != 1:
            raise FormatError(f"{name!r} names {len(fitting)} slots")
        return fitting[0]

    def _empty(self, name: str) -> None:
        if name.endswith("*"):
            labels = [label for label in self._state if label.startswith(name[:-1])]
        else:
            labels = [self._slot(name).label]
        if self._state.keys().isdisjoint(labels):
            raise FormatError(f"{name} is empty already")
        self._state = {label: value for label, value in self._state.items() if label not in labels}

    def _apply(self, effect: str) -> None:
        found = _EFFECT.fullmatch(effect)
        if not found:
            raise FormatError(f"{effect!r} is no effect")
        slot = self._slot(found[1])
        value = self._value(slot, found[3], sets=True)
        if not found[2]:
            self._set(slot, value)
        elif value in self._items(slot):
            self._store_items(slot, self._items(slot) - {value})
        else:
            raise FormatError(f"{slot.name} does not hold {value!r}")

    def _value(self, slot: WrittenSlot, given: str, sets: bool) -> str:
        reference = _REFERENCE.fullmatch(given)
        if not reference:
            if given != "dontcare" or slot.type == "list":
                slot.check(given)
            return given
        source = self._slot(reference[1])
        amount = self._slot(reference[2]).label if reference[2] else reference[3] or ""
        value = self._held(source.label)
        if amount:
            value = moved(value, self._held(amount) if reference[2] else amount, source.type)
        slot.check(value)
        if sets:
            self._references[slot.label] = Reference(source.label, amount)
        return value

    def _held(self, label: str) -> str:
        value = self._before.get(label) or self._state.get(label)
        if not value or value == "dontcare":
            raise FormatError(f"{label} has no value to refer to")
        return value

    def _set(self, slot: WrittenSlot, value: str) -> None:
        if slot.type == "list":
            self._store_items(slot, self._items(slot) | {value})
        else:
            self._state[slot.label] = value

    def _items(self, slot: WrittenSlot) -> set[str]:
        return set(self._state.get(slot.label, "").split(", ")) - {""}

    def _store_items(self, slot: WrittenSlot, items: set[str]) -> None:
        self._state[slot.label] = ", ".join(option for option in slot.options if option in items)
        if not items:
            del self._state[slot.label]


def moved(value: str, amount: str, slot_type: str) -> str:
    """A time by minutes, a date or a weekday by days, or a number by a count."""
    if slot_type == "time":
        return f"{datetime.strptime(value, '%H:%M') + timedelta(minutes=int(amount)):%H:%M}"
    if slot_type == "date":
        return (date.fromisoformat(value) + timedelta(days=int(amount))).isoformat()
    if value in WEEKDAYS:
        return WEEKDAYS[(WEEKDAYS.index(value) + int(amount)) % 7]
    if slot_type not in ("integer", "number"):
        raise FormatError(f"{value!r} cannot be moved by an amount")
    return f"{(Decimal(value) + Decimal(amount)).normalize():f}"
