"""What each step learns from. It follows from the step's number alone, so a resumed run repeats the original."""

from __future__ import annotations

import re
from random import Random
from typing import Iterator, NamedTuple, Sequence, cast

import torch
from torch import Tensor, nn

from ..data.dialogues import Exchange
from ..modeling.batch import Batch
from ..modeling.descriptions import Description, general_schema, texts
from ..modeling.general import GeneralModel, without_cpu_autocast
from ..modeling.layers.attention import Cache
from ..modeling.network import Network
from ..modeling.schema import Schema
from ..ontology.slots import Ontology
from ..runtime.inputs import Featurizer
from ..runtime.turns import Turn
from ..storage.checkpoint import Checkpoint
from .loss import summed_loss
from .samples import Passage, Row, Sample
from .settings import TrainingConfig
from .targets import TargetFinder, Targets

_MARKS = re.compile(r"[.,?!]+(?=\s|$)")
_LOWER_CASE = 0.25
_KEPT_ONTOLOGIES = 128
_MULTIPLE = 8
"""Of a row's tokens, so that the encoder meets few shapes: in bf16 a CPU compiles a kernel for each."""


class Part(NamedTuple):
    batch: Batch
    schema: Schema
    description: Description
    targets: Targets


class Step(NamedTuple):
    parts: list[Part]
    seed: int
    """For torch's dropout."""


class _Prepared(NamedTuple):
    ontology: Ontology
    featurizer: Featurizer
    schema: Schema
    description: Description


class Steps:
    """One process's share of each step. ``rows`` are all that the run learns from, in order, so it has one epoch."""

    def __init__(
        self, checkpoint: Checkpoint, rows: Sequence[Row], config: TrainingConfig, process: tuple[int, int] = (0, 1)
    ) -> None:
        """``process`` is this one's number and how many there are."""
        self._checkpoint, self._rows, self._config = checkpoint, rows, config
        self._process, self._processes = process
        self._prepared: dict[int, _Prepared] = {}
        self.per_epoch = max(len(rows) // config.batch_size, 1)

    def load(self, numbers: range, device: torch.device) -> Iterator[Step]:
        size = self._config.batch_size
        for number in numbers:
            places = range(number * size, (number + 1) * size)[self._process % size :: self._processes]
            parts = [self._row(place % len(self._rows), Random(f"{self._config.seed} {place}")) for place in places]
            yield Step(parts, Random(f"{self._config.seed} {number} {self._process}").getrandbits(63))

    def _row(self, place: int, random: Random) -> Part:
        sample = self._rows[place](random)
        sample = sample._replace(passages=[self._retyped(passage, random) for passage in sample.passages])
        _, featurizer, schema, description = self._prepare(sample.ontology)
        featurizer, window = featurizer.on(sample.today), self._checkpoint.model.config.window
        turns = [featurizer.turn(exchange) for passage in sample.passages for exchange in passage.exchanges]
        turns = [self._drop_words(turn, random) for turn in self._hide_mentions(turns, sample, random)]
        finder = TargetFinder(sample.ontology, schema, turns, window)
        for passage in sample.passages:
            finder.add(passage)
        batch = featurizer.in_a_row(turns, [len(passage.exchanges) for passage in sample.passages], window)
        return Part(batch.padded(_MULTIPLE), schema, description, finder.targets())

    def _prepare(self, ontology: Ontology) -> _Prepared:
        """Rows may share an ontology, and a large one takes longer to prepare than its row."""
        if id(ontology) not in self._prepared:
            if len(self._prepared) == _KEPT_ONTOLOGIES:
                self._prepared.clear()
            featurizer, schema = self._checkpoint.featurizer.for_ontology(ontology), general_schema(ontology)
            tokens = list(map(featurizer.tokens, texts(schema, ontology.descriptions)))
            self._prepared[id(ontology)] = _Prepared(ontology, featurizer, schema, Description.of(schema, tokens))
        return self._prepared[id(ontology)]

    def _retyped(self, passage: Passage, random: Random) -> Passage:
        """The user's words, without capitals or punctuation."""
        exchanges = passage.exchanges
        if random.random() < _LOWER_CASE:
            exchanges = [Exchange(system, user.lower()) for system, user in exchanges]
        if random.random() < self._config.punctuation_dropout:
            exchanges = [Exchange(system, _MARKS.sub("", user)) for system, user in exchanges]
        return passage._replace(exchanges=exchanges)

    def _hide_mentions(self, turns: list[Turn], sample: Sample, random: Random) -> list[Turn]:
        """Leave some listed values to the candidates, which then learn from "cheap" to read "affordable"."""
        closed = (slot for slot in sample.ontology.slots if not slot.open and slot.family != "number")
        keys = [key for slot in closed for key in slot.listed]
        hidden = {key for key in keys if random.random() < self._config.mention_dropout}
        return [turn._replace(mentions=[m for m in turn.mentions if m.key not in hidden]) for turn in turns]

    def _drop_words(self, turn: Turn, random: Random) -> Turn:
        shape, share = self._checkpoint.model.shape, self._config.word_dropout
        kept = (shape.cls, shape.sep)
        tokens = [shape.unknown if random.random() < share and token not in kept else token for token in turn.tokens]
        return turn._replace(tokens=tokens)


class Objective(nn.Module):
    """A step's loss, for each of its turns. Several networks share the first one's encoder."""

    def __init__(self, models: Sequence[Network], config: TrainingConfig) -> None:
        super().__init__()
        self._models = cast("list[GeneralModel]", list(models))
        self.models, self._act_weight = nn.ModuleList(models), config.act_weight
        for other in self._models[1:]:
            other.share_encoding(self._models[0])

    def forward(self, step: Step) -> Tensor:
        losses = [loss for part in step.parts for loss in self._losses(part)]
        turns = sum(len(part.batch.turns) for part in step.parts)
        return torch.stack(losses).sum() / (turns * len(self._models))

    def _losses(self, part: Part) -> Iterator[Tensor]:
        device = self._models[0].encoder.words.weight.device
        batch, targets = part.batch.to(device), part.targets.to(device)
        with without_cpu_autocast():
            schemas = [model.describe(part.schema, part.description) for model in self._models]
        encoded = self._models[0].encode(batch, Cache(), schemas[0])
        for model, schema in zip(self._models, schemas):
            with without_cpu_autocast():
                output = model.score(encoded, batch, Cache(), schema)
            with torch.autocast(device.type, enabled=False):
                loss = summed_loss(output, targets, self._act_weight)
            yield loss
