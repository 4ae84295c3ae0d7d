"""A long exchange is read as several short ones, cut at the ends of sentences."""

from __future__ import annotations

import re
from itertools import chain, islice
from typing import Sequence

from ..data.dialogues import Exchange
from ..decoding.decoder import Prediction
from ..runtime.inputs import Featurizer

_USER_CHARACTERS, _SYSTEM_CHARACTERS = 250, 1000
"""The networks learn from short turns, and overlook a wish among many other sentences."""
_BREAKS = [re.compile(pattern) for pattern in (r"[.!?]\s+(?=[^a-z\d])|\n\s*\n", r"[.!?;]\s|\n", r"[,:]\s", r"\s")]
"""Where to cut, the best first."""


class Pieces:
    """``dialogues`` has the given ones, with each long exchange replaced by its pieces."""

    def __init__(self, dialogues: Sequence[Sequence[Exchange]], featurizer: Featurizer) -> None:
        self._pieces = [[split(exchange, featurizer) for exchange in dialogue] for dialogue in dialogues]
        self.dialogues = [list(chain.from_iterable(turns)) for turns in self._pieces]

    def by_turn(self, found: Sequence[Sequence[Prediction]]) -> list[list[Prediction]]:
        """From a prediction for each piece, one for each of the given exchanges."""
        return [
            [joined(list(islice(predictions, len(pieces)))) for pieces in turns]
            for turns, predictions in zip(self._pieces, map(iter, found))
        ]


def split(exchange: Exchange, featurizer: Featurizer) -> list[Exchange]:
    """The system's last piece is answered by the user's first."""
    *earlier, question = _cut(exchange.system, _SYSTEM_CHARACTERS, featurizer)
    answer, *later = _cut(exchange.user, _USER_CHARACTERS, featurizer)
    return [*(Exchange(text, "") for text in earlier), Exchange(question, answer), *(Exchange("", t) for t in later)]


def joined(predictions: Sequence[Prediction]) -> Prediction:
    """The state after the last piece, with the acts and the mentions of them all."""
    if len(predictions) == 1:
        return predictions[0]
    readings = [prediction.reading for prediction in predictions if not prediction.reading.silent]
    if not readings:
        return predictions[-1]
    reading = readings[-1]._replace(
        events={slot: odds for reading in readings for slot, odds in reading.events.items()},
        acts=[max(chances) for chances in zip(*(reading.acts for reading in readings))],
        said=frozenset().union(*(reading.said for reading in readings)),
        heard=frozenset().union(*(reading.heard for reading in readings)),
    )
    return predictions[-1]._replace(reading=reading)


def _cut(text: str, most_characters: int, featurizer: Featurizer) -> list[str]:
    """Halve the text until each part is short."""
    if len(text) <= most_characters and featurizer.fits(text):
        return [text]
    middle, margin = len(text) // 2, len(text) // 8
    breaks = ([found.end() for found in pattern.finditer(text, margin, len(text) - margin - 1)] for pattern in _BREAKS)
    place = min(next(filter(None, breaks), [middle]), key=lambda place: abs(place - middle))
    halves = text[:place].strip(), text[place:].strip()
    return [part for half in halves if half for part in _cut(half, most_characters, featurizer)] or [""]
