"""Runs a checkpoint's network over exchanges: in batches, or one at a time against a cache."""

from __future__ import annotations

import copy
import math
from typing import Iterator, NamedTuple, Sequence

import torch

from .belief import KEEP, Reading
from .checkpoint import Checkpoint
from .data.dialogues import Exchange
from .inputs import Turn
from .modeling.attention import Cache
from .modeling.model import Output

_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 512, 16384
"""On a CPU, larger batches fall out of the cache and run slower."""
_CHUNK_TOKENS = 768
_CACHED_TOKENS = 8192
_UNLIKELY = math.log(0.005)


class _Memory(NamedTuple):
    """The exchanges within the window, and their keys and values."""

    turns: Sequence[Turn] = ()
    tensors: dict[str, torch.Tensor] | None = None
    next_turn: int = 0


class Engine:
    def __init__(self, checkpoint: Checkpoint, device: torch.device, precision: str) -> None:
        self._device, self._featurizer = device, checkpoint.featurizer
        schema = checkpoint.model.schema
        self._model = copy.deepcopy(checkpoint.model, {id(schema): schema}).fix(device, precision)
        self._batch_tokens = _CPU_BATCH_TOKENS if device.type == "cpu" else _GPU_BATCH_TOKENS
        self._window = self._model.config.window
        self.horizon = self._window * (self._model.shape.layers + 1) if self._model.config.windowed else 512
        """Each layer looks one window further back. Older exchanges cannot reach the newest."""
        self._events: list[int | str] = [KEEP, *range(len(schema.slots)), *schema.values]
        self._memories: dict[tuple[Exchange, ...], _Memory] = {}

    def read_dialogues(self, dialogues: Sequence[Sequence[Turn]]) -> list[list[Reading]]:
        """Every exchange of every dialogue."""
        lengths = [sum(len(turn.tokens) for turn in turns) for turns in dialogues]
        short = [place for place, length in enumerate(lengths) if length <= _CHUNK_TOKENS]
        readings = [
            self._read_in_chunks(turns, _Memory())[0] if length > _CHUNK_TOKENS else []
            for turns, length in zip(dialogues, lengths)
        ]
        for group in _groups(sorted(short, key=lengths.__getitem__), lengths, self._batch_tokens):
            members = [dialogues[place] for place in group]
            output = self.run(members, multiple=8)
            for place, found in zip(group, self._readings(output, members, members)):
                readings[place] = found
        return readings

    def read_last(self, exchanges: Sequence[Exchange]) -> Reading:
        """The last exchange, in the light of the earlier ones, which are encoded only if the cache lacks them."""
        earlier = tuple(exchanges[-self.horizon - 1 : -1])
        memory = self._memories.pop(earlier, None)
        if memory is None:
            memory = self._read_in_chunks([self._featurizer.turn(exchange) for exchange in earlier], _Memory())[1]
        readings, memory = self._read_in_chunks([self._featurizer.turn(exchanges[-1])], memory)
        self._memories[tuple(exchanges[-self.horizon :])] = memory
        held = 0
        for key, kept in reversed(list(self._memories.items())):
            if held > _CACHED_TOKENS:
                self._memories.pop(key, None)
            held += sum(len(turn.tokens) for turn in kept.turns)
        return readings[0]

    def run(
        self, dialogues: Sequence[Sequence[Turn]], cache: Cache | None = None, first_turn: int = 0, multiple: int = 1
    ) -> Output:
        with torch.inference_mode():
            return self._model(self._featurizer.batch(dialogues, first_turn, multiple).to(self._device), cache)

    def _read_in_chunks(self, turns: Sequence[Turn], memory: _Memory) -> tuple[list[Reading], _Memory]:
        readings = []
        for group in _groups(range(len(turns)), [len(turn.tokens) for turn in turns], _CHUNK_TOKENS):
            chunk, cache = [turns[place] for place in group], Cache(memory.tensors)
            seen = [*memory.turns, *chunk]
            readings += self._readings(self.run([chunk], cache, memory.next_turn), [chunk], [seen])[0]
            kept = seen[-self._window :]
            tensors = cache.last(tokens=sum(len(t.tokens) for t in kept), mentions=sum(len(t.mentions) for t in kept))
            memory = _Memory(kept, tensors, memory.next_turn + len(chunk))
        return readings, memory

    def _readings(
        self, output: Output, dialogues: Sequence[Sequence[Turn]], seen: Sequence[Sequence[Turn]]
    ) -> list[list[Reading]]:
        """Keep the few events that are likely. ``seen`` has the exchanges whose mentions were scored."""
        relative = (output.events - output.events.amax(-1, keepdim=True)).cpu().numpy()
        likely = relative > _UNLIKELY
        likely[..., 0] = likely[..., 1:].any(-1)
        chances = output.acts.sigmoid().cpu().numpy()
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
