"""Exchanges in, predictions out: the one inference path that `Tracker`, evaluation and ConvLab all use."""

from __future__ import annotations

from dataclasses import replace
from datetime import date
from typing import Iterable, Optional, Sequence, TypeVar, Union

import torch

from ..data.dialogues import Exchange, State, day_of, parse_day
from ..decoding.belief import calibrated
from ..decoding.conventions.following import Convention
from ..decoding.decoder import Prediction
from ..decoding.following import Follower
from ..decoding.settings import Decoding
from ..errors import TrackerError
from ..ontology.slots import Ontology
from ..runtime.engine import Engine
from ..runtime.hardware import pick_device, pick_precision
from ..storage.checkpoint import Checkpoint
from ..storage.conventions import DEFAULT, pick_head
from ..support.settings import require_choice
from .pieces import Pieces

Domains = Optional[Iterable[str]]
Today = Union[date, str, None]
NOW = "now"
"""The ``today`` that follows the clock."""
_Self = TypeVar("_Self", bound="TrackerCore")


class TrackerCore:
    """The members of ``Tracker`` that serve the rest of this package, and are not public."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        device: str | torch.device | None = None,
        precision: str = "auto",
        spelling: str = "labels",
        today: Today = None,
        conventions: str = DEFAULT,
    ) -> None:
        require_choice("spelling", spelling, ("labels", "database"))
        self._options = device, precision, spelling, today, conventions
        self.conventions = conventions
        self._database = spelling == "database"
        self._today = _reference_date(today, checkpoint) or (NOW if checkpoint.ontology.follows_clock else None)
        self.device = pick_device(device)
        self.precision = pick_precision(precision, self.device)
        self._use(checkpoint)

    def _use(self, checkpoint: Checkpoint, twin: Engine | None = None) -> None:
        self._engine = checkpoint.assembly.engine(
            checkpoint.model, checkpoint.featurizer, self.device, self.precision, twin
        )
        self._decode_as(checkpoint)

    @property
    def today(self) -> date | None:
        return date.today() if isinstance(self._today, str) else self._today

    @property
    def engine(self) -> Engine:
        return self._engine.on(self.today)

    @property
    def follower(self) -> Follower:
        return self.checkpoint.assembly.follower(self.engine, self.decoder, self.ontology)

    def _decode_as(self, checkpoint: Checkpoint) -> None:
        head = pick_head(checkpoint.conventions, self.conventions)
        self.checkpoint, self.decoder = (
            checkpoint,
            checkpoint.assembly.decoder(checkpoint.ontology, checkpoint.decoding),
        )
        self.ontology = head.respelled(checkpoint.ontology) if head else checkpoint.ontology
        self.convention = Convention(checkpoint.ontology, self.decoder, head)

    def predict(self, dialogues: Sequence[Sequence[Exchange]], domains: Domains = None) -> list[list[Prediction]]:
        """Every exchange of every dialogue, each from the belief that the last one left."""
        scope, days = self.ontology.scope(domains), list(map(day_of, dialogues))
        found = {}
        for day in dict.fromkeys(days):
            tracker = self.on(day)
            pieces = Pieces([one for one, its_day in zip(dialogues, days) if its_day == day], tracker.engine.featurizer)
            turns = tracker.follower.predict(pieces.dialogues, scope)
            found[day] = iter(pieces.by_turn(list(map(self.convention.follow, pieces.dialogues, turns))))
        return [next(found[day]) for day in days]

    def state(self, prediction: Prediction) -> State:
        return self.ontology.state(prediction.keys, self._database)

    def likeliest(self, prediction: Prediction, top: int) -> dict[str, dict[str, dict[str, float]]]:
        """The chosen value has its calibrated confidence, and the others share the rest."""
        decoding, items = self.checkpoint.decoding, []
        for slot, key, chance, values in zip(self.ontology.slots, *prediction[:3]):
            sure = calibrated(chance, decoding.confidence)
            others = {other: weight for other, weight in values.items() if weight and other != key}
            total = sum(others.values())
            shares = {other: (1 - sure) * weight / total for other, weight in others.items()}
            ranked = [(key, sure), *sorted(shares.items(), key=lambda pair: -pair[1])][:top]
            items.append({slot.spell(candidate, self._database): share for candidate, share in ranked})
        return self.ontology.nest(items)

    def on(self: _Self, today: Today) -> _Self:
        """One that reads dates from that day, or this one for ``None``."""
        if today is None:
            return self
        other = self._copy()
        other._today = _reference_date(today, self.checkpoint)
        return other

    def with_ontology(self: _Self, ontology: Ontology) -> _Self:
        """A general tracker's twin for another schema."""
        other = self._copy()
        other._use(self.checkpoint.with_ontology(ontology), self._engine)
        return other

    def decoded(self: _Self, decoding: Decoding) -> _Self:
        """A tracker with the same network and another decoding."""
        other = self._copy()
        other._decode_as(replace(self.checkpoint, decoding=decoding))
        return other

    def without(self: _Self, *rules: str) -> _Self:
        return self.decoded(self.checkpoint.decoding.without(*rules))

    def _copy(self: _Self) -> _Self:
        """``copy.copy`` would go through the pickled form."""
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other


def _reference_date(today: Today, checkpoint: Checkpoint) -> Today:
    if today is not None and checkpoint.ontology.normaliser < 2:
        raise TrackerError("this checkpoint's text rules, those of format 1, read no dates; leave out `today`")
    return today if today in (None, NOW) else parse_day(today)
