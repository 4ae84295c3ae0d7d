"""Dialogues as the trackers see them: a sequence of exchanges, with labels kept apart from the text."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date
from typing import Any, List, Mapping, Sequence

from ..errors import TrackerError
from ..ontology.slots import Act, State
from .history import Exchange, History, HistoryTurn

_LISTS_OF_TURNS = ("turns", "messages")


class DatedExchanges(List[Exchange]):
    """A dialogue's text, with the day on which it took place if its ``today`` field gives one."""

    today: date | None = None


@dataclass
class Dialogue:
    """One entry of each list for each user turn. A turn without labels has ``None``."""

    id: str
    split: str
    exchanges: list[Exchange]
    states: list[State | None]
    acts: list[frozenset[Act] | None]
    domains: tuple[str, ...] = ()
    """Those that the data lists for it."""
    services: list[tuple[str, ...]] = field(default_factory=list)
    """The domains that each user turn's ``active_intent`` names, which SGD's rule scores."""


def read_exchanges(raw: Any, where: str) -> list[Exchange]:
    """A dialogue's text. Its labels are not looked at."""
    exchanges = _no_exchanges(raw, where)
    exchanges.extend(turn.exchange for turn in _spoken_turns(history_of(raw, where)))
    return exchanges


def day_of(exchanges: Sequence[Exchange]) -> date | None:
    return exchanges.today if isinstance(exchanges, DatedExchanges) else None


def parse_day(today: Any, where: str = "today") -> date:
    """Of a date, a datetime or ISO text."""
    try:
        return date.fromisoformat(today.isoformat()[:10] if isinstance(today, date) else today)
    except (TypeError, ValueError):
        raise TrackerError(f"{where} is {today!r}; it must be a date, or text such as 2027-03-01") from None


def _no_exchanges(raw: Any, where: str) -> DatedExchanges:
    exchanges = DatedExchanges()
    if isinstance(raw, Mapping) and raw.get("today") is not None:
        exchanges.today = parse_day(raw["today"], f"the 'today' of {where}")
    return exchanges


def parse_dialogue(raw: Any, where: str) -> Dialogue:
    """A dialogue's text and its labels."""
    history, header = history_of(raw, where), raw if isinstance(raw, Mapping) else {}
    name = header.get("dialogue_id")
    split = split_name(header.get("data_split") or "")
    dialogue = Dialogue("" if name is None else str(name), split, _no_exchanges(raw, where), [], [])
    if isinstance(header.get("domains"), list):
        dialogue.domains = tuple(map(str, header["domains"]))
    for turn in _spoken_turns(history):
        entry, place = history.entries[turn.end - 1], f"{history.where}, turn {turn.end},"
        labels = _without_padding(entry) if isinstance(entry, Mapping) else {}
        if "state" in labels and history.content(turn.end - 1) is None:
            raise TrackerError(f"{place} has no text: its utterance must be a string")
        dialogue.exchanges.append(turn.exchange)
        dialogue.states.append(parse_state(labels["state"], place) if "state" in labels else None)
        dialogue.acts.append(_parse_acts(labels.get("dialogue_acts"), place))
        intents = labels.get("active_intent")
        dialogue.services.append(tuple(_without_padding(intents)) if isinstance(intents, Mapping) else ())
    return dialogue


def is_dialogue(raw: Any) -> bool:
    """Whether it stands for a whole dialogue, and not for one turn."""
    if isinstance(raw, Mapping):
        return any(key in raw for key in (*_LISTS_OF_TURNS, "dialogue_id")) or isinstance(raw.get("context"), list)
    return isinstance(raw, list)


def history_of(raw: Any, where: str) -> History:
    """Of a list of turns, an object with ``turns`` or ``messages``, or a row of ConvLab's ``load_dst_data``."""
    entries = raw
    if isinstance(raw, Mapping):
        if raw.get("dialogue_id"):
            where = f"{where} ({raw['dialogue_id']})"
        entries = next((raw[key] for key in _LISTS_OF_TURNS if raw.get(key) is not None), None)
        if entries is None and "utterance" in raw and "context" in raw:
            entries = [*_listed(raw["context"]), {"speaker": raw.get("speaker"), "utterance": raw["utterance"]}]
    elif not _listed(raw) and not isinstance(raw, (list, tuple)):
        raise TrackerError(f"{where} must be a list of utterances or an object with 'turns' or 'messages'")
    entries = _listed(entries)
    if not entries:
        raise TrackerError(f"{where} has no turns")
    return History(entries, where=where)


def _listed(entries: Any) -> Sequence[Any]:
    """Pandas gives a list as an array, and ``datasets`` may give a list of objects as an object of lists."""
    if isinstance(entries, Mapping) and all(isinstance(column, list) for column in entries.values()):
        return [dict(zip(entries, row)) for row in zip(*entries.values())]
    if hasattr(entries, "tolist"):
        entries = entries.tolist()
    return entries if isinstance(entries, (list, tuple)) else []


def _spoken_turns(history: History) -> list[HistoryTurn]:
    turns = history.turns()
    if not turns:
        raise TrackerError(f"{history.where} has no user turns")
    for turn in turns:
        if turn.acts:
            raise TrackerError(f"{history.where}, turn {turn.end}, has no text: its utterance must be a string")
    return turns


def _without_padding(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Arrow gives every row the fields of all rows, with ``None`` in those that it lacked."""
    return {name: value for name, value in fields.items() if value is not None}


def split_name(raw: object) -> str:
    """Case and surrounding spaces never make another split."""
    return str(raw).strip().lower()


def parse_state(raw: Any, where: str) -> State:
    if not isinstance(raw, dict) or not all(slots is None or isinstance(slots, dict) for slots in raw.values()):
        raise TrackerError(f"{where} has a state that is not of the form {{domain: {{slot: value}}}}")
    state = {domain: _without_padding(slots) for domain, slots in _without_padding(raw).items()}
    for domain, slots in state.items():
        for slot, value in slots.items():
            if not isinstance(value, str):
                raise TrackerError(f'{where} has {value!r} for {domain}/{slot}; a value is a string, "" when empty')
    return state


def _parse_acts(raw: Any, where: str) -> frozenset[Act] | None:
    """Keep requests, and acts without a slot: thanks, byes and bare domain informs."""
    if not raw:
        return None
    try:
        acts = [(act["intent"].lower(), act["domain"], act["slot"]) for act in raw.get("binary") or []]
        return frozenset(act for act in acts if act[0] == "request" or not act[2])
    except (AttributeError, KeyError, TypeError):
        raise TrackerError(f"{where} has binary dialogue acts without an intent, a domain and a slot") from None
