"""Runs a checkpoint's network over exchanges: in batches, or one at a time against a cache."""

from __future__ import annotations

import copy
import math
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Callable, Iterator, NamedTuple, Sequence, Tuple

import numpy as np
import torch

from ..data.dialogues import Exchange
from ..modeling.batch import Batch
from ..modeling.layers.attention import Cache
from ..modeling.model import Output, StateModel
from .inputs import Featurizer, Turn
from .reading import KEEP, Reading

_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 512, 16384
"""On a CPU, larger batches fall out of the cache and run slower."""
_CHUNK_TOKENS, _INT8_CHUNK_TOKENS = 768, 128
"""ONNX Runtime starts fast enough for short chunks, which spare attention the later turns that it would mask."""
_CACHED_TOKENS = 8192
_UNLIKELY = math.log(0.005)

_Network = Callable[[Batch, Cache], Tuple[np.ndarray, np.ndarray]]
"""Gives the logits of events and of acts."""


class _Memory(NamedTuple):
    """The exchanges within the window, and their keys and values."""

    turns: Sequence[Turn] = ()
    tensors: dict[str, Any] | None = None
    next_turn: int = 0
    tokens: int = 0


class Engine:
    def __init__(self, model: StateModel, featurizer: Featurizer, device: torch.device, precision: str) -> None:
        self._device, self._featurizer = device, featurizer
        schema = model.schema
        self._model = copy.deepcopy(model, {id(schema): schema}).fix(device, precision)
        self._batch_tokens = _CPU_BATCH_TOKENS if device.type == "cpu" else _GPU_BATCH_TOKENS
        self._int8 = precision == "int8"
        self._chunk_tokens = _INT8_CHUNK_TOKENS if self._int8 else _CHUNK_TOKENS
        self._networks: dict[int, _Network] = {}
        self._network(torch.get_num_threads())
        self._window = self._model.config.window
        self.horizon = self._window * (self._model.shape.layers + 1) if self._model.config.windowed else 512
        """Each layer looks one window further back. Older exchanges cannot reach the newest."""
        self._events: list[int | str] = [KEEP, *range(len(schema.slots)), *schema.values]
        self._memories: dict[tuple[Exchange, ...], _Memory] = {}

    def read_dialogues(self, dialogues: Sequence[Sequence[Turn]]) -> list[list[Reading]]:
        """Every exchange of every dialogue."""
        threads = torch.get_num_threads()
        if self._int8:
            # A dialogue for each thread keeps the cores busier than all threads on each small operation do.
            network = self._network(1 if len(dialogues) > 2 * threads else threads)
            with ThreadPoolExecutor(threads if len(dialogues) > 2 * threads else 1) as pool:
                return list(pool.map(lambda turns: self._read_in_chunks(network, turns, _Memory())[0], dialogues))
        network = self._network(threads)
        lengths = [sum(len(turn.tokens) for turn in turns) for turns in dialogues]
        short = [place for place, length in enumerate(lengths) if length <= _CHUNK_TOKENS]
        readings = [
            self._read_in_chunks(network, turns, _Memory())[0] if length > _CHUNK_TOKENS else []
            for turns, length in zip(dialogues, lengths)
        ]
        for group in _groups(sorted(short, key=lengths.__getitem__), lengths, self._batch_tokens):
            members = [dialogues[place] for place in group]
            logits = network(self._featurizer.batch(members, multiple=8), Cache())
            for place, found in zip(group, self._readings(*logits, members, members)):
                readings[place] = found
        return readings

    def read_last(self, exchanges: Sequence[Exchange]) -> Reading:
        """The last exchange, in the light of the earlier ones, which are encoded only if the cache lacks them."""
        earlier, network = tuple(exchanges[-self.horizon - 1 : -1]), self._network(torch.get_num_threads())
        memory = self._memories.pop(earlier, None)
        if memory is None:
            memory = self._read_in_chunks(network, list(map(self._featurizer.turn, earlier)), _Memory())[1]
        readings, memory = self._read_in_chunks(network, [self._featurizer.turn(exchanges[-1])], memory)
        self._memories[tuple(exchanges[-self.horizon :])] = memory
        held = 0
        for key, kept in reversed(list(self._memories.items())):
            if held > _CACHED_TOKENS:
                self._memories.pop(key, None)
            held += kept.tokens
        return readings[0]

    @torch.inference_mode()
    def run(self, batch: Batch, cache: Cache | None = None) -> Output:
        """On torch in every precision, so with the attention's weights."""
        return self._model(batch.to(self._device), cache)

    def _network(self, threads: int) -> _Network:
        if not self._int8:
            return self._on_torch
        if threads not in self._networks:
            from .int8 import Int8Model

            self._networks[threads] = Int8Model(self._model, threads)
        return self._networks[threads]

    def _on_torch(self, batch: Batch, cache: Cache) -> tuple[np.ndarray, np.ndarray]:
        output = self.run(batch, cache)
        return output.events.cpu().numpy(), output.acts.float().cpu().numpy()

    def _read_in_chunks(
        self, network: _Network, turns: Sequence[Turn], memory: _Memory
    ) -> tuple[list[Reading], _Memory]:
        readings = []
        for group in _groups(range(len(turns)), [len(turn.tokens) for turn in turns], self._chunk_tokens):
            chunk, cache = [turns[place] for place in group], Cache(memory.tensors)
            seen = [*memory.turns, *chunk]
            logits = network(self._featurizer.batch([chunk], memory.next_turn), cache)
            readings += self._readings(*logits, [chunk], [seen])[0]
            kept = seen[-self._window :]
            tokens, mentions = sum(len(turn.tokens) for turn in kept), sum(len(turn.mentions) for turn in kept)
            memory = _Memory(kept, cache.last(tokens=tokens, mentions=mentions), memory.next_turn + len(chunk), tokens)
        return readings, memory

    def _readings(
        self,
        events: np.ndarray,
        act_logits: np.ndarray,
        dialogues: Sequence[Sequence[Turn]],
        seen: Sequence[Sequence[Turn]],
    ) -> list[list[Reading]]:
        """Keep the few events that are likely. ``seen`` has the exchanges whose mentions were scored."""
        relative = events - events.max(-1, keepdims=True)
        likely = relative > _UNLIKELY
        likely[..., 0] = likely[..., 1:].any(-1)
        chances = 1 / (1 + np.exp(-act_logits))
        for row, turns in enumerate(dialogues):
            for at, turn in enumerate(turns):
                if turn.silent:
                    likely[row, at], chances[row, at] = False, 0
        acts = chances.tolist()
        readings = [
            [Reading({}, own, turn.said(), turn.heard()) for own, turn in zip(*pair)] for pair in zip(acts, dialogues)
        ]
        mentioned = [[mention.key for turn in turns for mention in turn.mentions] for turns in seen]
        fixed = len(self._events)
        places = likely.nonzero()
        for row, at, slot, column, score in zip(*(axis.tolist() for axis in places), relative[places].tolist()):
            if at < len(readings[row]):
                event = self._events[column] if column < fixed else mentioned[row][column - fixed]
                odds = readings[row][at].events.setdefault(slot, {})
                odds[event] = odds.get(event, 0.0) + math.exp(score)
        return readings


def _groups(order: Sequence[int], lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Runs of ``order`` whose lengths add up to ``budget`` at most, or of one item that is longer."""
    group: list[int] = []
    total = 0
    for place in order:
        if group and total + lengths[place] > budget:
            yield group
            group, total = [], 0
        group.append(place)
        total += lengths[place]
    if group:
        yield group
