"""ConvLab's ``state``, moved on by a turn. All of a dialogue's memory is in it, as plain JSON."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Mapping, Sequence

from ..data.dialogues import Exchange
from ..decoding.belief import ruled_out
from ..ontology.slots import EMPTY, Ontology
from ..tracking.tracker import Prediction, Tracker
from .acts import user_acts, well_formed
from .history import CHECKED_ENTRIES, History, Turn
from .memory import Memory, Requests
from .uncertainty import uncertainty_fields

MEMORY = "topk_dst"
"""The key of what the tracker keeps for itself."""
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
        state.update(uncertainty_fields(tracker, _standing(tracker, Memory()), []))
    return state


def update_state(
    tracker: Tracker, state: dict[str, Any], action: Any, confidence: bool = False, domains: Sequence[str] | None = None
) -> Prediction:
    """Read the turns that are new. ``action`` is the user's utterance, an NLU's acts for it, or ``None``.

    The state changes only at the end, so an error leaves it as it was.
    """
    ontology, entries, given = tracker.ontology, state.setdefault("history", []), state.get("belief_state") or {}
    stored = _recall(ontology, state)
    prediction = _standing(tracker, stored)
    edits = _edits(ontology, prediction.keys, given)
    aligned = stored.aligned(entries, {domain: dict(own) for domain, own in (state.get("request_state") or {}).items()})
    memory, requests, known = aligned or (Memory(), {}, stored.read)
    if memory is not stored:
        prediction = _standing(tracker, memory)
        undone = {label: key for label, key in stored.written.items() if memory.written.get(label) != key}
        emptied = not any(value for own in given.values() for value in own.values())
        edits = {} if emptied and not aligned else {**undone, **edits}
    history = History(entries, memory.dropped)
    memory, turns, read = _new_turns(memory, history, action)

    from_nlu = isinstance(action, (list, tuple))
    if from_nlu and turns:
        turns[-1] = turns[-1]._replace(acts=action)
    elif from_nlu:
        edits.update(_informed(ontology, action))
    # The caller's values stand over the turns that they have seen, and the newest turn stands over theirs.
    newest = turns[-1:] if turns and (memory.ahead or turns[-1].end > known) else []
    dialogue = _Dialogue(tracker, domains, memory, prediction, requests)
    for turn in turns[: len(turns) - len(newest)]:
        dialogue.hear(turn)
    dialogue.write(edits)
    for turn in newest:
        dialogue.hear(turn)

    memory, prediction = dialogue.memory, dialogue.prediction
    state["belief_state"] = ontology.state(prediction.keys, database=True)
    state["user_action"] = action if from_nlu else [list(act) for act in memory.acts]
    state["request_state"] = _with_requests(dialogue.requests, state["user_action"], ontology)
    if confidence:
        state.update(uncertainty_fields(tracker, prediction, state["user_action"]))
    state[MEMORY] = dict(vars(memory.up_to(read, history, tracker.engine.horizon)))
    return prediction


class _Dialogue:
    """Moves a memory on."""

    def __init__(
        self, tracker: Tracker, domains: Sequence[str] | None, memory: Memory, now: Prediction, requests: Requests
    ) -> None:
        self._tracker, self._ontology, self._domains = tracker, tracker.ontology, domains
        self.memory, self.prediction, self.requests = memory, now, requests

    def write(self, edits: Mapping[str, str]) -> None:
        self._keep(self._overwritten(edits), written={**self.memory.written, **edits})

    def hear(self, turn: Turn) -> None:
        self.memory = self.memory.noted(turn.start, self.requests)
        exchanges = [*self.memory.exchanges, list(turn.exchange)]
        before = self._overwritten({} if turn.exchange.user else _informed(self._ontology, turn.acts))
        context = list(map(Exchange._make, exchanges[-self._tracker.engine.horizon :]))
        after = self._as_written(self._tracker.step(context, before, domains=self._domains))
        acts = user_acts(self._tracker, before.keys, after)
        self.requests = _with_requests(self.requests, acts if turn.acts is None else turn.acts, self._ontology)
        self._keep(after, self.memory.written, exchanges=exchanges, acts=acts)

    def _as_written(self, prediction: Prediction) -> Prediction:
        """Other conventions have no say in a caller's value for as long as the tracker itself holds it."""
        if not prediction.traces.keys() & self.memory.written.keys():
            return prediction
        own = dict(zip(self._ontology.index, self._tracker.standing(prediction.belief).keys))
        written = self.memory.written
        traces = {label: trace for label, trace in prediction.traces.items() if written.get(label) != own[label]}
        return self._tracker.standing(prediction.belief, prediction.reading, traces)

    def _overwritten(self, edits: Mapping[str, str]) -> Prediction:
        belief = list(self.prediction.belief)
        for label, key in edits.items():
            position = self._ontology.index[label]
            belief[position] = {**ruled_out(self.prediction.keys[position]), key: 1.0}
        traces = {label: trace for label, trace in self.prediction.traces.items() if label not in edits}
        return self._tracker.standing(belief, traces=traces) if edits else self.prediction

    def _keep(self, prediction: Prediction, written: Mapping[str, str], **others: Any) -> None:
        labels = self._ontology.index
        belief = {label: own for label, own in zip(labels, prediction.belief) if own != {EMPTY: 1.0}}
        standing = {label: key for label, key in zip(labels, prediction.keys) if written.get(label) == key}
        self.memory = replace(self.memory, belief=belief, traces=dict(prediction.traces), written=standing, **others)
        self.prediction = prediction


