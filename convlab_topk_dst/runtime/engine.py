"""Runs a checkpoint's network over exchanges: in batches, or one at a time against a cache."""

from __future__ import annotations

import copy
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Any, Callable, Iterator, NamedTuple, Optional, Sequence, Tuple

import torch

from ..data.dialogues import Exchange
from ..modeling.batch import Batch
from ..modeling.layers.attention import Cache
from ..modeling.network import Network, Output
from ..modeling.schema import Scope
from .inputs import Featurizer, Turn
from .interpreter import Interpreter, Logits
from .reading import Reading

_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 512, 16384
"""On a CPU, larger batches fall out of the cache and run slower."""
_CHUNK_TOKENS, _INT8_CHUNK_TOKENS = 768, 128
"""ONNX Runtime starts fast enough for short chunks, which spare attention the later turns that it would mask."""
_CACHED_TOKENS = 8192

Domains = Optional[Tuple[str, ...]]
"""The domains in play, or ``None`` for all."""


class _Runner(NamedTuple):
    network: Callable[[Batch, Cache], Logits]
    interpret: Interpreter


class _Memory(NamedTuple):
    """The exchanges within the window, and their keys and values."""

    turns: Sequence[Turn] = ()
    tensors: dict[str, Any] | None = None
    next_turn: int = 0
    tokens: int = 0


class Engine:
    def __init__(self, model: Network, featurizer: Featurizer, device: torch.device, precision: str) -> None:
        self._device, self.featurizer = device, featurizer
        self._model = copy.deepcopy(model, {id(model.schema): model.schema}).fix(device, precision)
        self._batch_tokens = _CPU_BATCH_TOKENS if device.type == "cpu" else _GPU_BATCH_TOKENS
        self._int8 = precision == "int8"
        self._chunk_tokens = _INT8_CHUNK_TOKENS if self._int8 else _CHUNK_TOKENS
        self._runner = lru_cache(maxsize=256)(self._make_runner)
        self._graph = lru_cache(maxsize=None)(self._make_graph)
        self._runner(torch.get_num_threads(), None)
        self._window = model.config.window
        self.horizon = 512 if model.reads_state else self._window * (model.shape.layers + 1)
        """Each layer looks one window further back. Older exchanges cannot reach the newest."""
        self._memories: dict[tuple[Domains, tuple[Exchange, ...]], _Memory] = {}

    def read_dialogues(self, dialogues: Sequence[Sequence[Turn]], domains: Domains = None) -> list[list[Reading]]:
        """Every exchange of every dialogue."""
        threads = torch.get_num_threads()
        if self._int8:
            # A dialogue for each thread keeps the cores busier than all threads on each small operation do.
            runner = self._runner(1 if len(dialogues) > 2 * threads else threads, domains)
            with ThreadPoolExecutor(threads if len(dialogues) > 2 * threads else 1) as pool:
                return list(pool.map(lambda turns: self._read_in_chunks(runner, turns, _Memory())[0], dialogues))
        runner = self._runner(threads, domains)
        lengths = [sum(len(turn.tokens) for turn in turns) for turns in dialogues]
        short = [place for place, length in enumerate(lengths) if length <= _CHUNK_TOKENS]
        readings = [
            self._read_in_chunks(runner, turns, _Memory())[0] if length > _CHUNK_TOKENS else []
            for turns, length in zip(dialogues, lengths)
        ]
        for group in _groups(sorted(short, key=lengths.__getitem__), lengths, self._batch_tokens):
            members = [dialogues[place] for place in group]
            logits = runner.network(self.featurizer.batch(members, multiple=8), Cache())
            for place, found in zip(group, runner.interpret(logits, members, members)):
                readings[place] = found
        return readings

    def read_last(self, exchanges: Sequence[Exchange], domains: Domains = None) -> Reading:
        """The last exchange, in the light of the earlier ones, which are encoded only if the cache lacks them."""
        earlier, runner = tuple(exchanges[-self.horizon - 1 : -1]), self._runner(torch.get_num_threads(), domains)
        memory = self._memories.pop((domains, earlier), None)
        if memory is None:
            memory = self._read_in_chunks(runner, list(map(self.featurizer.turn, earlier)), _Memory())[1]
        readings, memory = self._read_in_chunks(runner, [self.featurizer.turn(exchanges[-1])], memory)
        self._memories[domains, tuple(exchanges[-self.horizon :])] = memory
        held = 0
        for key, kept in reversed(list(self._memories.items())):
            if held > _CACHED_TOKENS:
                self._memories.pop(key, None)
            held += kept.tokens
        return readings[0]

    @torch.inference_mode()
    def run(self, batch: Batch, cache: Cache | None = None, scope: Scope | None = None) -> Output:
        """On torch in every precision, so with the attention's weights."""
        return self._model(batch.to(self._device), cache, scope)

    def _make_runner(self, threads: int, domains: Domains) -> _Runner:
        scope = self._model.narrow(domains)
        slots = scope.slots.tolist() if scope else range(len(self._model.schema.slots))
        network = self._graph(threads) if self._int8 and not scope else partial(self._on_torch, scope)
        return _Runner(network, Interpreter(self._model.events(scope), slots, self.featurizer.finder))

    def _make_graph(self, threads: int) -> Callable[[Batch, Cache], Logits]:
        from .int8 import Int8Model

        return Int8Model(self._model, threads)

    def _on_torch(self, scope: Scope | None, batch: Batch, cache: Cache) -> Logits:
        return Logits(*(part.float().cpu().numpy() for part in self.run(batch, cache, scope)[:3]))

    def _read_in_chunks(self, runner: _Runner, turns: Sequence[Turn], memory: _Memory) -> tuple[list[Reading], _Memory]:
        readings = []
        for group in _groups(range(len(turns)), [len(turn.tokens) for turn in turns], self._chunk_tokens):
            chunk, cache = [turns[place] for place in group], Cache(memory.tensors)
            seen = [*memory.turns, *chunk]
            logits = runner.network(self.featurizer.batch([chunk], memory.next_turn), cache)
            readings += runner.interpret(logits, [chunk], [seen])[0]
            kept = seen[-self._window :]
            tokens, mentions = sum(len(turn.tokens) for turn in kept), sum(len(turn.mentions) for turn in kept)
            memory = _Memory(kept, cache.last(tokens=tokens, mentions=mentions), memory.next_turn + len(chunk), tokens)
        return readings, memory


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
