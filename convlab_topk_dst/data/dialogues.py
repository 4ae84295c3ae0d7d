"""Dialogues as the trackers see them: a sequence of exchanges, with labels kept apart from the text."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..errors import TrackerError
from ..ontology.slots import Act, State

MAX_UTTERANCE_CHARACTERS = 100_000
USER_SPEAKERS = ("user", "usr")
SYSTEM_SPEAKERS = ("system", "sys")


class Exchange(NamedTuple):
    """What the system said, which may be nothing, and the user's answer."""

    system: str
    user: str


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


def parse_dialogue(raw: Any, where: str) -> Dialogue:
    """Read a unified-format dialogue, a list of its turns, or a list of utterances with the user's first."""
    header = raw if isinstance(raw, dict) else {"turns": raw}
    if header.get("dialogue_id"):
        where = f"{where} ({header['dialogue_id']})"
    turns = header.get("turns")
    if not isinstance(raw, (dict, list, tuple)):
        raise TrackerError(f"{where} must be a list of utterances or an object with 'turns'")
    if not turns or not isinstance(turns, (list, tuple)):
        raise TrackerError(f"{where} has no turns")

    name = header.get("dialogue_id")
    dialogue = Dialogue("" if name is None else str(name), split_name(header.get("data_split") or ""), [], [], [])
    if isinstance(header.get("domains"), list):
        dialogue.domains = tuple(map(str, header["domains"]))
    system: list[str] = []
    for index, turn in enumerate(turns):
        place = f"{where}, turn {index + 1},"
        if not isinstance(turn, dict):
            turn = {"speaker": "system" if index % 2 else "user", "utterance": turn}
        text, speaker = turn.get("utterance"), str(turn.get("speaker")).strip().lower()
        if not isinstance(text, str):
            raise TrackerError(f"{place} has no text: its utterance must be a string")
        if len(text) > MAX_UTTERANCE_CHARACTERS:
            raise TrackerError(f"{place} has {len(text):,} characters; the limit is {MAX_UTTERANCE_CHARACTERS:,}")
        if speaker in SYSTEM_SPEAKERS:
            system.append(text)
        elif speaker in USER_SPEAKERS:
            dialogue.exchanges.append(Exchange(" ".join(system), text))
            dialogue.states.append(parse_state(turn["state"], place) if "state" in turn else None)
            dialogue.acts.append(_parse_acts(turn.get("dialogue_acts"), place))
            intents = turn.get("active_intent")
            dialogue.services.append(tuple(intents) if isinstance(intents, dict) else ())
            system = []
        else:
            raise TrackerError(f"{place} has the speaker {turn.get('speaker')!r}; use 'user' or 'system'")
    if not dialogue.exchanges:
        raise TrackerError(f"{where} has no user turns")
    return dialogue


def split_name(raw: object) -> str:
    """Case and surrounding spaces never make another split."""
    return str(raw).strip().lower()


def parse_state(raw: Any, where: str) -> State:
    if not isinstance(raw, dict) or not all(isinstance(slots, dict) for slots in raw.values()):
        raise TrackerError(f"{where} has a state that is not of the form {{domain: {{slot: value}}}}")
    for domain, slots in raw.items():
        for slot, value in slots.items():
            if not isinstance(value, str):
                raise TrackerError(f'{where} has {value!r} for {domain}/{slot}; a value is a string, "" when empty')
    return raw


def _parse_acts(raw: Any, where: str) -> frozenset[Act] | None:
    """Keep requests, and acts without a slot: thanks, byes and bare domain informs."""
    if not raw:
        return None
    try:
        acts = [(act["intent"].lower(), act["domain"], act["slot"]) for act in raw.get("binary", [])]
        return frozenset(act for act in acts if act[0] == "request" or not act[2])
    except (AttributeError, KeyError, TypeError):
        raise TrackerError(f"{where} has binary dialogue acts without an intent, a domain and a slot") from None
