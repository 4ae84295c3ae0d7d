"""Read a schema: a ConvLab ontology, a JSON Schema object, a function-calling tool, a list of those, or their file."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Iterable, Mapping

from ..errors import TrackerError
from ..ontology.look_alikes import key_to_add
from ..ontology.slots import DONTCARE, Ontology, Slot
from ..ontology.types import YES_OR_NO
from ..text import TYPED, normaliser
from .json_schema import Field, read_object
from .reading import read_json

MOST_SLOTS = 2000
_TEXT = normaliser(TYPED)


def read_schema(schema: Any) -> Ontology:
    if isinstance(schema, (str, os.PathLike)):
        schema = read_json(Path(schema).expanduser())
    fields: list[Field] = []
    descriptions: dict[str, str] = {}
    for part in schema if isinstance(schema, (list, tuple)) else [schema]:
        part_fields, part_descriptions = _read_part(part)
        for domain in descriptions.keys() & part_descriptions.keys():
            raise TrackerError(f"the schema has the domain {domain!r} twice")
        fields += part_fields
        descriptions.update(part_descriptions)
    return typed_ontology(fields, descriptions)


def typed_ontology(fields: Iterable[Field], descriptions: Mapping[str, str]) -> Ontology:
    """``descriptions`` are the domains'."""
    slots = list(map(_slot, fields))
    if not slots:
        raise TrackerError("the schema has no properties, so there is nothing to track")
    if len(slots) > MOST_SLOTS:
        raise TrackerError(f"the schema has {len(slots):,} slots; the limit is {MOST_SLOTS:,}")
    words = {word for slot in slots for key in slot.listed for word in _TEXT.long_stems(slot.values[key])}
    return Ontology(slots, vocabulary=sorted(words), normaliser=TYPED, holds=True, descriptions=dict(descriptions))


def _read_part(part: Any) -> tuple[list[Field], dict[str, str]]:
    if not isinstance(part, Mapping):
        raise TrackerError(
            f"a schema is a JSON Schema object, a tool, a ConvLab ontology or a list of those, not {part!r:.60}. "
            "Of a pydantic model, give its model_json_schema()"
        )
    if isinstance(part.get("state"), Mapping) and "properties" not in part:
        return ontology_fields(part)
    tool = part["function"] if isinstance(part.get("function"), Mapping) else part
    arguments = next((tool[key] for key in ("parameters", "input_schema", "inputSchema") if key in tool), tool)
    domain = tool.get("name") or tool.get("title")
    if not isinstance(domain, str) or not domain.strip():
        raise TrackerError("the schema needs a 'title', or as a tool a 'name': that is the domain in the state")
    return read_object(domain, arguments), {domain: str(tool.get("description") or "")}


def ontology_fields(ontology: Mapping[str, Any]) -> tuple[list[Field], dict[str, str]]:
    """A ConvLab ontology declares no types. A categorical slot takes its listed values, and any other takes text."""
    fields, descriptions = [], {}
    for domain, names in ontology["state"].items():
        try:
            entry = ontology.get("domains", {}).get(domain, {})
            descriptions[domain] = str(entry.get("description") or "")
            results = _results_only(entry, list(names))
            fields += [_ontology_field(domain, name, entry.get("slots", {}).get(name, {}), results) for name in names]
        except (AttributeError, TypeError):
            raise TrackerError(f"the ontology's entry for the domain {domain!r} is malformed") from None
    return fields, descriptions


def _ontology_field(domain: str, name: str, entry: Mapping[str, Any], results: list[str]) -> Field:
    listed = [str(value) for value in entry.get("possible_values") or [] if str(value).strip() not in ("", DONTCARE)]
    field = Field(domain, name, "text", str(entry.get("description") or ""))
    if name in results:
        return field._replace(type="result")
    if not listed or not entry.get("is_categorical", True):
        return field
    is_boolean = sorted(YES_OR_NO.get(value.lower(), "") for value in listed) == ["no", "yes"]
    return field._replace(type="boolean" if is_boolean else "enum", values=tuple(listed))


def _results_only(entry: Mapping[str, Any], names: list[str]) -> list[str]:
    """The slots of a domain's entry that none of its ``active_intents`` takes, if those list their slots as SGD's do.
    A name that is no slot's may be a misspelling of any."""
    intents = entry.get("active_intents")
    described = [intent for intent in intents if isinstance(intent, dict)] if isinstance(intents, list) else []
    lists = (intent.get(kind) for intent in described for kind in ("required_slots", "optional_slots"))
    taken = [name for listed in lists if isinstance(listed, (list, dict)) for name in listed]
    return [name for name in names if name not in taken] if taken and all(name in names for name in taken) else []


def _slot(field: Field) -> Slot:
    slot = Slot(field.domain, field.name, description=field.description, required=field.required)
    if field.type == "result":
        return slot
    slot.kind = "text" if field.type == "enum" else field.type
    slot.open, slot.minimum, slot.maximum = field.type == "text", field.minimum, field.maximum
    slot.values = {DONTCARE: DONTCARE}
    if field.type == "boolean":
        slot.values.update({YES_OR_NO[value.lower()]: value for value in field.values or ("yes", "no")})
        slot.unspoken = ["yes", "no"]
        return slot
    for value in dict.fromkeys(field.values):
        if "|" in value or not value.strip():
            raise TrackerError(f"cannot track {slot.label}: its value {value!r} is blank or has a '|'")
        key = key_to_add(_TEXT.value_key(value), value, [slot], {}, plurals_differ=True)
        # Values such as "a" and "A" have the same words. The later one is its own key, so it is never mentioned.
        slot.values[value if key in slot.values and value != DONTCARE else key] = value
    return slot
