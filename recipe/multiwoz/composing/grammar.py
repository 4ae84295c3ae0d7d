"""Which lines suit which domain, and the drawing of their choices and macros. No value is drawn here."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple, Sequence

from .parsing import Language, Scene, SceneStep
from .slots import DOMAINS, NAMES, REQUESTS, Key, Misfit, exists, resolve
from .syntax import SET, Call, Choice, Effect, Hole, SceneLine
from .things import THINGS

WISHES = "wishes"
JOINT = "\0"
"""Stands before the text of a hole or a macro, where the article may have to change."""


class Setting(NamedTuple):
    domain: str
    x: str = ""
    """The slot that ``X`` stands for."""

    def key(self, name: str) -> Key:
        return resolve(name, self.domain, self.x)


@dataclass
class Phrase:
    """A line whose choices are made. The macros that depend on a value are still to be drawn."""

    parts: list[str | Hole | Call] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)


class Grammar:
    def __init__(self, language: Language, rng: Random) -> None:
        self.macros, self.rng = language.macros, rng
        self._mentions: dict[tuple[SceneLine, Setting], frozenset[Key] | str] = {}
        self._slots: dict[tuple[str, Setting], frozenset[Key]] = {}
        self._lines: dict[tuple[object, Setting], list[SceneLine]] = {}

    def mentions(self, line: SceneLine, setting: Setting) -> frozenset[Key] | str:
        """The slots that a line may speak of, or the reason why it does not suit the setting."""
        if (line, setting) not in self._mentions:
            self._mentions[line, setting] = "a macro uses itself"
            try:
                if setting.domain not in line.domains:
                    raise Misfit(f"the line is not for {setting.domain}")
                keys = self.scan(line.nodes, setting).union(*(effect_slots(e, setting) for e in line.effects))
                self._mentions[line, setting] = frozenset(keys)
            except Misfit as misfit:
                self._mentions[line, setting] = str(misfit)
        return self._mentions[line, setting]

    def suiting(self, name: object, lines: Sequence[SceneLine], setting: Setting) -> list[SceneLine]:
        """Those of the lines that suit the setting, remembered under a name."""
        if (name, setting) not in self._lines:
            self._lines[name, setting] = [line for line in lines if not isinstance(self.mentions(line, setting), str)]
        return self._lines[name, setting]

    def macro(self, name: str, setting: Setting) -> tuple[list[SceneLine], Setting]:
        """A macro's lines and their setting, which is another domain's for ``<hotel.area>``."""
        if "X" in name:
            name = re.sub(r"\bX\b", setting.x, name)
        domain, _, rest = name.partition(".")
        if name not in self.macros and domain in DOMAINS:
            name, setting = rest, Setting(domain, setting.x)
        return self.suiting(name, self.macros.get(name, ()), setting), setting

    def _macro_slots(self, name: str, setting: Setting) -> frozenset[Key]:
        if (name, setting) not in self._slots:
            lines, inner = self.macro(name, setting)
            if not lines and name != WISHES:
                raise Misfit(f"the macro <{name}> has no line for {' '.join(inner).strip()}")
            mentions = [self.mentions(line, inner) for line in lines]
            self._slots[name, setting] = frozenset().union(*(keys for keys in mentions if not isinstance(keys, str)))
        return self._slots[name, setting]

    def obstacle(self, scene: Scene, setting: Setting) -> str:
        """Why a scene cannot be played in a setting, if it cannot."""
        for name in scene.needs:
            if not exists(setting.key(name)):
                return f"{setting.domain} has no slot {name}"
        for step in scene.steps:
            shared = [[line] for line in step.shared if setting.domain in line.domains]
            for lines in filter(None, (step.system, step.user, *shared)):
                reasons = [self.mentions(line, setting) for line in lines]
                if all(isinstance(reason, str) for reason in reasons):
                    return f"{reasons[0]} ({lines[0].where})"
        return "" if all(step.user for step in scene.steps) else "an exchange has no U: line"

    def settings(self, scene: Scene) -> list[Setting]:
        """Every setting that the scene's heading names."""
        return [Setting(d, x) for d in scene.domains for x in scene.slots or [""] if not x or exists(resolve(x, d, ""))]

    def expand(self, call: Call, setting: Setting) -> Phrase:
        """A line of a macro, with its holes changed as the call says."""
        phrase = Phrase()
        self._expand_call(call, setting, phrase, defer=False)
        return phrase

    def draw_step(self, step: SceneStep, setting: Setting, line: SceneLine | None) -> tuple[Phrase, Phrase]:
        """The system's and the user's phrase. ``line`` is taken if it is one of the step's."""
        system, user = Phrase(), Phrase()
        user.effects = [e for shared in step.shared if setting.domain in shared.domains for e in shared.effects]
        for side, lines, phrase in (("S", step.system, system), ("U", step.user, user)):
            if lines:
                drawn = line if line and line in lines else self.rng.choice(self.suiting((step, side), lines, setting))
                self._expand(drawn.nodes, setting, phrase, Call(""), defer=True)
                user.effects += drawn.effects
        return system, user

    def _expand(self, nodes: Sequence[Any], setting: Setting, phrase: Phrase, outer: Call, defer: bool) -> None:
        for node in nodes:
            if isinstance(node, str):
                phrase.parts.append(node)
            elif isinstance(node, Choice):
                self._expand(self.rng.choice(node.options), setting, phrase, outer, defer)
            else:
                if node.mode == SET and (outer.mode or outer.number):
                    node = node._replace(mode=outer.mode, number=node.number or outer.number)
                if isinstance(node, Hole):
                    plain = node.name in THINGS or node.name == "n" or not outer.name
                    phrase.parts.append(node if plain else node._replace(name=".".join(setting.key(node.name))))
                elif node.name == WISHES or (defer and _waits(node)) or (node.mode, node.number) != outer[1:]:
                    phrase.parts.append(node)
                else:
                    self._expand_call(node, setting, phrase, defer)

    def _expand_call(self, call: Call, setting: Setting, phrase: Phrase, defer: bool) -> None:
        lines, inner = self.macro(call.name, setting)
        if not lines:
            raise Misfit(f"the macro <{call.name}> has no line for {setting.domain}")
        line = self.rng.choice(lines)
        phrase.parts.append(JOINT)
        self._expand(line.nodes, inner, phrase, call, defer)
        for effect in line.effects:
            moved = inner != setting and effect.verb in ("set", "request")
            phrase.effects.append(effect._replace(target=".".join(inner.key(effect.target))) if moved else effect)

    def scan(self, nodes: Sequence[Any], setting: Setting) -> set[Key]:
        """The slots that these parts of a line may speak of."""
        keys: set[Key] = set()
        for node in nodes:
            if isinstance(node, Choice):
                keys.update(*(self.scan(option, setting) for option in node.options))
            elif isinstance(node, Call):
                keys |= self._macro_slots(node.name, setting)
            elif isinstance(node, Hole) and node.name not in THINGS and node.name != "n":
                key = _slot(node.name, setting)
                if key[1] in ("parking", "internet"):
                    raise Misfit(f"{key[1]} is set by effects alone")
                keys.add(key)
        return keys


def _waits(call: Call) -> bool:
    """Whether a macro's line can only be drawn once the values are known."""
    name = call.name[: -len(".bare")] if call.name.endswith(".bare") else call.name
    return bool(call.mode or call.number) or name.rpartition(".")[2] == "X" or name in NAMES


def _slot(name: str, setting: Setting) -> Key:
    key = setting.key(name)
    if not exists(key):
        raise Misfit(f"{key[0]} has no slot {key[1]}" if key[1] else "X needs a `slots:` line")
    return key


def effect_slots(effect: Effect, setting: Setting) -> set[Key]:
    if effect.verb == "request":
        domain, name = setting.key(effect.target)
        if name not in REQUESTS[domain]:
            raise Misfit(f"the user cannot ask for {domain}.{name}")
    if effect.verb == "set" or (effect.verb == "clear" and effect.target not in ("domain", "all", *DOMAINS)):
        return {_slot(name, setting) for name in (effect.target, *effect.sources)}
    return set()
