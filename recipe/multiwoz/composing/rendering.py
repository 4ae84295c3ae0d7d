"""Filling a script's holes with values."""

from __future__ import annotations

import re
from typing import Collection

from . import clock
from .grammar import JOINT, WISHES, Grammar, Phrase
from .scripts import Script
from .slots import COUNTS, HOTEL_TYPE, PLACES, SLOTS, Key, Labels, Misfit, family, is_definite
from .syntax import OLD, SAID, SET, Call, Effect, Hole
from .things import THINGS
from .values import SlotValue, Values

_TRIES = 40
_PARTNERS = {"from": "to", "to": "from", "leave": "arrive", "arrive": "leave"}
_DETERMINER = re.compile(rf"\b(?:the|an?|my|our|your|that|this)[ {JOINT}]+$", re.I)
_HOTEL = re.compile(r"\bhotels?\b", re.I)


class Take:
    """One playing of a script: the values that it has drawn, and what the present line does."""

    def __init__(self, grammar: Grammar, values: Values, script: Script, before: Labels) -> None:
        self.grammar, self.values, self.rng = grammar, values, grammar.rng
        self.script, self.setting, self.before = script, script.setting, before
        self.state = before
        self.numbered: dict[tuple[str, str], SlotValue] = {}
        self.forced: list[Key] = []
        """The slots that ``<wishes>`` must give."""
        self.spared = script.touched | script.needs | script.empty
        """The slots that it must leave alone."""
        self.sets: dict[Key, SlotValue] = {}
        self.effects: list[Effect] = []
        self.said_hotel = False
        self._used: set[tuple[str, str]] = set()
        self._styles: dict[str, set[str]] = {}
        for phrase in (phrase for step in script.steps for phrase in step):
            self._used.update((self.setting.key(e.target)[1], e.value) for e in phrase.effects if e.is_literal)
            for part in phrase.parts:
                if isinstance(part, Hole) and part.number:
                    self._styles.setdefault(part.number, set()).add(part.style)

    def say(self, phrase: Phrase) -> str:
        """A phrase's text. What it does is left in ``sets``, ``effects`` and ``said_hotel``."""
        self.sets, self.effects, self.said_hotel = {}, list(phrase.effects), False
        return self._fill(phrase)

    def _fill(self, phrase: Phrase, text: str = "") -> str:
        for position, part in enumerate(phrase.parts):
            if isinstance(part, str):
                self.said_hotel = self.said_hotel or ("otel" in part and bool(_HOTEL.search(part)))
                text += part
            elif isinstance(part, Call):
                text = self._wishes(part, text) if part.name == WISHES else self._call(part, text)
            else:
                following = "".join(p for p in phrase.parts[position + 1 : position + 3] if isinstance(p, str))
                said = self._hole(part, several=following.startswith(" of "))
                text += JOINT + (said[4:] if said[:4].lower() == "the " and _DETERMINER.search(text) else said)
        return text

    def _hole(self, hole: Hole, several: bool) -> str:
        if hole.name in THINGS:
            thing = SlotValue(THINGS[hole.name](self.rng))
            return (self.numbered.setdefault((hole.name, hole.number), thing) if hole.number else thing).text
        key = self.setting.key(hole.name)
        number = (family(key[1]), hole.number)
        if hole.mode == OLD:
            value = self.values.recall(key, self.before.get(key))
        else:
            value = self.numbered.get(number) or self._draw(key, self._styles.get(hole.number, [hole.style]), several)
        if hole.number:
            self.numbered[number] = value
        if hole.mode == SET:
            self.sets[key] = value
        self.said_hotel = self.said_hotel or (key == HOTEL_TYPE and value.text == "hotel")
        return self.values.say(key, value, hole.style, hole.mode == OLD)

    def _draw(self, key: Key, styles: Collection[str], several: bool) -> SlotValue:
        for attempt in range(_TRIES):
            value = self.values.draw(key, styles)
            plausible = not (several and value.text == "1") and self._in_order(key, value)
            if (plausible or attempt > _TRIES // 2) and self._claim(key, value.text):
                return value
        raise Misfit(f"{'.'.join(key)} has too few values for this scene")

    def _claim(self, key: Key, text: str) -> bool:
        """Take a value, unless the scene or the state already has it."""
        name = key[1]
        mark = (name if name in COUNTS else family(name), text)
        keys = (key, (key[0], _PARTNERS.get(name, name)))
        held = [labels[k] for labels in (self.before, self.state) for k in keys if k in labels]
        spelt = self.values.spell(key, text) if name in (*PLACES, "food") else text
        if mark in self._used or (name, text) in self._used:
            return False
        if any(spelt in label.split("|") for label in held if not label.endswith("|")):
            return False
        self._used.add(mark)
        return True

    def _in_order(self, key: Key, value: SlotValue) -> bool:
        """Whether the journey would still leave before it arrives."""
        if key[1] not in ("leave", "arrive"):
            return True
        partner = (key[0], _PARTNERS[key[1]])
        other = clock.read_time(self.sets[partner].text if partner in self.sets else self.state.get(partner, ""))
        mine = clock.read_time(value.text) or 0
        return other is None or (mine < other if key[1] == "leave" else mine > other)

    def _call(self, call: Call, text: str) -> str:
        for _ in range(_TRIES):
            phrase = self.grammar.expand(call, self.setting)
            if all(self._agrees(effect, call) for effect in phrase.effects if effect.verb == "set"):
                for effect in phrase.effects if call.mode == SET else ():
                    if effect.verb == "set":
                        self.sets[self.setting.key(effect.target)] = SlotValue(effect.value)
                    else:
                        self.effects.append(effect)
                return self._fill(phrase, text)
        raise Misfit(f"no line of <{call.name}> has the value that is needed")

    def _agrees(self, effect: Effect, call: Call) -> bool:
        """Whether a macro's line that stands for a fixed value can stand for the call's."""
        key = self.setting.key(effect.target)
        number = (family(key[1]), call.number)
        if not effect.is_literal or ((call.number or call.mode == OLD) and not is_definite(effect.value)):
            return call.mode == SAID and not call.number
        text = self.values.spell(key, effect.value)
        if call.mode == OLD:
            agrees = self.before.get(key) == text
        elif number in self.numbered:
            return self.numbered[number].label == text
        else:
            agrees = self._claim(key, text) and self._in_order(key, SlotValue(text))
        if agrees and call.number:
            self.numbered[number] = self.values.recall(key, text)
        return agrees

    def _wishes(self, call: Call, text: str) -> str:
        rng, domain = self.rng, self.setting.domain
        keys = [key for key in self.forced if key not in self.script.touched]
        self.forced = []
        taken = self.spared.union(keys)
        free = [(domain, name) for name in SLOTS[domain] if name != "name" and (domain, name) not in taken]
        free = [key for key in free if not is_definite(self.state.get(key))]
        if (domain, "name") in taken and (domain, "name") not in self.script.empty and rng.random() < 0.7:
            free = [key for key in free if key[1] in ("people", "day", "time", "stay")]
        count = rng.choices((0, 1, 2), (45, 45, 10) if keys else (20, 45, 35))[0]
        for key in rng.sample(free, min(count, len(free))):
            if key[1] not in ("leave", "arrive") or (domain, _PARTNERS[key[1]]) not in taken.union(keys):
                keys.append(key)
        self.spared.update(keys)
        keys.sort(key=lambda key: SLOTS[domain].index(key[1]))
        if rng.random() < 0.25:
            keys.sort(key=lambda key: (key[1] != "name", key[1] == "type", rng.random()))
        for position, key in enumerate(keys):
            joint = rng.choices((" ", ", "), (3, 1))[0] if position else ""
            text = self._call(call._replace(name=key[1]), text + joint)
        return text
