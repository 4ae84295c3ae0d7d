"""Our tracker beside the baselines, in one run, on the same dialogues and threads."""

from __future__ import annotations

from typing import Any, Sequence

import numpy as np
from tqdm.auto import tqdm

from ..data.dialogues import Dialogue, Exchange
from ..tracking.tracker import Tracker
from .timing import in_new_process, seconds, timed_updates

_BATCHED_ROUNDS = 3


def measure_speed(
    tracker: Tracker, loading: dict[str, Any], dialogues: Sequence[Dialogue], bert_name: str, t5_name: str
) -> dict[str, Any]:
    """``loading`` loads the tracker again in a new process. The three take turns, so that they share any noise."""
    from .baselines import BertPass, T5Generation

    bert, t5 = BertPass(bert_name, tracker.device), T5Generation(t5_name, tracker.device)
    times: dict[str, list[float]] = {"ours": [], "bert": [], "t5": []}
    for number, dialogue in enumerate(tqdm([dialogues[-1], *dialogues], unit="dialogue", disable=None, leave=False)):
        found = {
            "ours": timed_updates(tracker, dialogue.exchanges)[0],
            "bert": [seconds(bert.run, [tokens]) for tokens in bert.inputs(dialogue)],
            "t5": [seconds(t5.run, *turn) for turn in t5.inputs(dialogue)],
        }
        if number:  # The first round warms up.
            times = {name: [*own, *found[name]] for name, own in times.items()}

    exchanges = [dialogue.exchanges for dialogue in dialogues]
    inputs = [tokens for dialogue in dialogues for tokens in bert.inputs(dialogue)]
    rounds = [(seconds(_track, tracker, exchanges), seconds(bert.run, inputs)) for _ in range(_BATCHED_ROUNDS)]
    load, memory = in_new_process(_load_and_track, loading, exchanges)
    return {
        "turns": len(inputs),
        "milliseconds": {name: (1000 * np.percentile(own, [50, 95])).tolist() for name, own in times.items()},
        "turns_a_second": dict(zip(("ours", "bert"), (len(inputs) / np.median(rounds, 0)).tolist())),
        "load_seconds": load,
        "peak_megabytes": memory,
    }


def _track(tracker: Tracker, dialogues: Sequence[Sequence[Exchange]]) -> None:
    for turns in tracker.predict(dialogues):
        for turn in turns:
            tracker.ontology.state(turn.keys)


def _load_and_track(loading: dict[str, Any], dialogues: Sequence[Sequence[Exchange]]) -> float:
    loaded = []
    load = seconds(lambda: loaded.append(Tracker.from_pretrained(**loading)))
    _track(loaded[0], dialogues)
    for exchanges in dialogues:
        timed_updates(loaded[0], exchanges)
    return load
