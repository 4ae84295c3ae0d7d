"""Function calls as dialogue states: a function is a domain, and its parameters are the slots.

An open slot is labelled with the user's own words. If those cannot be found, as for a value that was computed or is a
list, the function is left out of that dialogue; if that happens to a quarter of a slot's values, the slot is left out
of its domain instead. Booleans become yes and no.
"""

from __future__ import annotations

import calendar
import json
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any, Iterator

from .unified import NUMBERS, Archive, Slots, find, identifier, slot, words

_MOST_WORDS = 24
FORMAT_CLAUSE = re.compile(
    r"(?i)[,.]?\s*\(?\b((specified|given|expressed|provided) )?(in (the )?(\S+ ){0,2}format|format(ted)?\b[: ]).*"
)


@dataclass
class FunctionCall:
    function: dict[str, Any]
    """With a name, a description and JSON Schema parameters."""
    arguments: dict[str, Any]
    after: int
    """How many turns precede it."""
    optional: frozenset[str] = frozenset()
    """The arguments that may be mere defaults."""
    begins: int = 0
    """The turn where its topic begins. A value that was said earlier is carried over there."""


@dataclass
class CallDialogue:
    id: str
    split: str
    turns: list[tuple[str, str]]
    calls: list[FunctionCall]


def slots_of(schema: dict[str, Any], prefix: str = "") -> Slots:
    slots: Slots = {}
    for key, parameter in (schema.get("properties") or {}).items():
        if not isinstance(parameter, dict):
            continue
        name = prefix + identifier(key)
        inner = parameter["items"] if isinstance(parameter.get("items"), dict) else parameter
        if inner.get("properties"):
            slots.update(slots_of(inner, name + "_"))
        elif inner.get("type") not in ("dict", "object", "array"):
            is_boolean = inner.get("type") in ("boolean", "bool")
            values = ["yes", "no"] if is_boolean else list(map(text_of, inner.get("enum") or []))
            description = str(parameter.get("description") or words(name))
            first_sentence = re.split(r"(?<=[a-z)]{3}\.) (?=[A-Z])", description)[0]
            slots[name] = slot(FORMAT_CLAUSE.sub("", first_sentence).strip() or words(name), values)
    return slots


def text_of(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def leaves(arguments: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str | None]]:
    """None stands for one of several values."""
    for key, value in arguments.items():
        items = value if isinstance(value, list) else [value]
        for item in items:
            if isinstance(item, dict):
                found = list(leaves(item, f"{prefix}{identifier(key)}_"))
            else:
                found = [(prefix + identifier(key), text_of(item))] if item not in (None, "") else []
            yield from ((name, text if len(items) == 1 else None) for name, text in found)


def spellings(value: str) -> Iterator[str]:
    """Patterns for the ways in which a user says a value."""
    if re.fullmatch(r"-?\d+(\.\d+)?", value):
        grouped = f"{int(value):,}" if value.isdigit() else value
        yield rf"(?<![\d.,:/-])(?:{re.escape(value)}|{re.escape(grouped)})(?:\.0+|st|nd|rd|th)?(?![.,:/-]?\d)"
        if value.isdigit() and int(value) < len(NUMBERS):
            yield rf"\b{NUMBERS[int(value)]}\b"
        return
    if date := re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)", value):
        month, day = calendar.month_name[int(date[2])], rf"0?{int(date[3])}(?:st|nd|rd|th)?"
        month = rf"(?:{month}|{month[:3]}\.?)"
        yield rf"\b(?:{month} (?:the )?{day}|{day} (?:of )?{month})\b(?:,? {date[1]})?"
    if time := re.fullmatch(r"(\d\d):(\d\d)(?::00)?", value):
        minutes = "(?::00)?" if time[2] == "00" else f":{time[2]}"
        yield rf"\b{(int(time[1]) - 1) % 12 + 1}{minutes} ?{'ap'[int(time[1]) >= 12]}\.?m\b"