def _new_turns(memory: Memory, history: History, action: Any) -> tuple[Memory, list[Turn], int]:
    """The turns to track, and how many entries will then have been read."""
    turns, end, unanswered = history.turns(memory.read)
    length, ahead = len(history.entries), isinstance(action, str) and not history.ends_with(action)
    if memory.ahead and turns and turns[0].exchange.user == memory.exchanges[-1][1] and (turns[1:] or unanswered):
        del turns[0]
    elif memory.ahead and (turns or ahead):  # It was never written down, so the history cannot replay it.
        memory = replace(memory, whole=False, points=[])
    if ahead:
        turns.append(Turn(end, length, Exchange(unanswered, action)))
    read = length if ahead or not unanswered else end
    return replace(memory, ahead=ahead or (memory.ahead and not turns and read == memory.read)), turns, read


def _recall(ontology: Ontology, state: Mapping[str, Any]) -> Memory:
    """Version 0.1's memory has no marks, and may be from a checkpoint that had other keys for some values."""
    stored = state.get(MEMORY) or {}
    memory = Memory(**stored)
    if not stored or "marks" in stored:
        return memory
    belief, written, given = {}, {}, state.get("belief_state") or {}
    for slot in ontology.slots:
        chances, value = memory.belief.get(slot.label, {}), given.get(slot.domain, {}).get(slot.name)
        if value and value in chances and not slot.accepts(value):
            written[slot.label] = value
        kept = {key: own for key, own in chances.items() if key in (EMPTY, value) or slot.accepts(key)}
        if any(kept.values()):
            belief[slot.label] = (
                kept if kept == chances else {key: own / sum(kept.values()) for key, own in kept.items()}
            )
    history = History(state["history"])
    intact = memory.checksum == history.checksum(memory.read)
    marks = history.marks(max(memory.read - CHECKED_ENTRIES, 0), memory.read) if intact else []
    return replace(memory, belief=belief, written=written, marks=marks)


def _standing(tracker: Tracker, memory: Memory) -> Prediction:
    belief = [memory.belief.get(label) or {EMPTY: 1.0} for label in tracker.ontology.index]
    return tracker.standing(belief, traces=memory.traces)


def _with_requests(requests: Requests, acts: Any, ontology: Ontology) -> Requests:
    result = {domain: dict(own) for domain, own in requests.items()}
    for intent, domain, slot, _ in well_formed(acts, ontology):
        if intent == "request":
            result.setdefault(domain, {})[slot] = 0
    return result


def _edits(ontology: Ontology, keys: list[str], given: Mapping[str, Mapping[str, Any]]) -> dict[str, str]:
    """By slot, the keys of the values that a caller has written over ours."""
    edits = {}
    for slot, key in zip(ontology.slots, keys):
        value = given.get(slot.domain, {}).get(slot.name, EMPTY)
        if value != slot.spell(key, database=True):
            edits[slot.label] = _key(ontology, slot.label, value)
    return edits


def _informed(ontology: Ontology, acts: Any) -> dict[str, str]:
    """What a user who speaks in acts alone has said."""
    informs = {f"{act[1]}/{act[2]}": act[3] for act in well_formed(acts, ontology) if act[0] == "inform"}
    return {label: _key(ontology, label, value) for label, value in informs.items() if label in ontology.index}


def _key(ontology: Ontology, label: str, value: Any) -> str:
    """A value that the slot does not know is its own key, and so keeps its spelling."""
    text, slot = "" if value is None else str(value), ontology.slots[ontology.index[label]]
    if text.lower() in _NO_VALUE:
        return EMPTY
    key = ontology.key(text, slot)
    return key if slot.accepts(key) else text
