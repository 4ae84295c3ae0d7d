"""What a checkpoint knows of its task: slots, their values and spellings, and the user's acts."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Container, Dict, Iterable, Sequence, Tuple

from ..errors import TrackerError
from ..text import TYPED, Normaliser, normaliser
from ..text.types import TIME
from .look_alikes import meant_key
from .types import NUMERIC, YES_OR_NO, canonical, has_type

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
    """``time`` and ``number`` slots take any time or count beside their listed values. A schema may also declare
    ``date``, ``integer``, ``decimal``, ``boolean``, and a ``list`` of listed values."""
    values: dict[str, str] = field(default_factory=dict)
    """Each value as the training data spells it. A slot without values is never filled."""
    database: dict[str, str] = field(default_factory=dict)
    """The database's spelling of the values that it has."""
    unspoken: list[str] = field(default_factory=list)
    """Values that are not looked for in text, because the words hardly ever mean them."""
    sources: list[str] = field(default_factory=list)
    """The slots whose value this one can take over, as in "the same day"."""
    open: bool = False
    """It also takes any span of the dialogue. The key of such a value is its text, in lower case unless typed."""
    description: str = ""
    like: dict[str, float] = field(default_factory=dict)
    """In some checkpoints of format 2, for a slot that was not trained: the trained ones that stand in for it."""
    minimum: float | None = None
    maximum: float | None = None
    required: bool = False

    @property
    def label(self) -> str:
        return f"{self.domain}/{self.name}"

    def knows(self, key: str) -> bool:
        return key in self.values

    def takes(self, key: str) -> bool:
        """Whether it can hold the value, listed or not."""
        return self.accepts(key) or (self.open and key != EMPTY)

    def accepts(self, key: str) -> bool:
        """Whether the key is that of a listed value, or of any value of the slot's type."""
        return key in self.values or (has_type(key, self.kind) and self._within_bounds(key))

    def _within_bounds(self, key: str) -> bool:
        too_small = self.minimum is not None and float(key) < self.minimum
        too_large = self.maximum is not None and float(key) > self.maximum
        return not (too_small or too_large)

    @property
    def listed(self) -> list[str]:
        """The keys of its listed values, without ``dontcare``."""
        return [key for key in self.values if key != DONTCARE]

    @property
    def family(self) -> str | None:
        """In a typed ontology, slots of one family may take each other's values."""
        if not self.values or self.kind in ("boolean", "list", "item"):
            return None
        lists_numbers = not self.open and self.listed and all(map(str.isdecimal, self.listed))
        return "number" if self.kind in NUMERIC or lists_numbers else self.kind

    def joined(self, items: Container[str]) -> str:
        """The key of a list with these items, which is also its spelling."""
        return ", ".join(self.values[key] for key in self.listed if key in items)

    def items(self, key: str) -> set[str]:
        """The keys of the items in a list's value. An item may itself have a comma."""
        return {item for item in self.listed if f", {self.values[item]}, " in f", {key}, "}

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
    descriptions: dict[str, str] = field(default_factory=dict)
    """Of the domains."""
    lower_case: bool = False
    """Whether a typed ontology spells unlisted values in lower case, as MultiWOZ's labels do."""

    @property
    def typed(self) -> bool:
        """Whether its slots' types are declared, as the general network needs."""
        return self.normaliser >= TYPED

    @property
    def follows_clock(self) -> bool:
        """Whether dates are read from today's unless a day is given. MultiWOZ's labels know only weekdays."""
        return self.typed and (not self.lower_case or any(slot.kind == "date" for slot in self.slots))

    @cached_property
    def list_items(self) -> list[tuple[int, str]]:
        """Each item that a list may hold: the list's position, and the item's key."""
        return [(at, key) for at, slot in enumerate(self.slots) if slot.kind == "list" for key in slot.listed]

    @property
    def rows(self) -> list[Slot]:
        """What the network scores: the slots, and then a slot of its own for each item that a list may hold."""
        if not self.list_items:
            return self.slots
        rows = [replace(slot, values={DONTCARE: DONTCARE}) if slot.kind == "list" else slot for slot in self.slots]
        for at, key in self.list_items:
            slot = self.slots[at]
            description = f"{slot.name} {slot.description}"
            rows.append(Slot(slot.domain, slot.values[key], "item", {key: slot.values[key]}, description=description))
        return rows

    @property
    def text(self) -> Normaliser:
        return _normaliser(self.normaliser)

    @cached_property
    def index(self) -> dict[str, int]:
        """Each slot's position, by its label."""
        return {slot.label: position for position, slot in enumerate(self.slots)}

    @cached_property
    def names_by_lower_case(self) -> tuple[dict[str, str], dict[tuple[str, str], str]]:
        """Of the domains, and of the slots that the state or an act has, by domain and slot."""
        pairs = [*(act[1:] for act in self.acts), *((slot.domain, slot.name) for slot in self.slots)]
        domains = {domain.lower(): domain for domain, _ in pairs}
        return domains, {(domain.lower(), slot.lower()): slot for domain, slot in pairs}

    @property
    def domains(self) -> list[str]:
        return list(dict.fromkeys(slot.domain for slot in self.slots))

    def key(self, value: str, slot: Slot | None = None) -> str:
        """The key of a label. Of ``a|b``, the first alternative counts. Only a slot for times gets time rules."""
        if self.typed and slot and value:
            return self._typed_key(value.split("|")[0].strip(), slot)
        time = value and slot and slot.kind == "time" and self.text.time_key(value.split("|")[0])
        key = time or label_key(value, self.text)
        if key and not time and self.normaliser > 1:
            key = meant_key(key, value.split("|")[0], [slot] if slot else self.slots)
        return self.synonyms.get(key, key)

    def _typed_key(self, value: str, slot: Slot) -> str:
        if slot.values.get(value) == value and slot.kind != "list":
            return value
        key = meant_key(label_key(value, self.text), value, [slot])
        key = self.synonyms.get(key, key)
        if key == DONTCARE:
            return key
        if slot.kind == "list":
            named = {self.key(item, replace(slot, kind="text")) for item in value.split(",")} | slot.items(value)
            return slot.joined(named) or value
        if slot.kind == "boolean":
            return YES_OR_NO.get(value.lower(), value)
        if slot.kind != "text":
            return canonical(value, slot.kind, self.text)
        return key if slot.knows(key) else self.unlisted_key(value)

    def unlisted_key(self, text: str) -> str:
        return " ".join((text if self.typed and not self.lower_case else text.lower()).split())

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

    def copy(self) -> Ontology:
        """One to which values can be added without changing this one."""
        slots = [replace(slot, values=dict(slot.values), database=dict(slot.database)) for slot in self.slots]
        venues = {label: dict(rows) for label, rows in self.venues.items()}
        return replace(self, slots=slots, synonyms=dict(self.synonyms), aliases=dict(self.aliases), venues=venues)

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