def said(value: str, text: str) -> str | None:
    for pattern in spellings(value):
        if match := re.search(pattern, text, re.IGNORECASE):
            return match.group()
    if re.fullmatch(r"-?[\d.]+", value):
        return None
    town = re.fullmatch(r"([A-Z][^,]+), [A-Z][\w ]+", value)
    return find(value, text) or find(value.replace("_", " "), text) or (find(town[1], text) if town else None)


def labels_of(
    example: CallDialogue, call: FunctionCall, slots: Slots, held: dict[str, tuple[str | None, int]]
) -> Iterator[tuple[str, int | None, str]]:
    """For each changed slot, the turn that gave it (None if none did) and its label.

    ``held`` has each slot's last value and the turn that gave it, and is updated.
    """
    for name, value in dict(leaves(call.arguments)).items():
        old, since = held.get(name, ("", -1))
        if name not in slots or value == old:
            continue
        users = [n for n in range(since + 1, call.after) if example.turns[n][0] == "user"]
        listed = {option.lower(): option for option in slots[name]["possible_values"]}
        literal = value if set(listed) != {"yes", "no"} else None
        found = [(n, text) for n in users if literal and (text := said(literal, example.turns[n][1]))]
        users = [n for n in users if n >= call.begins] or users[-1:]
        found = [pair for pair in found if pair[0] in users] or [(users[0], text) for _, text in found[-1:]]
        if not found and name in call.optional:
            if not literal:  # A default cannot be told from an answer.
                yield name, None, ""
            continue
        if listed:
            label = listed.get({"true": "yes", "false": "no"}.get(str(value).lower(), str(value).lower()))
            implied = len(users) == 1 and not str(value).isdigit()  # A numeric code says nothing by itself.
            place = found[0][0] if found else users[0] if implied else None
            found = [(place, label)] if label and place is not None else []
        is_usable = found and "|" not in found[0][1] and len(found[0][1].split()) <= _MOST_WORDS
        number, label = found[0] if is_usable else (None, "")
        held[name] = value, since if number is None else number
        yield name, number, label


def add_call_dialogues(archive: Archive, examples: list[CallDialogue]) -> None:
    names: dict[str, str] = {}
    versions: Counter[str] = Counter()
    uses: Counter[tuple[str, str]] = Counter()
    misses: Counter[tuple[str, str]] = Counter()
    labelled = []
    for example in examples:
        labels: list[tuple[str, str, int | None, str]] = []
        held: dict[str, dict[str, tuple[str | None, int]]] = {}
        places: Counter[tuple[str, int]] = Counter()
        for call in example.calls:
            base, slots = identifier(call.function["name"]), slots_of(call.function["parameters"])
            key = base + json.dumps(slots)
            if key not in names:
                versions[base] += 1
                names[key] = base if versions[base] == 1 else f"{base}__{versions[base]}"
                archive.add_domain(names[key], call.function.get("description", ""), slots)
            domain = names[key]
            places[domain, call.after] += 1
            labels += [(domain, *label) for label in labels_of(example, call, slots, held.setdefault(domain, {}))]
        repeated = {domain for (domain, _), count in places.items() if count > 1}
        labels = [label for label in labels if label[0] not in repeated]
        uses.update((domain, name) for domain, name, _, _ in labels)
        misses.update((domain, name) for domain, name, number, _ in labels if number is None)
        labelled.append((example, [domain for domain in held if domain not in repeated], labels))
    for (domain, name), count in misses.items():
        if count >= uses[domain, name] / 4:
            del archive.domains[domain]["slots"][name]
    for example, domains, labels in labelled:
        labels = [label for label in labels if label[1] in archive.domains[label[0]]["slots"]]
        failed = {domain for domain, _, number, _ in labels if number is None}
        domains = [domain for domain in domains if domain not in failed and archive.domains[domain]["slots"]]
        turns = [
            (speaker, text, {(d, name): label for d, name, number, label in labels if number == n and d in domains})
            for n, (speaker, text) in enumerate(example.turns[: max(call.after for call in example.calls)])
        ]
        if any(change for _, _, change in turns):
            archive.add_dialogue(example.split, example.id, domains, turns)
