"""ConvLab's ``state``, moved on by a turn. All of a dialogue's memory is in it, as plain JSON."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Mapping, Sequence

from ..data.history import Exchange, History, HistoryTurn
from ..decoding.decoder import Prediction
from ..ontology.slots import Ontology
from ..tracking.tracker import Tracker
from .acts import with_requests
from .changes import ExchangeMark
from .memory import Memory, Record
from .old_memories import migrated
from .ongoing import OngoingDialogue
from .uncertainty import uncertainty_fields
from .values import informed_values, written_values

MEMORY = "topk_dst"
"""The key of what the tracker keeps for itself."""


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
        state.update(uncertainty_fields(tracker, tracker.decoder.start(), []))
    return state


def update_state(
    tracker: Tracker,
    state: dict[str, Any],
    action: Any,
    confidence: bool = False,
    domains: Sequence[str] | None = None,
    *,
    spelling: str = "database",
    continues: bool = False,
) -> Prediction:
    """Read the turns that are new. ``action`` is the user's utterance, an NLU's acts for it, or ``None``.

    ``continues`` says that the new entries answer the last utterance, even if the history never held it.
    The state changes only at the end, so an error leaves it as it was.
    """
    ontology, entries, given = tracker.ontology, state.setdefault("history", []), state.get("belief_state") or {}
    stored = _recall(ontology, state)
    dialogue = OngoingDialogue(tracker, domains, stored)
    edits = written_values(ontology, dialogue.prediction.keys, given)
    aligned = stored.aligned(entries)
    if aligned and (continues or not aligned[0].is_replaced_by(entries)):
        memory, grown = aligned
        undone = {label: key for label, key in stored.written.items() if memory.written.get(label) != key}
        edits = {**undone, **edits}
    else:
        memory, grown = Memory(), len(History(entries).turns()) > len(stored.records)
        if not any(value for slots in given.values() for value in slots.values()):
            edits = {}
    memory, turns, read = _new_turns(memory, entries, action)
    if memory.belief is not stored.belief:
        dialogue = OngoingDialogue(tracker, domains, memory)
    dialogue.memory = memory

    from_nlu = isinstance(action, (list, tuple))
    if from_nlu and turns:
        turns[-1] = turns[-1]._replace(acts=action)
    elif from_nlu:
        edits.update(informed_values(ontology, action))
    # The caller's values stand over the turns that they have seen, and the newest turn stands over theirs.
    newest = turns[-1:] if grown or memory.ahead else []
    for turn in turns[: len(turns) - len(newest)]:
        dialogue.hear(turn)
    dialogue.write(edits)
    for turn in newest:
        dialogue.hear(turn)

    memory, prediction = dialogue.memory, dialogue.prediction
    acts = action if from_nlu else [list(act) for act in memory.acts]
    kept = {**vars(memory.up_to(read, entries, tracker.checkpoint.model.horizon)), "requests": {}}
    state["belief_state"] = ontology.state(prediction.keys, database=spelling == "database")
    state["user_action"], state["request_state"] = acts, with_requests(memory.requests, acts, ontology)
    if confidence:
        state.update(uncertainty_fields(tracker, prediction, acts))
    state[MEMORY] = kept
    return prediction


def _new_turns(memory: Memory, entries: list[Any], action: Any) -> tuple[Memory, list[HistoryTurn], int]:
    """The turns to track, and how many entries will then have been read."""
    history, length = History(entries, memory.system_first), len(entries)
    turns, (end, unanswered) = history.turns(memory.read), history.unanswered(memory.read)
    ahead = isinstance(action, str) and action != _last_words(history)
    if memory.ahead and (turns or ahead):
        only_repeated = len(turns) == 1 and turns[0].exchange.system and not (unanswered or ahead)
        if turns and ExchangeMark.of(turns[0]).user == Record(*memory.records[-1]).user_mark and not only_repeated:
            del turns[0]
        else:  # It was never written down.
            memory = replace(memory, records=memory.records[:-1])
    if ahead:
        turns.append(HistoryTurn(length, Exchange(unanswered, action)))
    read = length if ahead or not unanswered else end
    still_ahead = memory.ahead and not turns and end == memory.read
    return replace(memory, ahead=ahead or still_ahead), turns, read


def _last_words(history: History) -> Any:
    """What the last entry holds, if it is the user's."""
    last = len(history.entries) - 1
    return history.content(last) if last >= 0 and history.is_users(last) else None


def _recall(ontology: Ontology, state: Mapping[str, Any]) -> Memory:
    """The requests are those of ``request_state``, which a caller may have changed."""
    stored = state.get(MEMORY) or {}
    memory = Memory(**stored) if not stored or "records" in stored else migrated(stored, state, ontology)
    return replace(memory, requests=with_requests(state.get("request_state") or {}, [], ontology))
