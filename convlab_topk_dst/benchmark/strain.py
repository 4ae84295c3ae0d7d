"""A very long dialogue, very many dialogues, and a slot with very many values."""

from __future__ import annotations

from itertools import islice, product
from typing import Any, Sequence

import numpy as np

from ..data.dialogues import Dialogue, Exchange
from ..tracking.tracker import Tracker
from .timing import in_new_process, seconds, timed_updates

_TURNS, _VALUES = 500, 10_000
_SMALL_TALK = (
    Exchange("Is there anything else that I can do for you?", "Give me a moment, I am thinking about it."),
    Exchange("Of course, take all the time that you need.", "Thanks for waiting, I will not be long."),
)


def long_dialogue(tracker: Tracker, dialogues: Sequence[Dialogue]) -> dict[str, Any]:
    """A real opening, then small talk."""
    openings = [dialogue.exchanges[:1] for dialogue in dialogues]
    opening = max(zip(openings, tracker.predict(openings)), key=lambda pair: sum(map(bool, pair[1][0].keys)))[0]
    first = timed_updates(tracker, opening)[1]["belief_state"]
    times, state = timed_updates(tracker, [*opening, *(_SMALL_TALK[at % 2] for at in range(_TURNS - 1))])
    filled = [(domain, slot) for domain, slots in first.items() for slot, value in slots.items() if value]
    return {
        "milliseconds": {end: 1000 * float(np.median(times[end - 20 : end])) for end in (50, _TURNS)},
        "slots_of_turn_1": len(filled),
        "still_there": sum(state["belief_state"][domain][slot] == first[domain][slot] for domain, slot in filled),
    }


def many_dialogues(
    loading: dict[str, Any], dialogues: Sequence[Dialogue], copies: Sequence[int]
) -> list[dict[str, Any]]:
    """Seconds and peak memory to track copies of the dialogues in one call, each size in a fresh process."""
    exchanges = [dialogue.exchanges for dialogue in dialogues]
    rows = []
    for count in copies:
        spent, memory = in_new_process(_track_copies, loading, exchanges, count)
        rows.append({"turns": count * sum(map(len, exchanges)), "seconds": spent, "peak_megabytes": memory})
    return rows


def _track_copies(loading: dict[str, Any], exchanges: list[list[Exchange]], count: int) -> float:
    return seconds(Tracker.from_pretrained(**loading).predict, exchanges * count)


def many_values(tracker: Tracker, dialogues: Sequence[Dialogue]) -> dict[str, Any]:
    """Add made-up names to the largest slot, and say some of them in place of its real values."""
    texts = [slot for slot in tracker.ontology.slots if slot.kind == "text"]
    slot = max(texts, key=lambda slot: (not slot.sources, len(slot.database), len(slot.values)))
    syllables = ["".join(pair) for pair in product("bdfklmnprtvz", "aeiou")]
    names = [f"{a}{b}{c}x {c}{a}n" for a, b, c in islice(product(syllables, repeat=3), 0, 21 * _VALUES, 21)]
    position = tracker.ontology.index[slot.label]
    exchanges = [dialogue.exchanges for dialogue in dialogues]
    swapped: list[tuple[list[Exchange], str]] = []
    before = [time for dialogue in exchanges for time in timed_updates(tracker, dialogue)[0]]
    for dialogue, turns in zip(exchanges, tracker.predict(exchanges)):
        for at, (turn, (system, user)) in enumerate(zip(turns, dialogue)):
            old = slot.spell(turn.keys[position])
            if old and old in user.lower() and not (at and turns[at - 1].keys[position]):
                name = names[len(swapped) * 997 % _VALUES]
                swapped.append(([*dialogue[:at], Exchange(system, user.lower().replace(old, name))], name))

    adding = seconds(tracker.add_values, slot.domain, slot.name, names)
    after = [time for dialogue in exchanges for time in timed_updates(tracker, dialogue)[0]]
    states = [timed_updates(tracker, dialogue)[1]["belief_state"] for dialogue, _ in swapped]
    return {
        "slot": slot.label,
        "values": len(tracker.ontology.slots[position].values),
        "seconds_to_add": adding,
        "milliseconds": [1000 * float(np.median(times)) for times in (before, after)],
        "said": len(swapped),
        "found": sum(state[slot.domain][slot.name] == name for state, (_, name) in zip(states, swapped)),
    }
