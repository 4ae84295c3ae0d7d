"""The schema at the head of a file of written dialogues."""

from __future__ import annotations

import re
from datetime import date
from typing import NamedTuple, Sequence

TEXT_KINDS = (
    *("person", "first name", "surname", "company", "city", "country"),
    *("address", "postcode", "phone", "email", "code"),
)
_DOMAIN = re.compile(r"# ([\w -]+): (.+)")
_SLOT = re.compile(r"([\w -]+?) \((enum|list|text|boolean|integer|number|time|date)(?:: ([^()]+))?\) (.+)")
_FORMATS = {
    "boolean": "yes|no",
    "integer": r"0|-?[1-9]\d*",
    "number": r"-?(0|[1-9]\d*)(\.\d*[1-9])?",
    "time": r"([01]\d|2[0-3]):[0-5]\d",
    "date": r"\d{4}-\d\d-\d\d",
}


class FormatError(ValueError):
    """A written file breaks its format, or has a label that cannot be right."""


class WrittenSlot(NamedTuple):
    domain: str
    name: str
    type: str
    options: tuple[str, ...]
    """The values of an enum or a list. For text, its kind or its examples."""
    description: str
    domain_description: str

    @property
    def label(self) -> str:
        return f"{self.domain}/{self.name}"

    def check(self, value: str) -> None:
        if self.type in ("enum", "list") and value not in self.options:
            raise FormatError(f"{value!r} is not one of the values of {self.name}")
        if self.type in _FORMATS and not re.fullmatch(_FORMATS[self.type], value):
            raise FormatError(f"{value!r} is no {self.type} as the format spells it, which {self.name} needs")
        if self.type == "date":
            date.fromisoformat(value)


def parse_domain(lines: Sequence[str]) -> list[WrittenSlot]:
    heading = _DOMAIN.fullmatch(lines[0])
    if not heading:
        raise FormatError(f"{lines[0]!r} is not '# domain: description'")
    return [_parse_slot(line, heading[1], heading[2]) for line in lines[1:]]


def _parse_slot(line: str, domain: str, domain_description: str) -> WrittenSlot:
    found = _SLOT.fullmatch(line)
    if not found:
        raise FormatError(f"{line!r} is not 'slot (type) description'")
    name, type_name, listed, description = found.groups()
    options = tuple(option.strip() for option in listed.split("|")) if listed else ()
    has_kind = type_name == "text" and len(options) == 1 and options[0] in TEXT_KINDS
    if type_name in ("enum", "list", "text") and len(options) < 2 and not has_kind:
        raise FormatError(f"{name} needs two values or more, or a kind of text")
    return WrittenSlot(domain, name, type_name, options, description, domain_description)
