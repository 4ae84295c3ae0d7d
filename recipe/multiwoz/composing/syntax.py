"""One line of a phrasing: its choices, holes, macros and effects."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Iterator, NamedTuple, Sequence, Union

from convlab_topk_dst.errors import TrackerError

from .slots import DOMAINS, NAMES, PLACES, REQUESTS, SLOTS, TIMES
from .things import THINGS

SET, SAID, OLD = "", "~", "old."
"""A hole's modes, as they are written."""

TIME_STYLES = ("morning", "afternoon", "evening", "spoken", "hour")
TERM = r"#\d+|\d+|old|@[\w.]+"
_STYLES = {"day": ("short",), **dict.fromkeys((*PLACES, "food"), ("new",)), **dict.fromkeys(TIMES, TIME_STYLES)}
_COMPUTED = re.compile(r"[#@]|(?:^|\|)old(?:$|[|+-])|\d[+-]\d")
_TOKEN = re.compile(r"\{[^{}]*\}|<[^<>]*>|[(|)]|[^{}<>(|)]+|.")
_INSIDE = re.compile(r"(~?old\.|~|)([\w.-]+)(?::(\w+))?(?:#(\d+))?")


class Hole(NamedTuple):
    name: str
    mode: str = SET
    number: str = ""
    style: str = ""


class Call(NamedTuple):
    """The use of a macro."""

    name: str
    mode: str = SET
    number: str = ""


class Choice(NamedTuple):
    options: Sequence[Sequence[object]]


Node = Union[str, Hole, Call, Choice]


class Effect(NamedTuple):
    verb: str
    """``set``, ``clear``, ``request``, ``inform``, or a general act."""
    target: str = ""
    value: str = ""

    @property
    def is_literal(self) -> bool:
        return self.verb == "set" and not _COMPUTED.search(self.value)

    @property
    def sources(self) -> list[str]:
        """The slots that it copies."""
        return re.findall(r"@([\w.]+)", self.value) if "@" in self.value else []


@dataclass(eq=False)
class SceneLine:
    where: str
    domains: tuple[str, ...]
    nodes: list[Node]
    effects: list[Effect]


def parse_line(text: str, where: str) -> SceneLine:
    domains: tuple[str, ...] = DOMAINS
    only = re.match(r"(?:=> *)?(\[([^]]*)\])", text)
    if only:
        domains, text = parse_domains(only[2].split()), text.replace(only[1], "", 1)
    text, _, effects = text.partition("=>")
    nodes = _parse_options(iter(_TOKEN.findall(text.strip())), nested=False)[0]
    return SceneLine(
        where, domains, nodes, [_parse_effect(part.strip()) for part in effects.split(";") if part.strip()]
    )


def parse_domains(words: Sequence[str]) -> tuple[str, ...]:
    for word in words:
        if word not in (*DOMAINS, "any"):
            raise TrackerError(f"there is no domain {word!r}")
    return DOMAINS if "any" in words else tuple(words)


def check_slot(name: str) -> str:
    domain, _, slot = name.rpartition(".")
    if (domain and domain not in SLOTS) or (slot != "X" and slot not in SLOTS.get(domain, NAMES)):
        raise TrackerError(f"there is no slot {name!r}")
    return name


def _parse_options(tokens: Iterator[str], nested: bool) -> list[list[Node]]:
    options: list[list[Node]] = [[]]
    for token in tokens:
        if nested and token == ")":
            return options
        if nested and token == "|":
            options.append([])
        elif token == "(":
            options[-1].append(Choice(_parse_options(tokens, nested=True)))
        elif token in ("{", "}", "<", ">", "|", ")"):
            raise TrackerError(f"there is a stray {token!r}")
        else:
            options[-1].append(_parse_hole(token) if token[0] in "{<" else token)
    if nested:
        raise TrackerError("a '(' is not closed")
    return options


def _parse_hole(token: str) -> Hole | Call:
    match = _INSIDE.fullmatch(token[1:-1])
    if not match or (token[0] == "<" and match[3]):
        raise TrackerError(f"cannot read {token}")
    mode, name, style, number = match.groups("")
    mode = OLD if OLD in mode else mode
    if token[0] == "<":
        return Call(name, mode, number)
    if name in THINGS or name == "n":
        return Hole(name, SAID, number)
    slot = check_slot(name).rpartition(".")[2]
    if slot in ("parking", "internet"):
        raise TrackerError(f"{slot} is set by effects alone")
    if style and style not in (_STYLES.get(slot, ()) if slot != "X" else (*TIME_STYLES, "new", "short")):
        raise TrackerError(f"{slot} has no style {style!r}")
    return Hole(name, mode, number, style)


def _parse_effect(text: str) -> Effect:
    verb, _, target = text.partition(" ")
    if text in ("thank", "bye", "greet"):
        return Effect(text)
    if verb == "inform" and target in ("", "hospital", "police", *DOMAINS):
        return Effect(verb, target)
    if verb == "clear":
        return Effect(verb, target if target in ("domain", "all", *DOMAINS) else check_slot(target))
    if text.startswith("?"):
        domain, _, name = text[1:].rpartition(".")
        if not any(name in (*names, "X") for other, names in REQUESTS.items() if domain in ("", other)):
            raise TrackerError(f"the user cannot ask for {text[1:]!r}")
        return Effect("request", text[1:])
    target, _, value = (part.strip() for part in text.partition("="))
    if not value or re.search(r"[=?{}<>,]", value):
        raise TrackerError(f"cannot read the effect {text!r}; effects are parted by ';'")
    effect = Effect("set", check_slot(target), re.sub(r" *([|+-]) *", r"\1", value))
    for source in effect.sources:
        check_slot(source)
    for option in effect.value.split("|"):
        if not Effect("set", target, option).is_literal and not re.fullmatch(rf"({TERM})([+-]({TERM}))*", option):
            raise TrackerError(f"cannot read the value {option!r}")
    return effect
