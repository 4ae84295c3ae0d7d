"""Each feature, through the interface that users call. Every figure is in milliseconds."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from tempfile import TemporaryDirectory
from typing import Any, Callable, Iterator, Mapping, Sequence

import numpy as np

from ..data.corpus import Corpus
from ..data.dialogues import Dialogue
from ..errors import TrackerError
from ..pipeline.state import new_state, update_state
from ..runtime.graph_store import FOLDER_SETTING
from ..tracking.tracker import Tracker
from .timing import seconds

Timings = Iterator["tuple[str, float]"]
_AT_ONCE, _TURNS_AT_ONCE, _FEW = 500, 4, 20
_SCHEMA_SIZES = (30, 90, 1000)


def of_tracker(tracker: Tracker, dialogues: Sequence[Dialogue], everyone: Sequence[Dialogue]) -> Timings:
    """It adds values to the tracker."""
    raw, turns = list(map(_unified, dialogues)), sum(len(dialogue.exchanges) for dialogue in dialogues)
    _updates(tracker, dialogues[:1])
    yield "update, a turn", _updates(tracker, dialogues)
    for method in (tracker.track, tracker.track_probabilities):
        yield f"{method.__name__}, a turn", 1000 * sum(seconds(method, dialogue) for dialogue in raw) / turns
    yield "track_batch, a turn", 1000 * seconds(tracker.track_batch, raw) / turns
    yield f"update, in the first {_TURNS_AT_ONCE} turns", _updates(tracker, dialogues, turns=_TURNS_AT_ONCE)
    crowd = everyone[:_AT_ONCE]
    yield f"the same, as {len(crowd)} dialogues take turns", _updates_in_turn(tracker, crowd)
    slot = next(slot for slot in tracker.ontology.slots if slot.kind == "text" and slot.values)
    with suppress(TrackerError):  # A paper preset takes no more values.
        yield "add_values, one name", _median(lambda name: tracker.add_values(slot.domain, slot.name, [name]))


def of_command(options: Mapping[str, Any], dialogue: Dialogue) -> Timings:
    """The whole process, with these flags. The first finds no graph in its cache, as on a new machine."""
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items() if value is not None]
    command, line = [sys.executable, "-m", "convlab_topk_dst", "track", *flags], json.dumps(_unified(dialogue))
    with TemporaryDirectory() as cache:
        environment = {**os.environ, FOLDER_SETTING: cache}
        track = partial(subprocess.run, command, input=line.encode(), env=environment, capture_output=True, check=True)
        yield "the first track command", 1000 * seconds(track)
        yield "a later one", 1000 * seconds(track)


def of_schemas(corpus: Corpus, dialogues: Sequence[Dialogue], options: dict[str, Any]) -> Timings:
    """With the checkpoint ``general``, on the data's own ontology and on larger schemas that repeat its domains."""
    tracker = Tracker.from_schema(corpus.ontology, **options)
    yield "from_schema", _median(lambda _: Tracker.from_schema(corpus.ontology, **options))
    yield "fit, 20 dialogues", 1000 * seconds(tracker.fit, list(map(_unified, dialogues[:_FEW])))
    for size in _SCHEMA_SIZES:
        tracker = Tracker.from_schema(_repeated(corpus, size), **options)
        slots, some = len(tracker.ontology.slots), tracker.ontology.domains[:2]
        yield f"update, a schema of {slots:,} slots", _updates(tracker, dialogues[:5])
        yield "the same, with two of its domains", _updates(tracker, dialogues[:5], some)


def _updates(
    tracker: Tracker, dialogues: Sequence[Dialogue], domains: Sequence[str] | None = None, turns: int | None = None
) -> float:
    times = []
    for dialogue in dialogues:
        state = new_state(tracker)
        times += [_update(tracker, state, exchange, domains) for exchange in dialogue.exchanges[:turns]]
    return float(np.median(times))


def _updates_in_turn(tracker: Tracker, dialogues: Sequence[Dialogue]) -> float:
    states, times = [new_state(tracker) for _ in dialogues], []
    for turn in range(_TURNS_AT_ONCE):
        going = (pair for pair in zip(states, dialogues) if turn < len(pair[1].exchanges))
        times += [_update(tracker, state, dialogue.exchanges[turn]) for state, dialogue in going]
    return float(np.median(times))


def _update(
    tracker: Tracker, state: dict[str, Any], exchange: Sequence[str], domains: Sequence[str] | None = None
) -> float:
    system, user = exchange
    state["history"] += [["sys", system], ["user", user]]
    return 1000 * seconds(update_state, tracker, state, user, False, domains)


def _median(work: Callable[[str], Any]) -> float:
    return 1000 * float(np.median([seconds(work, name) for name in ("Quillon", "Marrowby", "Tessaly")]))


def _unified(dialogue: Dialogue) -> dict[str, Any]:
    turns: list[dict[str, Any]] = []
    for (system, user), state in zip(dialogue.exchanges, dialogue.states):
        turns += [{"speaker": "system", "utterance": system}, {"speaker": "user", "utterance": user, "state": state}]
    return {"turns": turns, "domains": list(dialogue.domains)}


def _repeated(corpus: Corpus, size: int) -> dict[str, Any]:
    ontology: dict[str, Any] = {"state": {}, "domains": {}}
    for number, domain in enumerate(islice(cycle(corpus.empty_state), size)):
        if sum(map(len, ontology["state"].values())) < size:
            ontology["state"][f"{domain} {number}"] = corpus.empty_state[domain]
            ontology["domains"][f"{domain} {number}"] = corpus.ontology.get("domains", {}).get(domain, {})
    return ontology
