"""Our tracker beside the baselines, in one run, on the same dialogues and threads."""

from __future__ import annotations

import sys
from typing import Any, Callable, Sequence

import numpy as np
from tqdm.auto import tqdm

from ..data.dialogues import Dialogue, Exchange
from ..errors import TrackerError
from ..runtime import kernels
from ..tracking.tracker import Tracker
from .timing import import_seconds, in_new_process, seconds, timed_updates

_BATCHED_ROUNDS = 3


def measure_speed(
    tracker: Tracker, loading: dict[str, Any], dialogues: Sequence[Dialogue], bert_name: str, t5_name: str
) -> dict[str, Any]:
    """``loading`` loads the tracker again in a new process. The rivals take turns, so that they share any noise."""
    from .baselines import BertPass, T5Generation

    bert, t5 = BertPass(bert_name, tracker.device), T5Generation(t5_name, tracker.device)
    int8_bert = _int8_bert(bert_name, tracker)
    times: dict[str, list[float]] = {}
    for number, dialogue in enumerate(tqdm([dialogues[-1], *dialogues], unit="dialogue", disable=None, leave=False)):
        found = {
            "ours": timed_updates(tracker, dialogue.exchanges)[0],
            "bert": [seconds(bert.run, [tokens]) for tokens in bert.inputs(dialogue)],
            "t5": [seconds(t5.run, *turn) for turn in t5.inputs(dialogue)],
        }
        if int8_bert:
            found["int8_bert"] = [seconds(int8_bert, tokens) for tokens in bert.inputs(dialogue)]
        if number:  # The first round warms up.
            times = {name: [*times.get(name, ()), *timings] for name, timings in found.items()}

    exchanges = [dialogue.exchanges for dialogue in dialogues]
    inputs = [tokens for dialogue in dialogues for tokens in bert.inputs(dialogue)]
    rounds = [(seconds(_track, tracker, exchanges), seconds(bert.run, inputs)) for _ in range(_BATCHED_ROUNDS)]
    load, memory = in_new_process(_load_and_track, loading, exchanges)
    return {
        "turns": len(inputs),
        "milliseconds": {name: (1000 * np.percentile(timings, [50, 95])).tolist() for name, timings in times.items()},
        "turns_a_second": dict(zip(("ours", "bert"), (len(inputs) / np.median(rounds, 0)).tolist())),
        "load_seconds": load,
        "import_torch_seconds": import_seconds("torch"),
        "peak_megabytes": memory,
    }


def _int8_bert(name: str, tracker: Tracker) -> Callable[[list[int]], Any] | None:
    if tracker.device.type != "cpu" or not kernels.installed():
        return None
    from .rival import Int8BertPass

    try:
        return Int8BertPass(name, tracker.ontology).run
    except TrackerError as error:
        print(f"no int8 rival: {error}", file=sys.stderr)
        return None


def _track(tracker: Tracker, dialogues: Sequence[Sequence[Exchange]]) -> None:
    for turns in tracker.predict(dialogues):
        for turn in turns:
            tracker.ontology.state(turn.keys)


def _load_and_track(loading: dict[str, Any], dialogues: Sequence[Sequence[Exchange]]) -> float:
    """A machine's second load: the first was the benchmark's own."""
    loaded = []
    load = seconds(lambda: loaded.append(Tracker.from_pretrained(**loading)))
    _track(loaded[0], dialogues)
    for exchanges in dialogues:
        timed_updates(loaded[0], exchanges)
    return load
