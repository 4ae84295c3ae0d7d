"""Runs a checkpoint's network over exchanges: in batches, or one at a time against a cache."""

from __future__ import annotations

import copy
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any, Callable, NamedTuple, Optional, Sequence, Tuple, TypeVar

import torch
from torch import nn

from ..data.dialogues import Exchange
from ..modeling.batch import Batch
from ..modeling.layers.attention import Cache
from ..modeling.network import Network, Output
from ..modeling.schema import Scope
from .batching import Extent, Footprint, Limits, shares
from .export.kinds import Kernels
from .graph_network import GraphNetwork
from .hardware import attention_kernels, pick_kernels
from .inputs import Featurizer
from .interpreter import Interpreter, Logits
from .memories import EncodedWindow, Memories
from .reading import Reading
from .turns import Turn

_CPU_BYTES, _GPU_BYTES = 256 << 20, 2 << 30
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 512, 16384
"""On a CPU, larger batches fall out of the cache and run slower."""
_ROW_TOKENS, _GRAPH_ROW_TOKENS = 768, 128
"""ONNX Runtime starts fast enough for short rows, which spare attention the later turns that it would mask."""

Domains = Optional[Tuple[str, ...]]
"""The domains in play, or ``None`` for all."""
_Dialogues = Sequence[Sequence[Turn]]
Exchanges = Sequence[Sequence[Exchange]]
_Result = TypeVar("_Result")


class _Runner(NamedTuple):
    network: Callable[[Batch, Cache], Logits]
    interpret: Interpreter
    limits: Limits


