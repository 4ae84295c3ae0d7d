"""From the network's logits to readings: the few events that are likely, each with its value's key."""

from __future__ import annotations

import math
from typing import Iterator, NamedTuple, Sequence

import numpy as np

from ..modeling.layers.spans import MAX_SPAN_TOKENS
from ..modeling.network import KEEP, Event
from ..ontology.mentions import MentionFinder
from ..text.types import is_relative
from .reading import Reading
from .turns import Turn

_UNLIKELY = math.log(0.005)
_FAINT_END = 0.02
_HEARD = 0.3
"""A span that is this likely, beside the likeliest event, counts as a mention of its value."""


class Logits(NamedTuple):
    """The fields of ``Output`` that a state depends on."""

    events: np.ndarray
    acts: np.ndarray
    stops: np.ndarray


class Interpreter:
    _spell = staticmethod(Turn.typed)

    def __init__(self, events: Sequence[Event], slots: Sequence[int], finder: MentionFinder, holds: bool) -> None:
        """``events`` names the logits' first columns, and ``slots`` has the ontology's position of each row.

        Where the network ``holds``, any copy may be void, so an event is judged beside the likeliest that is no copy.
        """
        self._events, self._slots, self._finder, self._holds = events, slots, finder, holds

    def __call__(
        self, logits: Logits, dialogues: Sequence[Sequence[Turn]], seen: Sequence[Sequence[Turn]]
    ) -> list[list[Reading]]:
        """``seen`` has the exchanges whose mentions and tokens were scored. ``dialogues`` are their last ones."""
        rivals = np.delete(logits.events, np.s_[1 : 1 + len(self._slots)], -1) if self._holds else logits.events
        relative = logits.events - rivals.max(-1, keepdims=True)
        likely = relative > _UNLIKELY
        if self._events[0] == KEEP:
            changing = self._may_change(likely)
            likely &= changing
            likely[..., :1] = changing
        acts = (1 / (1 + np.exp(-logits.acts))).tolist()
        readings = [
            [Reading({}, turn_acts, turn.said(), turn.heard(), turn.silent, {}) for turn_acts, turn in zip(*pair)]
            for pair in zip(acts, dialogues)
        ]
        mentioned = [[mention.key for turn in turns for mention in turn.mentions] for turns in seen]
        fixed, spans = len(self._events), relative.shape[-1] - logits.stops.shape[-1]
        places = np.unravel_index(np.flatnonzero(likely), likely.shape)  # Many times as fast as `nonzero`.
        for row, at, slot, column, score in zip(*(axis.tolist() for axis in places), relative[places].tolist()):
            if at >= len(readings[row]):
                continue
            reading, position = readings[row][at], self._slots[slot]
            odds = reading.events.setdefault(position, {})
            if column < spans:
                event = self._events[column] if column < fixed else mentioned[row][column - fixed]
                odds[event] = odds.get(event, 0.0) + math.exp(score)
                if self._holds and isinstance(event, str) and is_relative(event):
                    copies = logits.events[row, at, slot, 1 : 1 + len(self._slots)].tolist()
                    reading.sources[position] = dict(zip(self._slots, copies))
                continue
            turn, first = _place(seen[row], column - spans)
            stops = logits.stops[row, at, slot] if logits.stops.ndim > 2 else logits.stops[row]
            for last, chance in _ends(turn, first, stops[column - spans :]):
                key, share = self._finder.link(position, self._spell(turn, first, last)), math.exp(score) * chance
                odds[key] = odds.get(key, 0.0) + share
                if turn is dialogues[row][at] and share > _HEARD:
                    said = reading.said | {key} if first >= turn.user_start else reading.said
                    readings[row][at] = reading = reading._replace(said=said, heard=reading.heard | {key})
        return readings

    def _may_change(self, likely: np.ndarray) -> np.ndarray:
        """[..., S, 1]: whether a slot has a likely event other than keeping its value or copying itself."""
        staying = likely[..., 0].astype(int) + likely[..., 1 : 1 + len(self._slots)].diagonal(0, -2, -1)
        return (likely.sum(-1) > staying)[..., None]


def _place(turns: Sequence[Turn], token: int) -> tuple[Turn, int]:
    for turn in turns:
        if token < len(turn.tokens):
            break
        token -= len(turn.tokens)
    return turn, token


def _ends(turn: Turn, first: int, stops: np.ndarray) -> Iterator[tuple[int, float]]:
    """The likely last tokens of a span, with their chances. ``stops`` starts at its first."""
    end = turn.user_start if first < turn.user_start else len(turn.tokens)
    lasts = [last for last in range(first, min(end, first + MAX_SPAN_TOKENS)) if last in turn.lasts]
    going = 1.0
    for last in lasts:
        stop = 1.0 if last == lasts[-1] else 0.5 + 0.5 * math.tanh(stops[last - first] / 2)
        if going * stop > _FAINT_END:
            yield last, going * stop
        going *= 1 - stop
        if going < _FAINT_END:
            return
