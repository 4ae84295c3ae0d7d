"""What a version's labels say to the questions that its head will be asked."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple, Sequence

from convlab_topk_dst.data.dialogues import Dialogue
from convlab_topk_dst.decoding.conventions.head import Features
from convlab_topk_dst.decoding.conventions.questions import Arrivals, Question, TrackedExchange
from convlab_topk_dst.decoding.decoder import Prediction
from convlab_topk_dst.decoding.venues import Venues
from convlab_topk_dst.ontology.slots import EMPTY
from convlab_topk_dst.tracking.tracker import Tracker


class Answer(NamedTuple):
    """A question about a slot that held its gold value, and the gold value after the exchange."""

    words: Features
    question: Question
    key: str
    spoilt: bool
    """Another slot of the turn has a label that the tracker missed, or lacks what the user said."""


def gold_answers(tracker: Tracker, dialogues: Sequence[Dialogue], found: Sequence[list[Prediction]]) -> list[Answer]:
    """``found`` has the tracker's own predictions. A gold value that is no option teaches nothing."""
    ontology, venues, answers = tracker.ontology, Venues(tracker.ontology), []
    key_of = lru_cache(maxsize=None)(lambda at, value: ontology.key(value, ontology.slots[at]))
    for dialogue, turns in zip(dialogues, found):
        before, held = tracker.decoder.start(), [EMPTY] * len(ontology.slots)
        arrivals: Arrivals = {}
        for exchange, state, after in zip(dialogue.exchanges, dialogue.states, turns):
            values = [(state or {}).get(slot.domain, {}).get(slot.name, EMPTY) for slot in ontology.slots]
            gold = [key_of(at, value) for at, value in enumerate(values)]
            scene = TrackedExchange(ontology, venues, exchange, before, after, arrivals)
            words = scene.words()
            stated = {at for at, arrival in scene.arrivals.items() if arrival.source == "user"}
            wrong = {at for at, key in enumerate(gold) if key != after.keys[at] and (key != EMPTY or at in stated)}
            for at, key in enumerate(gold):
                question = scene.ask(at, held[at])
                if question and key in question.options:
                    answers.append(Answer(words, question, key, bool(wrong - {at})))
            before, held, arrivals = after, gold, scene.arrivals
    return answers
