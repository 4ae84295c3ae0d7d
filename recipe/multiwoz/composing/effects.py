"""What a user's line does to the state, and the acts in it."""

from __future__ import annotations

import re

from convlab_topk_dst.ontology.slots import Act

from . import clock
from .rendering import Take
from .slots import DAYS, DOMAINS, HOTEL_TYPE, MAYBE_HOTEL, TIMES, Key, Labels, Misfit, family, full_name, is_definite
from .syntax import TERM, Effect
from .values import SlotValue

_DOMAIN_WORDS = {
    "restaurant": r"restaurant|table|dinner|lunch|meal|eat|dining|food|supper",
    "hotel": r"hotel|room|stay|guest ?house|lodging|accommodation|sleep|check(ing)?[ -]in|b&b",
    "attraction": r"attraction|visit|sight|museum|college|park|theatre",
    "train": r"train|ticket|travel|journey|station",
    "taxi": r"taxi|cab|car\b|ride",
}


def names_domain(said: str, domain: str) -> bool:
    return bool(re.search(rf"\b({_DOMAIN_WORDS[domain]})", said, re.I))


def is_unclear(take: Take, said: str) -> bool:
    """Whether an exchange copies from a domain that it does not name, though a third has that slot too."""
    unclear = False
    for effect in take.effects:
        for domain, name in map(take.setting.key, effect.sources):
            parties = (domain, take.setting.key(effect.target)[0])
            rivals = [label for key, label in take.state.items() if key[1] == name and key[0] not in parties]
            if parties[0] != parties[1] and any(label != take.state.get((domain, name)) for label in rivals):
                unclear = unclear or not names_domain(said, domain)
    return unclear


def next_state(take: Take) -> Labels:
    """The state after the line that was said last: it clears, then its holes set, then its effects."""
    state, setting = dict(take.state), take.setting
    cleared = [effect.target for effect in take.effects if effect.verb == "clear"]
    for target in cleared:
        if target in ("all", "domain", *DOMAINS):
            domain = setting.domain if target == "domain" else target
            state = {key: label for key, label in state.items() if domain not in ("all", key[0])}
        else:
            state.pop(setting.key(target), None)
    labels = {key: value.label for key, value in take.sets.items()}
    for effect in take.effects:
        if effect.verb == "set":
            key = setting.key(effect.target)
            labels[key] = "|".join(_evaluate(take, key, option) for option in effect.value.split("|"))
    state.update({key: take.values.spell(key, label) for key, label in labels.items()})
    state = {key: label for key, label in state.items() if label}

    for domain in {key[0] for key in labels if key[1] in ("from", "to")}:
        if is_definite(state.get((domain, "from"))) and state[domain, "from"] == state.get((domain, "to")):
            raise Misfit("the journey ends where it starts")
    hotel_dropped = bool({"all", "hotel", "hotel.type"} & set(cleared)) or (
        setting.domain == "hotel" and any(target == "domain" or setting.key(target) == HOTEL_TYPE for target in cleared)
    )
    hotel_begun = any(key[0] == "hotel" for key in labels)
    if take.said_hotel and (hotel_begun or not (hotel_dropped or setting.domain == "taxi")):
        state.setdefault(HOTEL_TYPE, MAYBE_HOTEL)
    return state


def user_acts(take: Take) -> set[Act]:
    acts: set[Act] = set()
    for effect in take.effects:
        if effect.verb == "request":
            key = take.setting.key(effect.target)
            acts.add(("request", key[0], full_name(key)))
        elif effect.verb == "inform":
            acts.add(("inform", effect.target or take.setting.domain, ""))
        elif effect.verb not in ("set", "clear"):
            acts.add((effect.verb, "general", ""))
    return acts


def _evaluate(take: Take, key: Key, option: str) -> str:
    if Effect("set", "", option).is_literal:
        return option
    if option == "old":
        return take.before.get(key, "")
    terms = re.findall(rf"([+-]?)({TERM})", option)
    values = [_term(take, key, term) for _, term in terms]
    if len(values) == 1:
        return values[0].label
    total = sum(_amount(value) * (-1 if sign == "-" else 1) for (sign, _), value in zip(terms, values))
    if key[1] in TIMES:
        return SlotValue(clock.write_time(total), open=values[0].open).label
    if key[1] == "day":
        return DAYS[total % 7]
    if values[0].text in DAYS:
        return str(total % 7)
    if total < 1:
        raise Misfit("nobody and no night is left")
    return str(total)


def _term(take: Take, key: Key, term: str) -> SlotValue:
    if term == "old":
        return take.values.recall(key, take.before.get(key))
    if term.startswith("@"):
        source = take.setting.key(term[1:])
        if source in take.sets and (source[0] != take.setting.domain or source not in take.state):
            return take.sets[source]
        return take.values.recall(source, take.state.get(source))
    if not term.startswith("#"):
        return SlotValue(term)
    for kind in (family(key[1]), "count", "day", "street"):
        if (kind, term[1:]) in take.numbered:
            return take.numbered[kind, term[1:]]
    raise Misfit(f"nothing that could be a {key[1]} has the number {term}")


def _amount(value: SlotValue) -> int:
    """A count, a day of the week, or a time in minutes."""
    if value.text in DAYS:
        return DAYS.index(value.text)
    amount = int(value.text) if value.text.isdecimal() else clock.read_time(value.text)
    if amount is None:
        raise Misfit(f"cannot add {value.text!r}")
    return amount