class Engine:
    """For a network whose slots are fixed."""

    _interpreter = Interpreter

    def __init__(
        self, model: Network, featurizer: Featurizer, device: torch.device, precision: str, twin: Engine | None = None
    ) -> None:
        """It may share ``model``'s weights, so after more training make a new engine.

        ``twin`` runs the same weights for another ontology.
        """
        self._device, self._model, self.featurizer = device, model, featurizer
        self._prepared = lru_cache(maxsize=1)(lambda: _twin(model).prepare_for_inference(device, precision))
        self._kernels = pick_kernels(precision, device)
        self.path = f"ONNX Runtime, {self._kernels.name}" if self._kernels else f"torch, {precision}"
        self._runner = lru_cache(maxsize=256)(self._make_runner)
        self._graphs = self._graphs_from(twin)
        self._runner(torch.get_num_threads(), None)
        self._window, self._horizon = model.config.window, model.horizon
        self._memories = Memories()

    def on(self, today: date | None) -> Engine:
        """One that reads "tomorrow" and dates from that day."""
        if today == self.featurizer.today:
            return self
        dated = copy.copy(self)
        dated.featurizer = self.featurizer.on(today)
        return dated

    def spread(
        self, work: Callable[[Exchanges, int], list[_Result]], dialogues: Exchanges, domains: Domains
    ) -> list[_Result]:
        """``work(dialogues, threads)``, which gives a result for each dialogue, done in shares where that is faster.

        A share for each thread keeps the cores busier than all threads on each small operation do, and one thread's
        Python runs while the others are in the network.
        """
        threads, parts = torch.get_num_threads(), shares(list(map(len, dialogues)))
        if len(parts) <= 2 * threads or not isinstance(self._runner(1, domains).network, GraphNetwork):
            return work(dialogues, threads)
        with ThreadPoolExecutor(threads) as pool:
            found = (pool.map if threads > 1 else map)(lambda part: work([dialogues[at] for at in part], 1), parts)
            results = dict(zip(chain(*parts), chain(*found)))
        return [results[at] for at in range(len(dialogues))]

    def read_dialogues(self, dialogues: _Dialogues, threads: int, domains: Domains = None) -> list[list[Reading]]:
        """Every exchange of every dialogue."""
        runner, extents = self._runner(threads, domains), list(map(Extent.of, dialogues))
        order = sorted((at for at, extent in enumerate(extents) if extent.turns), key=lambda at: extents[at].tokens)
        short = [at for at in order if runner.limits.fits(extents[at])]
        groups = [[at] for at in reversed(order) if not runner.limits.fits(extents[at])]
        on_graph = isinstance(runner.network, GraphNetwork)
        arrange = runner.limits.in_a_row if on_graph else runner.limits.side_by_side
        groups += [[short[place] for place in run] for run in arrange([extents[at] for at in short])]
        found = [self._read_together(runner, [dialogues[at] for at in group]) for group in groups]
        readings = dict(zip(chain(*groups), chain(*found)))
        return [readings.get(at, []) for at in range(len(dialogues))]

    def read_last(self, exchanges: Sequence[Exchange], domains: Domains = None) -> Reading:
        """The last exchange, in the light of the earlier ones, which are encoded only if the cache lacks them."""
        earlier, runner = tuple(exchanges[-self._horizon - 1 : -1]), self._runner(torch.get_num_threads(), domains)
        memory = self._memories.take((domains, self.featurizer.today, earlier))
        if memory is None:
            memory = self._read_in_chunks(runner, list(map(self.featurizer.turn, earlier)), EncodedWindow())[1]
        readings, memory = self._read_in_chunks(runner, [self.featurizer.turn(exchanges[-1])], memory)
        self._memories.keep((domains, self.featurizer.today, tuple(exchanges[-self._horizon :])), memory)
        return readings[0]

    def run(self, batch: Batch, cache: Cache | None = None, scope: Scope | None = None) -> Output:
        """On torch in every precision, so with the attention's weights."""
        network = self._prepared()
        with torch.inference_mode(), attention_kernels(self._device):
            return network(batch.to(self._device), cache, scope)

    def _make_runner(self, threads: int, domains: Domains) -> _Runner:
        scope = self._model.narrow(domains)
        slots, _ = self._model.schema.within(scope)
        interpreter = self._interpreter(
            self._model.events(scope), slots, self.featurizer.finder, self._model.schema.holds
        )
        limits = Limits(Footprint(self._model, scope), _CPU_BYTES, _ROW_TOKENS, _CPU_BATCH_TOKENS)
        graph = self._graph(self._kernels, threads, scope) if self._kernels else None
        if graph:
            return _Runner(graph, interpreter, limits._replace(row_tokens=_GRAPH_ROW_TOKENS))
        self._prepared()
        if self._device.type != "cpu":
            limits = limits._replace(most_bytes=_GPU_BYTES, batch_tokens=_GPU_BATCH_TOKENS)
        return _Runner(partial(self._on_torch, scope), interpreter, limits)

    def _graphs_from(self, twin: Engine | None) -> dict[int, Any]:
        """Those that are at hand, by their number of threads."""
        return {}

    def _graph(self, kernels: Kernels, threads: int, scope: Scope | None) -> GraphNetwork | None:
        """``None`` leaves it to torch, since the graph runs all slots."""
        if not scope and threads not in self._graphs:
            self._graphs[threads] = GraphNetwork(self._prepared(), self.featurizer, kernels, threads)
        return None if scope else self._graphs[threads]

    def _on_torch(self, scope: Scope | None, batch: Batch, cache: Cache) -> Logits:
        return Logits(*(part.float().cpu().numpy() for part in self.run(batch, cache, scope)[:3]))

    def _read_together(self, runner: _Runner, dialogues: _Dialogues) -> list[list[Reading]]:
        if len(dialogues) == 1 and not runner.limits.fits(Extent.of(dialogues[0])):
            return [self._read_in_chunks(runner, dialogues[0], EncodedWindow())[0]]
        if not isinstance(runner.network, GraphNetwork):
            logits = runner.network(self.featurizer.batch(dialogues, multiple=8), Cache())
            return runner.interpret(logits, dialogues, dialogues)
        row = list(chain(*dialogues))
        batch = self.featurizer.in_a_row(row, list(map(len, dialogues)), self._window)
        readings = iter(runner.interpret(runner.network(batch, Cache()), [row], [row])[0])
        return [list(islice(readings, len(dialogue))) for dialogue in dialogues]

    def _read_in_chunks(
        self, runner: _Runner, turns: Sequence[Turn], memory: EncodedWindow
    ) -> tuple[list[Reading], EncodedWindow]:
        readings, extents = [], [Extent(1, len(turn.tokens)) for turn in turns]
        longest = sorted(extent.tokens for extent in extents)[-self._window :]
        cached = memory.tokens + sum(longest)
        for run in runner.limits.in_a_row(extents, cached):
            chunk, cache = turns[run.start : run.stop], Cache(memory.tensors)
            seen = [*memory.turns, *chunk]
            logits = runner.network(self.featurizer.batch([chunk], memory.next_turn), cache)
            readings += runner.interpret(logits, [chunk], [seen])[0]
            kept = seen[-self._window :]
            tokens, mentions = sum(len(turn.tokens) for turn in kept), sum(len(turn.mentions) for turn in kept)
            memory = EncodedWindow(
                kept, cache.last(tokens=tokens, mentions=mentions), memory.next_turn + len(chunk), tokens
            )
        return readings, memory


def _twin(model: Network) -> Network:
    """A copy to prepare for inference without changing ``model``. It takes no memory until it is moved or rounded."""
    weights = {id(weight): nn.Parameter(weight.detach(), requires_grad=False) for weight in model.parameters()}
    return copy.deepcopy(model, {id(model.schema): model.schema, **weights})
