"""What each step learns from. It follows from the step's number alone, so other processes can prepare it ahead."""

from __future__ import annotations

import os
import sys
from random import Random
from typing import Iterator, NamedTuple

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from ..modeling.batch import Batch
from ..modeling.schema import Scope
from ..storage.checkpoint import Checkpoint
from .augmentation import Augmenter
from .examples import Examples
from .labels import Example, domains_of, without
from .presets import TrainingConfig
from .targets import Targets

_OTHER_DOMAINS = 2
"""With a large ontology a part runs its dialogues' own domains, and this many more of those that they label."""
_MOST_WORKERS = 6


class Part(NamedTuple):
    """The examples that go through the network side by side."""

    batch: Batch
    targets: Targets
    scope: Scope | None

    def to(self, device: torch.device) -> Part:
        return Part(self.batch.to(device), self.targets.to(device), self.scope)


class Step(NamedTuple):
    parts: list[Part]
    turns: int
    seed: int
    """For torch's dropout."""


class _Draw(NamedTuple):
    example: Example
    unlabelled: set[str]


class Steps(Dataset):
    """One process's share of each step of a run."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        examples: Examples,
        config: TrainingConfig,
        process: tuple[int, int],
        multiple: int,
    ) -> None:
        """``process`` is this one's number and how many there are. Tokens are padded to a ``multiple``."""
        self._checkpoint, self._examples, self._config = checkpoint, examples, config
        (self._process, self._processes), self._multiple = process, multiple
        self._augment = Augmenter(checkpoint, config)
        self.per_epoch = examples.count_batches(
            config.batch_size * self._processes, config.batch_tokens * self._processes
        )
        self._epoch: tuple[int, list[np.ndarray]] = -1, []

    def load(self, numbers: range, device: torch.device) -> Iterator[Step]:
        """A GPU would wait for one core to read text. Workers are forked, since a featurizer cannot be pickled."""
        workers = 0
        if device.type == "cuda" and sys.platform == "linux":
            workers = max(min(len(os.sched_getaffinity(0)) // self._processes - 1, _MOST_WORKERS), 0)
        return self._load(numbers, workers, pinned=device.type == "cuda")

    def _load(self, numbers: range, workers: int, *, pinned: bool) -> Iterator[Step]:
        context = "fork" if workers else None
        yield from DataLoader(
            self, None, sampler=numbers, num_workers=workers, pin_memory=pinned, multiprocessing_context=context
        )

    def __getitem__(self, number: int) -> Step:
        random = Random(f"{self._config.seed} {number} {self._process}")
        seed, places = random.getrandbits(63), self._places(number)
        # A process for which a small batch leaves nothing repeats an example, to keep in step with the others.
        share = places[self._process % len(places) :: self._processes]
        draws = [self._draw(place, random) for place in share]
        size = self._config.part_size or len(share)
        parts = [self._part(draws[at : at + size], random) for at in range(0, len(share), size)]
        return Step(parts, sum(len(draw.example.turns) for draw in draws), seed)

    def _draw(self, place: int, random: Random) -> _Draw:
        dialogue, first = self._examples[place]
        return _Draw(self._augment(dialogue, first, random), self._examples.unlabelled(place))

    def _part(self, draws: list[_Draw], random: Random) -> Part:
        model, ontology = self._checkpoint.model, self._checkpoint.ontology
        examples = [without(draw.example, draw.unlabelled, ontology) for draw in draws]
        batch = self._checkpoint.featurizer.batch([example.turns for example in examples], multiple=self._multiple)
        labelled = [domain for domain in ontology.domains if any(domain not in draw.unlabelled for draw in draws)]
        others = random.choices(labelled or ontology.domains, k=_OTHER_DOMAINS)
        scope = model.narrow([*domains_of(examples, ontology), *others])
        slots = scope.slots.tolist() if scope else range(len(ontology.slots))
        return Part(batch, Targets.of(examples, batch, model.events(scope), slots), scope)

    def _places(self, number: int) -> np.ndarray:
        config, (epoch, place) = self._config, divmod(number, self.per_epoch)
        if self._epoch[0] != epoch:
            random, by_tokens = np.random.default_rng([config.seed, epoch]), bool(config.batch_tokens)
            self._epoch = epoch, self._examples.batches(self.per_epoch, by_tokens, config.emphasis, random, epoch)
        return self._epoch[1][place]
