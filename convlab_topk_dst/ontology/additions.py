"""Add values, other names for them and venues to a trained ontology.

These functions change the ontology as they go, so a caller that must survive bad input hands them a copy.
"""

from __future__ import annotations

from typing import Any, Container, Iterable, Mapping, Sequence

from ..errors import TrackerError
from .look_alikes import key_to_add
from .name_parts import add_parts
from .slots import DONTCARE, Ontology, Slot, label_key


def add_values(ontology: Ontology, label: str, values: Any, aliases: Any, known_words: Container[str]) -> None:
    """``aliases`` has other names by value. ``known_words`` are ordinary words, which are no part to know a name by."""
    if label not in ontology.index:
        raise TrackerError(f"there is no slot {label}; the slots are {', '.join(ontology.index)}")
    slot = ontology.slots[ontology.index[label]]
    texts, before = _texts(values, "values"), set(slot.values)
    added: dict[str, str] = {}
    for value in texts:
        added[_new_key(ontology, slot, value, added)] = value.strip()
    _admit(ontology, slot, added, respelled=added if slot.open else ())
    _learn_words(ontology, texts)
    if aliases is not None:
        _add_aliases(ontology, slot, aliases)
    # Format 1 gives the states that it always has.
    if ontology.normaliser > 1 and slot.kind == "text":
        add_parts(ontology, added, before, known_words)


def add_rows(ontology: Ontology, domain: str, rows: Mapping[str, dict[str, str]], known_words: Container[str]) -> None:
    """``rows`` are values by slot name, under the words by which a message names the row."""
    slots = {slot.name: slot for slot in ontology.slots if slot.domain == domain}
    naming = _naming_slot(slots, rows.values())
    added: dict[str, dict[str, str]] = {}
    venues: dict[str, dict[str, str]] = {}
    for where, row in rows.items():
        if naming and naming not in row:
            raise TrackerError(f"{where} has no {naming!r}")
        keys = {}
        for name, value in row.items():
            # "Museums" in a column of types is the known "museum", but "Anchors" is not the venue "Anchor".
            key = _new_key(ontology, slots[name], value, added.get(name, {}), f", from {where}", name == naming)
            meant = ontology.synonyms.get(key, key)
            keys[name] = key = meant if name != naming and slots[name].knows(meant) else key
            if slots[name].kind != "time":
                added.setdefault(name, {}).setdefault(key, value)
        if naming:
            venue = keys.pop(naming)
            attributes = {slots[name].label: key for name, key in keys.items()}
            # Of a chain's branches, only what they all share is known from the name.
            earlier = venues.get(venue, attributes)
            venues[venue] = {label: key for label, key in earlier.items() if attributes.get(label) == key}
    before = set(slots[naming].values if naming else ())
    for name, values in added.items():
        new_venues = values.keys() - slots[name].database.keys() if name == naming else ()
        _admit(ontology, slots[name], values, respelled=new_venues)
        _learn_words(ontology, values.values())
    if naming:
        ontology.venues.setdefault(slots[naming].label, {}).update(venues)
        add_parts(ontology, added[naming], before, known_words)


def _naming_slot(slots: Mapping[str, Slot], rows: Iterable[dict[str, str]]) -> str | None:
    """``name``, or else the one column such as ``hotel_name``. A timetable has neither."""
    if "name" in slots:
        return "name"
    found = {name for row in rows for name in row if name.lower().endswith(("_name", " name"))}
    return found.pop() if len(found) == 1 else None


def _texts(given: Any, name: str) -> Sequence[Any]:
    if isinstance(given, str):
        return [given]
    if not isinstance(given, Iterable):
        raise TrackerError(f"{name} must be a list of texts, not {given!r}")
    return list(given)


def _key(ontology: Ontology, slot: Slot, value: Any, origin: str = "") -> str:
    if not isinstance(value, str) or not ontology.text.stems(value) or "|" in value:
        raise TrackerError(
            f"cannot add {value!r} to {slot.label}{origin}: a value is text with a word in it and no '|'"
        )
    return (slot.kind == "time" and ontology.text.time_key(value)) or ontology.text.value_key(value)


def _new_key(
    ontology: Ontology, slot: Slot, value: Any, added: Mapping[str, str], origin: str = "", plurals_differ: bool = True
) -> str:
    key = _key(ontology, slot, value, origin)
    if ontology.normaliser == 1 or slot.kind != "text":
        return key
    return key_to_add(key, value, ontology.slots, added, plurals_differ)


def _admit(ontology: Ontology, target: Slot, added: dict[str, str], respelled: Container[str]) -> None:
    """Add values to a slot, and to the slots that can take over its value and have its database too.

    Policies and databases match a value by its spelling, so a known one keeps it unless its key is in ``respelled``.
    """
    sharing = [s for s in ontology.slots if target.label in s.sources and target.database.keys() <= s.database.keys()]
    takers = [target, *(sharing if target.database else ())]
    for slot in takers:
        new = {key: text for key, text in added.items() if key in respelled or not slot.knows(key)}
        slot.values = {DONTCARE: DONTCARE, **slot.values, **new}
        slot.database.update({key: text for key, text in added.items() if key in respelled or key not in slot.database})
        if slot.kind != "boolean":  # A "yes" in the text answers whatever was asked, so it is no mention.
            slot.unspoken = [key for key in slot.unspoken if key not in added]
    for source in takers:  # The list grows: an open slot that copies a value must be able to spell it, and pass it on.
        for slot in ontology.slots:
            if slot.open and source.label in slot.sources and all(slot is not taker for taker in takers):
                copied = {key: text for key, text in added.items() if not slot.knows(key)}
                slot.values.update(copied)
                slot.unspoken = [*slot.unspoken, *copied]
                takers.append(slot)
    ontology.synonyms = {key: meant for key, meant in ontology.synonyms.items() if key not in added}


def _add_aliases(ontology: Ontology, slot: Slot, aliases: Any) -> None:
    """An alias is another spelling of the value in every slot, so it must not mean anything else."""
    if not isinstance(aliases, Mapping):
        raise TrackerError('aliases must map each value to its other names, as in {"New York": ["NYC"]}')
    spellings = []
    for value, others in aliases.items():
        value_key = _new_key(ontology, slot, value, {})
        meant = ontology.synonyms.get(value_key, value_key)
        if not slot.knows(meant):
            raise TrackerError(f"aliases names {value!r}, which is neither in values nor a value of {slot.label}")
        slot.unspoken = [key for key in slot.unspoken if key != meant]
        for other in _texts(others, f"the aliases of {value!r}"):
            key = _key(ontology, slot, other, f", as an alias of {value!r}")
            if key == meant:
                continue
            taken = ontology.synonyms.get(key, label_key(other, ontology.text))
            for holder in (holder for holder in ontology.slots if taken != meant and holder.accepts(taken)):
                raise TrackerError(
                    f"{other!r} cannot be an alias of {value!r}: it means {holder.spell(taken)!r} in {holder.label}"
                )
            ontology.synonyms[key] = meant
            ontology.aliases.pop(key, None)
            spellings.append(other)
    _learn_words(ontology, spellings)


def _learn_words(ontology: Ontology, values: Iterable[str]) -> None:
    words = (word for value in values for word in ontology.text.long_stems(value))
    ontology.vocabulary = sorted({*ontology.vocabulary, *words})
