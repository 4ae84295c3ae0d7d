"""What a checkpoint knows of its task: slots, their values and spellings, and the user's acts."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Dict, Iterable, Sequence, Tuple

from ..errors import TrackerError
from ..text import Normaliser, normaliser
from ..text.types import TIME
from .look_alikes import meant_key

State = Dict[str, Dict[str, str]]
"""``state[domain][slot]`` is a value, or ``""``."""

Act = Tuple[str, str, str]
"""A user's act that carries no value: intent, domain, slot."""

EMPTY, DONTCARE = "", "dontcare"
_DONTCARE_KEYS = (DONTCARE, "donotcare")
_normaliser = lru_cache(maxsize=None)(normaliser)


@dataclass
class Slot:
    """A slot and its values. Values are named by their keys (see ``value_key``)."""

    domain: str
    name: str
    kind: str = "text"
    """``time`` and ``number`` slots take any time or number beside their listed values."""
    values: dict[str, str] = field(default_factory=dict)
    """Each value as the training data spells it. A slot without values is never filled."""
    database: dict[str, str] = field(default_factory=dict)
    """The database's spelling of the values that it has."""
    unspoken: list[str] = field(default_factory=list)
    """Values that are not looked for in text, because the words hardly ever mean them."""
    sources: list[str] = field(default_factory=list)
    """The slots whose value this one can take over, as in "the same day"."""
    open: bool = False
    """It also takes any span of the dialogue. The key of such a value is its text in lower case."""
    description: str = ""
    like: dict[str, float] = field(default_factory=dict)
    """For a slot that was not trained: the trained ones that stand in for it, by label, and the share of each."""

    @property
    def label(self) -> str:
        return f"{self.domain}/{self.name}"

    def knows(self, key: str) -> bool:
        return key in self.values

    def takes(self, key: str) -> bool:
        """Whether it can hold the value, listed or not."""
        return self.accepts(key) or (self.open and key != EMPTY)

    def accepts(self, key: str) -> bool:
        """Whether the key is that of a listed value, or of a time or number in a slot for those."""
        if key in self.values:
            return True
        return bool(TIME.fullmatch(key)) if self.kind == "time" else self.kind == "number" and key.isdecimal()

    def spell(self, key: str, database: bool = False) -> str:
        if database and self.kind == "time" and TIME.fullmatch(key):
            return key
        return (database and self.database.get(key)) or self.values.get(key, key)


@dataclass
class Ontology:
    slots: list[Slot]
    acts: list[Act] = field(default_factory=list)
    synonyms: dict[str, str] = field(default_factory=dict)
    """Keys that stand for another value: a name that the training labels misspell, or an alias that a user gave."""
    aliases: dict[str, list[str]] = field(default_factory=dict)
    """Parts of names, and the values that they may stand for in text."""
    vocabulary: list[str] = field(default_factory=list)
    """The words of the values, towards which typing mistakes are corrected."""
    venues: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)
    """The databases' rows: by a ``name`` slot's label and each name's key, the keys of the domain's other slots."""
    normaliser: int = 1
    """The version of the text rules that the keys follow."""
    holds: bool = False
    """Whether a slot may also copy itself, as it does when trained under the rule ``vacant``."""

    @property
    def text(self) -> Normaliser:
        return _normaliser(self.normaliser)

    @cached_property
    def index(self) -> dict[str, int]:
        """Each slot's position, by its label."""
        return {slot.label: position for position, slot in enumerate(self.slots)}

    @property
    def domains(self) -> list[str]:
        return list(dict.fromkeys(slot.domain for slot in self.slots))

    @property
    def slot_names(self) -> list[str]:
        return list(dict.fromkeys(slot.name for slot in self.slots))

    def key(self, value: str, slot: Slot | None = None) -> str:
        """The key of a label. Of ``a|b``, the first alternative counts. Only a slot for times gets time rules."""
        time = value and slot and slot.kind == "time" and self.text.time_key(value.split("|")[0])
        key = time or label_key(value, self.text)
        if key and not time and self.normaliser > 1:
            key = meant_key(key, value.split("|")[0], [slot] if slot else self.slots)
        return self.synonyms.get(key, key)

    def keys(self, state: State) -> list[str]:
        return [self.key(state.get(slot.domain, {}).get(slot.name) or EMPTY, slot) for slot in self.slots]

    def scope(self, domains: Iterable[str] | None) -> tuple[str, ...] | None:
        """The domains in play, checked and in the ontology's order. ``None`` stands for all."""
        if domains is None:
            return None
        named = list(domains) if isinstance(domains, Iterable) and not isinstance(domains, str) else [domains]
        known = self.domains
        for domain in named:
            if domain not in known:
                raise TrackerError(f"there is no domain {domain!r}; the domains are {', '.join(known)}")
        if not named:
            raise TrackerError("domains is empty; name at least one, or leave it out to track all")
        return tuple(domain for domain in known if domain in named)

    def state(self, keys: Sequence[str], database: bool = False) -> State:
        """The state that holds these values, one for each slot, in the ontology's order."""
        return self.nest([slot.spell(key, database) for slot, key in zip(self.slots, keys)])

    def nest(self, items: Sequence[Any]) -> dict[str, dict[str, Any]]:
        """One item for each slot, arranged by domain and slot."""
        nested: dict[str, dict[str, Any]] = {}
        for slot, item in zip(self.slots, items):
            nested.setdefault(slot.domain, {})[slot.name] = item
        return nested

    def require_slots(self, state: State, name: str) -> None:
        """Refuse data whose slots are not the checkpoint's."""
        theirs = [f"{domain}/{slot}" for domain in state for slot in state[domain]]
        differences = {
            "only the data has": [label for label in theirs if label not in self.index],
            "only the checkpoint has": [label for label in self.index if label not in theirs],
        }
        if any(differences.values()):
            found = "; ".join(f"{side} {', '.join(labels)}" for side, labels in differences.items() if labels)
            raise TrackerError(
                f"the ontologies of the checkpoint and of {name} differ: {found}. "
                "To fine-tune onto the data's slots, use `train --init-from`"
            )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, raw: dict[str, Any]) -> Ontology:
        slots = [Slot(**slot) for slot in raw["slots"]]
        trained = {slot.label for slot in slots if not slot.like}
        for slot in slots:
            for label, share in slot.like.items():
                if label not in trained:
                    raise TrackerError(f"the 'like' of {slot.label} names {label!r}, which is not a trained slot")
                if not isinstance(share, (int, float)) or not 0 <= share <= 1:
                    raise TrackerError(f"the 'like' of {slot.label} gives {label} {share!r}, not a share from 0 to 1")
        return cls(**{**raw, "slots": slots, "acts": [tuple(act) for act in raw["acts"]]})


def label_key(value: str, text: Normaliser) -> str:
    key = text.value_key(value.split("|")[0])
    return DONTCARE if key in _DONTCARE_KEYS else key
