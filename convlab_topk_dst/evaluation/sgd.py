"""The Schema-Guided Dialogue data's own rule: each service of a turn is scored apart, and free text fuzzily."""

from __future__ import annotations

import math
import re
from statistics import fmean
from typing import Any, Sequence

from rapidfuzz import fuzz

from ..data.corpus import Corpus
from ..data.dialogues import Dialogue, State
from ..errors import TrackerError


def require_frames(corpus: Corpus, dialogues: Sequence[Dialogue]) -> None:
    """A frame is one of the services that a user turn's ``active_intent`` names."""
    services = {service for dialogue in dialogues for named in dialogue.services for service in named}
    if not services:
        raise TrackerError(f"SGD's rule needs each user turn's 'active_intent', and {corpus.name} has none")
    for service in sorted(services):
        if service not in corpus.empty_state:
            raise TrackerError(f"an 'active_intent' in {corpus.name} names {service!r}, which its ontology lacks")
        for slot in corpus.empty_state[service]:
            if (service, slot) not in corpus.categorical:
                raise TrackerError(f"SGD's rule needs 'is_categorical', which the ontology lacks for {service}/{slot}")


def score_frames(corpus: Corpus, dialogues: Sequence[Dialogue], predicted: Sequence[State]) -> dict[str, Any]:
    """``predicted`` has a state for each user turn. A service is seen if the train split has a value for it."""
    require_frames(corpus, dialogues)
    train = (state for dialogue in corpus.dialogues if dialogue.split == "train" for state in dialogue.states)
    seen = {service for state in train for service, slots in (state or {}).items() if any(slots.values())}
    turns = (pair for dialogue in dialogues for pair in zip(dialogue.services, dialogue.states))
    frames: dict[str, list[tuple[float, list[float]]]] = {}
    for (services, gold), guess in zip(turns, predicted):
        for service in services:
            theirs, ours = (gold or {}).get(service, {}), guess.get(service, {})
            scores = {
                slot: _match(theirs.get(slot, ""), ours.get(slot, ""), corpus.categorical[service, slot])
                for slot in corpus.empty_state[service]
            }
            filled = [score for slot, score in scores.items() if theirs.get(slot)]
            frames.setdefault(service, []).append((math.prod(scores.values()), filled))

    def tally(services: Sequence[str]) -> dict[str, Any]:
        scored = [frame for service in services for frame in frames[service]]
        averages = [fmean(filled) for _, filled in scored if filled]
        return {
            "services": len(services),
            "frames": len(scored),
            "joint_goal_accuracy": fmean(joint for joint, _ in scored) if scored else None,
            "average_goal_accuracy": fmean(averages) if averages else None,
        }

    return {
        "all": tally(list(frames)),
        "seen": tally([service for service in frames if service in seen]),
        "unseen": tally([service for service in frames if service not in seen]),
        "by_service": {service: {**tally([service]), "seen": service in seen} for service in sorted(frames)},
    }


def _match(gold: str, predicted: str, categorical: bool) -> float:
    if not gold or not predicted:
        return float(gold == predicted)
    spellings = gold.split("|")
    if categorical:
        return float(spellings[0] == predicted)
    return max(round(fuzz.token_sort_ratio(spelling, predicted, processor=_plain)) for spelling in spellings) / 100


def _plain(text: str) -> str:
    """As fuzzywuzzy, which SGD's scorer calls, prepares text: it drops Latin-1's upper half, and so most accents."""
    return re.sub(r"\W", " ", re.sub("[\x80-\xff]", "", text)).lower().strip()
