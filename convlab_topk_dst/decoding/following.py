"""The two ways to follow a dialogue: reading each exchange once, or reading all again with the last state."""

from __future__ import annotations

from functools import partial
from typing import Sequence, cast

import torch

from ..data.dialogues import Exchange
from ..modeling.paper import MOST_TOKENS
from ..ontology.slots import Ontology
from ..runtime.engine import Domains, Engine, Exchanges
from ..runtime.paper_inputs import PaperFeaturizer
from ..runtime.reading import Reading
from ..runtime.turns import Turn
from .decoder import Decoder, Prediction


class Follower:
    def __init__(self, engine: Engine, decoder: Decoder, ontology: Ontology) -> None:
        self._engine, self._decoder, self._ontology = engine, decoder, ontology

    def predict(self, dialogues: Exchanges, domains: Domains) -> list[list[Prediction]]:
        return self._engine.spread(partial(self._follow, domains), dialogues, domains)

    def step(self, exchanges: Sequence[Exchange], before: Prediction, domains: Domains) -> Prediction:
        """The last exchange, given the outcome of the one before it."""
        return self._decoder.conclude(before, self._within(self._read_last(exchanges, before, domains), domains))

    def replay(self, turns: Sequence[Prediction]) -> list[Prediction] | None:
        """A dialogue that another decoder has followed, or ``None`` if the network must read it again."""
        return self._decoder.follow(turn.reading for turn in turns)

    def _follow(self, domains: Domains, dialogues: Exchanges, threads: int) -> list[list[Prediction]]:
        turns = [list(map(self._engine.featurizer.turn, exchanges)) for exchanges in dialogues]
        return [
            self._decoder.follow(self._within(reading, domains) for reading in readings)
            for readings in self._engine.read_dialogues(turns, threads, domains)
        ]

    def _read_last(self, exchanges: Sequence[Exchange], before: Prediction, domains: Domains) -> Reading:
        return self._engine.read_last(exchanges, domains)

    def _within(self, reading: Reading, domains: Domains) -> Reading:
        """Without the events and acts of the domains that are not in play."""
        if domains is None:
            return reading
        ontology, rows = self._ontology, self._ontology.rows
        others = set(ontology.domains) - set(domains)
        events = {at: odds for at, odds in reading.events.items() if rows[at].domain not in others}
        acts = [0.0 if act[1] in others else chance for act, chance in zip(ontology.acts, reading.acts)]
        return reading._replace(events=events, acts=acts)


class PaperFollower(Follower):
    @property
    def _featurizer(self) -> PaperFeaturizer:
        return cast(PaperFeaturizer, self._engine.featurizer)

    def replay(self, turns: Sequence[Prediction]) -> None:
        return None

    def _follow(self, domains: Domains, dialogues: Exchanges, threads: int) -> list[list[Prediction]]:
        turns, results = list(map(self._turns, dialogues)), [[self._decoder.start()] for _ in dialogues]
        for count in range(1, max(map(len, turns), default=0) + 1):
            going = [(result, dialogue) for result, dialogue in zip(results, turns) if len(dialogue) >= count]
            inputs = [[self._featurizer.with_history(dialogue[:count], result[-1].keys)] for result, dialogue in going]
            for (result, _), [reading] in zip(going, self._engine.read_dialogues(inputs, threads)):
                result.append(self._decoder.conclude(result[-1], self._within(reading, domains)))
        return [result[1:] for result in results]

    def _read_last(self, exchanges: Sequence[Exchange], before: Prediction, domains: Domains) -> Reading:
        whole = self._featurizer.with_history(self._turns(exchanges[-MOST_TOKENS:]), before.keys)
        return self._engine.read_dialogues([[whole]], torch.get_num_threads())[0][0]

    def _turns(self, exchanges: Sequence[Exchange]) -> list[Turn]:
        return [self._engine.featurizer.turn(exchange, find=False) for exchange in exchanges]
