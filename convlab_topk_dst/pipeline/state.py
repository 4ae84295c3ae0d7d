"""ConvLab's ``state``, moved on by a turn. All of a dialogue's memory is in it, as plain JSON."""

from __future__ import annotations

from typing import Any, Mapping

from ..data.dialogues import Exchange
from ..decoding.belief import Belief, ruled_out
from ..ontology.slots import EMPTY, Ontology
from ..tracking.tracker import Prediction, Tracker
from .acts import user_acts, well_formed
from .history import checksum, ends_with_user, read_exchanges
from .uncertainty import uncertainty_fields

MEMORY = "topk_dst"
"""The key of what the tracker keeps for itself: see ``_blank_memory``."""
_NO_VALUE = ("", "none", "not mentioned", "?")


def new_state(tracker: Tracker, confidence: bool = False) -> dict[str, Any]:
    state: dict[str, Any] = {
        "user_action": [],
        "system_action": [],
        "belief_state": tracker.empty_state(),
        "booked": {domain: [] for domain in tracker.ontology.domains},
        "request_state": {},
        "terminated": False,
        "history": [],
    }
    if confidence:
        state.update(uncertainty_fields(tracker, tracker.standing(_belief(tracker.ontology, {})), []))
    return state


def update_state(tracker: Tracker, state: dict[str, Any], action: Any, confidence: bool = False) -> Prediction:
    """Read the turns that are new. ``action`` is the user's utterance, an NLU's acts for it, or ``None``."""
    ontology, history = tracker.ontology, state.setdefault("history", [])
    memory = state.get(MEMORY) or _blank_memory()
    prediction = tracker.standing(_belief(ontology, memory["belief"]))
    edits = _edits(ontology, prediction.keys, state.get("belief_state") or {})
    if memory["read"] > len(history) or memory["checksum"] != checksum(history, memory["read"]):
        memory, prediction = _blank_memory(), tracker.standing(_belief(ontology, {}))

    known = list(map(Exchange._make, memory["exchanges"]))
    new, unanswered = read_exchanges(history, memory["read"])
    if memory["ahead"] and new and new[0].user == known[-1].user and (new[1:] or unanswered):
        del new[0]
    ahead = isinstance(action, str) and not ends_with_user(history, action)
    if ahead:
        new.append(Exchange(unanswered, action))
    for exchange in new[:-1]:
        known.append(exchange)
        prediction = tracker.step(known, prediction)

    from_nlu = isinstance(action, (list, tuple))
    if from_nlu and not (new and new[-1].user):
        edits.update(_informed(ontology, action))
    if edits:
        belief = list(prediction.belief)
        for position, key in edits.items():
            belief[position] = {**ruled_out(prediction.keys[position]), key: 1.0}
        prediction = tracker.standing(belief)
    acts = memory["acts"]
    if new:
        known.append(new[-1])
        before, prediction = prediction.keys, tracker.step(known, prediction)
        acts = user_acts(tracker, before, prediction)

    state["belief_state"] = ontology.state(prediction.keys, database=True)
    state["user_action"] = action if from_nlu else [list(act) for act in acts]
    for intent, domain, slot, _ in well_formed(state["user_action"]):
        if intent == "request":
            state.setdefault("request_state", {}).setdefault(domain, {})[slot] = 0
    if confidence:
        state.update(uncertainty_fields(tracker, prediction, state["user_action"]))
    read = len(history) if ahead or not unanswered else _after_last_user(history)
    state[MEMORY] = {
        "read": read,
        "checksum": checksum(history, read),
        "ahead": ahead or (memory["ahead"] and not new and read == memory["read"]),
        "exchanges": [list(exchange) for exchange in known[-tracker.engine.horizon :]],
        "belief": {label: own for label, own in zip(ontology.index, prediction.belief) if own != {EMPTY: 1.0}},
        "acts": acts,
    }
    return prediction


def _blank_memory() -> dict[str, Any]:
    return {
        "read": 0,  # How many entries of the history have been tracked,
        "checksum": checksum([], 0),  # and what they were. If they change, the history is tracked afresh.
        "ahead": False,  # The last utterance came as an argument alone, and the caller may still write it down.
        "exchanges": [],  # As far back as the model can see.
        "belief": {},
        "acts": [],
    }


def _after_last_user(history: list[Any]) -> int:
    return next((end for end in range(len(history), 0, -1) if ends_with_user(history[:end], None)), 0)


def _belief(ontology: Ontology, stored: Mapping[str, dict[str, float]]) -> Belief:
    return [stored.get(label) or {EMPTY: 1.0} for label in ontology.index]


def _edits(ontology: Ontology, keys: list[str], given: Mapping[str, Mapping[str, Any]]) -> dict[int, str]:
    """By position, the keys of the values that a caller has written over ours."""
    edits = {}
    for position, (slot, key) in enumerate(zip(ontology.slots, keys)):
        value = given.get(slot.domain, {}).get(slot.name, EMPTY)
        if value != slot.spell(key, database=True):
            edits[position] = _key(ontology, position, value)
    return edits


def _informed(ontology: Ontology, acts: Any) -> dict[int, str]:
    """What a user who speaks in acts alone has said."""
    informs = {f"{domain}/{slot}": value for intent, domain, slot, value in well_formed(acts) if intent == "inform"}
    return {at: _key(ontology, at, informs[label]) for label, at in ontology.index.items() if label in informs}


def _key(ontology: Ontology, position: int, value: Any) -> str:
    """A value that the slot does not know is its own key, and so keeps its spelling."""
    text = "" if value is None else str(value)
    if text.lower() in _NO_VALUE:
        return EMPTY
    key = ontology.key(text)
    return key if ontology.slots[position].accepts(key) else text
