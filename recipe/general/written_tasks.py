"""Written dialogues as tasks. Their marks let each draw have other names, and take typed values as plain text."""

from __future__ import annotations

from random import Random
from typing import Callable, Collection, Sequence

from faker import Faker

from convlab_topk_dst.data.dialogues import Exchange
from convlab_topk_dst.data.json_schema import Field
from convlab_topk_dst.training.samples import Passage

from ..written.dialogues import WrittenFile, WrittenTurn
from ..written.schemas import TEXT_KINDS, WrittenSlot
from .tasks import Task

_REDRAWN = 0.6
"""The share of dialogues whose text and listed values are drawn afresh."""
_UNTYPED_SCHEMAS, _UNTYPED_SLOTS = 0.3, 0.75
"""A ConvLab ontology declares no types: its times, dates and numbers are the words that were said."""
_UNSAID = "\0"
"""Starts a label that no words spell, and that therefore teaches nothing."""
_FAKERS = [Faker(locale) for locale in ("en_GB", "en_US", "en_IN", "en_IE", "en_NZ")]
_CODES = ("####", "#####", "######", "########", "??-####", "???####", "?#?#?#", "####-####", "??######", "###-??-##")
_MAKERS: dict[str, Callable[[Faker], str]] = {
    "person": lambda fake: f"{fake.first_name()} {fake.last_name()}" if fake.boolean(80) else fake.first_name(),
    "first name": lambda fake: fake.first_name(),
    "surname": lambda fake: fake.last_name(),
    "company": lambda fake: fake.company().rstrip("."),
    "city": lambda fake: fake.city(),
    "country": lambda fake: fake.country().split(" (")[0],
    "address": lambda fake: fake.street_address().replace("\n", ", ").rstrip("."),
    "postcode": lambda fake: fake.postcode(),
    "phone": lambda fake: fake.phone_number().split("x")[0],
    "email": lambda fake: fake.safe_email(),
    "code": lambda fake: fake.bothify(fake.random_element(_CODES)).upper(),
}


def plain_task(written: WrittenFile) -> Task:
    return _task(written, written.dialogues, untyped=())


def drawn_task(written: WrittenFile, random: Random) -> Task:
    dialogues = [
        _redrawn(turns, written, random) if random.random() < _REDRAWN else turns for turns in written.dialogues
    ]
    share = _UNTYPED_SLOTS if random.random() < _UNTYPED_SCHEMAS else 0.0
    typed = (slot for slot in written.slots.values() if slot.type in ("time", "date", "integer", "number"))
    return _task(written, dialogues, untyped={slot.label for slot in typed if random.random() < share})


def _task(written: WrittenFile, dialogues: Sequence[list[WrittenTurn]], untyped: Collection[str]) -> Task:
    slots = written.slots.values()
    return Task(
        [_field(slot, slot.label in untyped) for slot in slots],
        {slot.domain: slot.domain_description for slot in slots},
        [_passage(turns, untyped) for turns in dialogues],
    )


def _field(slot: WrittenSlot, untyped: bool) -> Field:
    field_type = "text" if untyped else {"number": "decimal"}.get(slot.type, slot.type)
    values = slot.options if slot.type in ("enum", "list") else ()
    return Field(slot.domain, slot.name, field_type, slot.description, values)


def _passage(turns: Sequence[WrittenTurn], untyped: Collection[str]) -> Passage:
    passage, system = Passage([], []), ""
    words: dict[str, str] = {}
    said_as: dict[tuple[str, str], str] = {}
    for turn in turns:
        for mark in turn.marks:
            if mark.label not in turn.references:
                words[mark.value] = turn.text[mark.start : mark.end]
        if turn.is_user:
            said_as = {item: said_as.get(item) or words.get(item[1], _UNSAID + item[1]) for item in turn.state.items()}
            state = dict(turn.state)
            state.update(
                {label: said for (label, value), said in said_as.items() if label in untyped and value != "dontcare"}
            )
            passage.exchanges.append(Exchange(system, turn.text))
            passage.states.append(state)
        system = turn.text
    return passage


def _redrawn(turns: Sequence[WrittenTurn], written: WrittenFile, random: Random) -> list[WrittenTurn]:
    """With another value wherever a text value is marked, or a listed one is always said by its own word."""
    others = _other_options(turns, written, random)
    for mark in (mark for turn in turns for mark in turn.marks):
        slot = written.slots[mark.label]
        if slot.type == "text" and mark.value != "dontcare" and mark.value.lower() not in others:
            others[mark.value.lower()] = _other_value(slot, mark.value, random)
    return [_with_values(turn, others, written) for turn in turns]


def _other_options(turns: Sequence[WrittenTurn], written: WrittenFile, random: Random) -> dict[str, str]:
    text = " ".join(turn.text for turn in turns).lower()
    labels: dict[str, set[str]] = {}
    said: dict[str, list[str]] = {}
    for turn in turns:
        for label, value in [*turn.state.items(), *((mark.label, mark.value) for mark in turn.marks)]:
            labels.setdefault(value.lower(), set()).add(label)
        for mark in turn.marks:
            said.setdefault(mark.value.lower(), []).append(turn.text[mark.start : mark.end].lower())
    moved = {label for turn in turns for label in turn.references}
    others: dict[str, str] = {}
    for value, spellings in said.items():
        slot, *sharing = (written.slots[label] for label in labels[value])
        is_plain = spellings == [value] * text.count(value)
        if slot.type == "enum" and is_plain and not sharing and slot.label not in moved:
            unused = [one for one in slot.options if one.lower() not in labels and one not in others.values()]
            others[value] = random.choice([one for one in unused if "_" not in one] or [value])
    return {value: other for value, other in others.items() if other != value}


def _other_value(slot: WrittenSlot, old: str, random: Random) -> str:
    if slot.options[0] not in TEXT_KINDS or len(slot.options) > 1:
        # A phrase such as "keeps cutting out" fits only its own sentence.
        return random.choice(slot.options) if len(old.split()) < 3 and random.random() < 0.5 else old
    fake = random.choice(_FAKERS)
    fake.seed_instance(random.getrandbits(32))
    value = _MAKERS[slot.options[0]](fake)
    return value.lower() if old.islower() else value


def _with_values(turn: WrittenTurn, others: dict[str, str], written: WrittenFile) -> WrittenTurn:
    def other(label: str, value: str) -> str:
        return others.get(value.lower(), value) if written.slots[label].type in ("text", "enum") else value

    text, marks, read_to = "", [], 0
    for mark in turn.marks:
        text += turn.text[read_to : mark.start]
        words = other(mark.label, turn.text[mark.start : mark.end])
        marks.append(mark._replace(start=len(text), end=len(text) + len(words), value=other(mark.label, mark.value)))
        text, read_to = text + words, mark.end
    state = {label: other(label, value) for label, value in turn.state.items()}
    return turn._replace(text=text + turn.text[read_to:], marks=marks, state=state)
