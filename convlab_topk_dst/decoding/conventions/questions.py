"""What a head is asked about an exchange, and the features that it answers from. Fitting and tracking share them."""

from __future__ import annotations

import re
from typing import Dict, Iterator, Mapping, NamedTuple

from ...data.dialogues import Exchange
from ...ontology.slots import DONTCARE, EMPTY, Ontology
from ..belief import log_odds
from ..decoder import Prediction
from ..venues import Venues
from .head import Features

_WORD = re.compile(r"[^\W\d_]+|\?")
_MOST_WORDS = 80
_FEW_VALUES = 12
"""The values of a slot that has no more are features. So no name ever is."""
_OLD = 4
_RIVALS = 2


class Arrival(NamedTuple):
    """How the tracker came by a slot's value."""

    age: int = _OLD
    """In exchanges."""
    source: str = "unsaid"
    """``user`` once the user has said it; else ``system`` if the exchange that brought it mentions it."""


Arrivals = Dict[int, Arrival]


class Question(NamedTuple):
    """What becomes of a slot that holds some value."""

    context: Features
    options: dict[str, Features]
    """By key."""


class TrackedExchange:
    """One exchange, with the tracker's own predictions on either side of it."""

    def __init__(
        self,
        ontology: Ontology,
        venues: Venues,
        exchange: Exchange,
        before: Prediction,
        after: Prediction,
        arrivals: Mapping[int, Arrival],
    ) -> None:
        self._ontology, self._venues, self._exchange = ontology, venues, exchange
        self.before, self.after = before, after
        self._changed = [at for at, (old, new) in enumerate(zip(before.keys, after.keys)) if old != new]
        self._acts = [(act, chance) for act, chance in zip(ontology.acts, after.reading.acts) if chance > 0.1]
        self.arrivals = {at: self._arrival(at, arrivals) for at, key in enumerate(after.keys) if key != EMPTY}

    def words(self) -> Features:
        """The features that all of the exchange's questions share."""
        features: Features = {}
        for speaker, text in zip("su", self._exchange):
            words = _WORD.findall(text.lower())[-_MOST_WORDS:]
            names = dict.fromkeys([*words, *map(" ".join, zip(words, words[1:]))] or [""])
            features.update({f"{speaker}:{name}": len(names) ** -0.5 for name in names})
        return features

    def ask(self, at: int, held: str) -> Question | None:
        """Nothing is asked where the tracker agrees with ``held`` and the exchange suggests no other value."""
        odds, tracked = self.after.reading.events.get(at, {}), self.after.keys[at]
        whole = sum(odds.values())
        events = {event: share / whole for event, share in odds.items() if isinstance(event, str) and share}
        if self.after.reading.silent or (held == tracked and events.keys() <= {held}):
            return None
        rivals = {**events, **{key: share for key, share in self.after.belief[at].items() if share}}
        ranked = sorted(rivals.keys() - {held, tracked, EMPTY}, key=lambda key: (-rivals[key], key))
        keys = dict.fromkeys([held, tracked, EMPTY, *ranked[:_RIVALS]])
        context = dict.fromkeys(self._context(at, held), 1.0)
        return Question(context, {key: self._option(at, held, key, events.get(key, 0.0)) for key in keys})

    def _arrival(self, at: int, earlier: Mapping[int, Arrival]) -> Arrival:
        key, reading = self.after.keys[at], self.after.reading
        if at in self._changed:
            return Arrival(0, self._speaker(key))
        age, source = earlier.get(at, Arrival())
        return Arrival(min(age + 1, _OLD), "user" if key in reading.said else source)

    def _speaker(self, key: str) -> str:
        return "user" if key in self.after.reading.said else "system" if key in self.after.reading.heard else "unsaid"

    def _context(self, at: int, held: str) -> Iterator[str]:
        slots, keys = self._ontology.slots, self.after.keys
        slot = slots[at]
        yield from (f"slot {slot.label}", f"name {slot.name}", f"domain {slot.domain}")
        yield f"held {_kind(held)}, tracker {_kind(keys[at])}, was held {held == self.before.keys[at]}"
        yield f"venues {min(self._venues.count(slot.domain, keys), 5)}"
        for other, key in enumerate(keys):
            if key != EMPTY and other != at and slots[other].domain == slot.domain:
                yield f"filled {slots[other].name}"
                if slots[other].name == "name":
                    yield f"named by {self.arrivals[other].source}"
        for other in self._changed:
            if other != at:
                yield f"changed {slots[other].name}" if slots[other].domain == slot.domain else "changed elsewhere"
        for (intent, domain, name), _ in self._acts:
            yield f"act {intent} {name}" if domain == slot.domain else f"act {intent} elsewhere"

    def _option(self, at: int, held: str, key: str, event: float) -> Features:
        slot, is_tracked = self._ontology.slots[at], key == self.after.keys[at]
        role = f"{'keep' if key == held else 'take'} {_kind(key)}"
        speaker = self._speaker(key)
        side = "own" if is_tracked else "rival"
        names = [role, f"{role} {side}", f"{role} {side} {speaker}", f"{role} for {_kind(held)}"]
        names += [f"{slot.label} {_kind(key)}", f"{slot.name} {role} {side}"]
        if is_tracked and key != EMPTY:
            age, source = self.arrivals[at]
            names += [f"age {age}", f"{slot.name} from {source}", f"age {min(age, 2)} from {source}"]
        if len(slot.values) <= _FEW_VALUES:
            names.append(f"{slot.name} is {key}")
        belief, before = self.after.belief[at].get(key, 0.0), self.before.belief[at].get(key, 0.0)
        strengths = {"belief": belief, "belief before": before, "event": event}
        odds = {f"{name} odds": log_odds(chance) / 4 for name, chance in strengths.items()}
        return {**dict.fromkeys(names, 1.0), **strengths, **odds}


def _kind(key: str) -> str:
    return {EMPTY: "none", DONTCARE: DONTCARE}.get(key, "value")
