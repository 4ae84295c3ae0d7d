"""The properties of a JSON Schema object, as fields that can be tracked."""

from __future__ import annotations

import json
import math
from typing import Any, Mapping, NamedTuple

from ..errors import TrackerError

_MOST_REFERENCES = 32
_TYPES = {"string": "text", "boolean": "boolean", "integer": "integer", "number": "decimal"}
_FORMATS = {"date": "date", "time": "time"}


class Field(NamedTuple):
    """A slot as a schema declares it."""

    domain: str
    name: str
    type: str
    """``text``, ``enum``, ``list``, ``boolean``, ``integer``, ``decimal``, ``time``, ``date``, or ``result`` for one
    that only the system fills."""
    description: str = ""
    values: tuple[str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    required: bool = False


class _Untrackable(Exception):
    pass


def read_object(domain: str, schema: Any) -> list[Field]:
    if not isinstance(schema, Mapping) or not isinstance(schema.get("properties"), Mapping):
        raise TrackerError(f"the schema of {domain!r} has no 'properties'")
    required = schema["required"] if isinstance(schema.get("required"), list) else []
    fields = []
    for name, entry in schema["properties"].items():
        try:
            fields.append(_field(Field(domain, name, "", required=name in required), _resolved(entry, schema), schema))
        except _Untrackable as cause:
            raise TrackerError(f"cannot track the property {name!r} of {domain!r}: {cause}") from None
    return fields


def _field(field: Field, entry: dict[str, Any], root: Mapping[str, Any]) -> Field:
    field = field._replace(description=str(entry.get("description") or entry.get("title") or ""))
    kind, values = entry.get("type"), _listed(entry)
    if kind == "boolean":
        return field._replace(type="boolean")
    if values:
        return field._replace(type="enum", values=values)
    if kind == "array":
        items = _listed(_resolved(entry.get("items", {}), root))
        if not items:
            raise _Untrackable("an array must have an 'enum' in its 'items'")
        return field._replace(type="list", values=items)
    if kind == "object" or "properties" in entry:
        raise _Untrackable("it is an object. Move its properties up, or give it as a schema of its own in a list")
    if not isinstance(kind, str) or kind not in _TYPES:
        raise _Untrackable(f"its type is {kind!r}, not one of {', '.join(_TYPES)} or array")
    if kind == "string" and entry.get("format") == "date-time":
        raise _Untrackable("its format is date-time. Give it as two properties, with the formats date and time")
    if kind == "string":
        return field._replace(type=_FORMATS.get(str(entry.get("format")), "text"))
    return field._replace(type=_TYPES[kind], minimum=_bound(entry, "minimum", 1), maximum=_bound(entry, "maximum", -1))


def _resolved(entry: Any, root: Mapping[str, Any], depth: int = 0) -> dict[str, Any]:
    """With references followed, and without the null of an optional field."""
    if not isinstance(entry, Mapping):
        raise _Untrackable(f"its schema is {entry!r}, not an object")
    if depth > _MOST_REFERENCES:
        raise _Untrackable("its references run in a circle")
    plain = {key: value for key, value in entry.items() if key not in ("$ref", "allOf", "anyOf", "oneOf")}
    if isinstance(plain.get("type"), list):
        types = [name for name in plain["type"] if name != "null"]
        plain["type"] = types[0] if len(types) == 1 else types
    if "$ref" in entry:
        return {**_resolved(_target(entry["$ref"], root), root, depth + 1), **plain}
    choices = entry.get("allOf") or entry.get("anyOf") or entry.get("oneOf") or []
    options = [_resolved(choice, root, depth + 1) for choice in choices]
    options = [option for option in options if option.get("type") != "null"]
    if len(options) > 1 and all(map(_listed, options)):
        return {"enum": [value for option in options for value in _listed(option)], **plain}
    if len(options) > 1:
        raise _Untrackable("it may have several types")
    return {**options[0], **plain} if options else plain


def _target(reference: Any, root: Mapping[str, Any]) -> Any:
    """Only within the schema itself: nothing is fetched."""
    start, *steps = str(reference).split("/")
    target: Any = root if start == "#" else None
    for step in steps:
        target = target.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(target, Mapping) else None
    if target is None:
        raise _Untrackable(f"its $ref {reference!r} names nothing in the schema")
    return target


def _listed(entry: Mapping[str, Any]) -> tuple[str, ...]:
    values = [entry["const"]] if "const" in entry else entry.get("enum", [])
    if not isinstance(values, (list, tuple)) or any(isinstance(value, (list, dict)) for value in values):
        raise _Untrackable("its 'enum' must be a list of texts or numbers")
    return tuple(value if isinstance(value, str) else json.dumps(value) for value in values if value not in (None, ""))


def _bound(entry: Mapping[str, Any], name: str, inwards: int) -> float | None:
    """An exclusive bound moves inwards by a hair."""
    inclusive, exclusive = entry.get(name), entry.get(f"exclusive{name.title()}")
    if isinstance(exclusive, bool):  # Draft 4 has a flag beside the bound.
        exclusive = inclusive if exclusive else None
    bound = inclusive if exclusive is None else exclusive
    if bound is None:
        return None
    if not isinstance(bound, (int, float)) or not math.isfinite(bound):
        raise _Untrackable(f"its {name} is {bound!r}, not a number")
    return bound if exclusive is None else bound + inwards * 1e-9 * max(abs(bound), 1)
