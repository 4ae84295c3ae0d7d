"""Fit a head to a version's answers."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import Sequence

import numpy as np
import torch
from scipy.sparse import csr_matrix
from torch.nn import functional

from convlab_topk_dst.decoding.conventions.head import Features, Head
from convlab_topk_dst.errors import TrackerError

from .answers import Answer

_WIDTH, _MOST_FEATURES, _FEWEST_USES = 32, 1500, 5
_BATCH, _EPOCHS, _FEWEST_STEPS = 256, 4, 100
_FRESH_RATE, _TUNING_RATE, _WEIGHT_DECAY, _DROPOUT = 0.01, 0.004, 0.5, 0.1
_SPOILT_WEIGHT = 0.25
"""Joint accuracy gains nothing from a right answer in a turn that is wrong anyway."""


def fit_head(answers: Sequence[Answer], start: Head | None = None) -> Head:
    """By maximum likelihood. A head that has a ``start`` keeps its features."""
    if not answers:
        raise TrackerError("the tracker finds none of the labels' values, so there are no conventions to learn")
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(0)
        head = start or _fresh(answers)
        vectors, output = (torch.tensor(array, requires_grad=True) for array in (head.vectors, head.output))
        _train(vectors, output, _AnswerRows(answers, head.index), _TUNING_RATE if start else _FRESH_RATE)
    # Rounded as they are stored, so that saving changes no state.
    return replace(head, vectors=_rounded(vectors), output=_rounded(output))


def _fresh(answers: Sequence[Answer]) -> Head:
    uses: Counter[str] = Counter()
    words: Counter[str] = Counter()
    for answer in answers:
        words.update(answer.words.keys())
        for features in (answer.question.context, *answer.question.options.values()):
            uses.update(features.keys())
    ranked = [*uses.most_common(), *words.most_common()]
    names = [name for name, count in ranked if count >= _FEWEST_USES][:_MOST_FEATURES]
    return Head(names, 0.05 * torch.randn(len(names), _WIDTH).numpy(), 0.3 * torch.randn(_WIDTH).numpy())


class _AnswerRows:
    """The answers as sparse rows. Each has the same number of options, of which some are only padding."""

    def __init__(self, answers: Sequence[Answer], index: dict[str, int]) -> None:
        options = [list(answer.question.options.values()) for answer in answers]
        self.width = max(map(len, options))
        self.contexts = _rows([{**answer.words, **answer.question.context} for answer in answers], index)
        padded = [rows + [{}] * (self.width - len(rows)) for rows in options]
        self.options = _rows([row for rows in padded for row in rows], index)
        self.padding = torch.arange(self.width) >= torch.tensor(list(map(len, options)))[:, None]
        self.targets = torch.tensor([list(answer.question.options).index(answer.key) for answer in answers])
        self.weights = torch.tensor([_SPOILT_WEIGHT if answer.spoilt else 1.0 for answer in answers])

    def loss(self, batch: np.ndarray, vectors: torch.Tensor, output: torch.Tensor) -> torch.Tensor:
        options = self.options[(batch[:, None] * self.width + np.arange(self.width)).ravel()]
        hidden = _embed(options, vectors).view(len(batch), self.width, -1)
        hidden = hidden + _embed(self.contexts[batch], vectors)[:, None]
        kept = functional.dropout(torch.ones_like(hidden[:, :1]), _DROPOUT)
        scores = ((hidden.relu() * kept) @ output).masked_fill(self.padding[batch], -torch.inf)
        return (functional.cross_entropy(scores, self.targets[batch], reduction="none") * self.weights[batch]).mean()


def _train(vectors: torch.Tensor, output: torch.Tensor, table: _AnswerRows, rate: float) -> None:
    count = len(table.targets)
    batches: list[torch.Tensor] = []
    while len(batches) < max(_EPOCHS * count / _BATCH, _FEWEST_STEPS):
        batches += torch.randperm(count).split(_BATCH)
    optimizer = torch.optim.AdamW([vectors, output], rate, weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, len(batches))
    for batch in batches:
        optimizer.zero_grad()
        table.loss(batch.numpy(), vectors, output).backward()
        optimizer.step()
        schedule.step()


def _rows(rows: Sequence[Features], index: dict[str, int]) -> csr_matrix:
    columns, strengths, ends = [], [], [0]
    for row in rows:
        known = [name for name in row if name in index]
        columns += [index[name] for name in known]
        strengths += [row[name] for name in known]
        ends.append(len(columns))
    return csr_matrix((strengths, columns, ends), (len(rows), len(index)), np.float32)


def _embed(rows: csr_matrix, vectors: torch.Tensor) -> torch.Tensor:
    columns, starts, strengths = map(torch.from_numpy, (rows.indices, rows.indptr[:-1], rows.data))
    return functional.embedding_bag(columns, vectors, starts, mode="sum", per_sample_weights=strengths)


def _rounded(weight: torch.Tensor) -> np.ndarray:
    return weight.detach().half().float().numpy()
