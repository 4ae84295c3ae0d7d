"""Drawing a scene's lines, and working out what they need of the state."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from .grammar import Grammar, Phrase, Setting, effect_slots
from .parsing import Scene
from .slots import Key
from .syntax import OLD, SAID, Effect, SceneLine


@dataclass
class Script:
    """A scene whose lines are drawn."""

    scene: Scene
    setting: Setting
    steps: list[tuple[Phrase, Phrase]] = field(default_factory=list)
    needs: set[Key] = field(default_factory=set)
    empty: set[Key] = field(default_factory=set)
    touched: set[Key] = field(default_factory=set)
    """The slots that it speaks of."""
    restored: set[Key] = field(default_factory=set)
    """Those that go back to the value from before it."""


def draw_script(grammar: Grammar, scene: Scene, setting: Setting, line: SceneLine | None = None) -> Script:
    """Draw a line for each side of each exchange. ``line`` is one of them."""
    script = Script(scene, setting, needs={setting.key(name) for name in scene.needs})
    script.empty = {setting.key(name) for name in scene.empty}
    filled: set[Key] = set()
    for step in scene.steps:
        system, user = grammar.draw_step(step, setting, line)
        script.steps.append((system, user))
        now = _note_parts(grammar, script, user)
        _note_parts(grammar, script, system)
        for effect in user.effects:
            _note_effect(script, effect, filled, now)
        filled |= now | {setting.key(effect.target) for effect in user.effects if effect.verb == "set"}
    return script


def _note_parts(grammar: Grammar, script: Script, phrase: Phrase) -> set[Key]:
    """Note what a phrase's holes need and touch, and give the slots that they set."""
    sets: set[Key] = set()
    for part in phrase.parts:
        if not isinstance(part, str):
            keys = grammar.scan([part], script.setting)
            script.touched |= keys
            if part.mode != SAID:
                (script.needs if part.mode == OLD else sets).update(keys)
    return sets


def _note_effect(script: Script, effect: Effect, filled: set[Key], now: set[Key]) -> None:
    """``filled`` was set by the scene's earlier exchanges, and ``now`` is by this one's holes."""
    setting = script.setting
    script.touched |= effect_slots(effect, setting)
    if effect.verb == "request":
        script.touched.add(setting.key(effect.target))
    needs = {key for key in map(setting.key, effect.sources) if key not in now or key[0] == setting.domain}
    if effect.verb == "clear":
        needs = effect_slots(effect, setting)
    script.needs |= needs - filled - script.empty
    if effect.verb == "set" and not effect.is_literal and re.search(r"\bold\b", effect.value):
        script.needs |= {setting.key(effect.target)} - script.empty
        if setting.key(effect.target) in filled:
            script.restored.add(setting.key(effect.target))
