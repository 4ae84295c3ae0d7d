"""Dialogues in, states out: the one inference path that evaluation, the command line and ConvLab all use."""

from __future__ import annotations

import copy
import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, Iterable, NamedTuple, Sequence

import torch

from ..data.dialogues import Exchange, State, parse_dialogue
from ..decoding.belief import Belief, Reading, advance, certain, choose
from ..decoding.venues import Venues
from ..errors import TrackerError
from ..ontology.slots import EMPTY
from ..runtime.engine import Engine
from ..runtime.hardware import pick_device, pick_precision
from ..storage.card import render_card
from ..storage.checkpoint import CARD, CONFIG, Checkpoint, read_config
from ..storage.downloads import locate_checkpoint
from ..storage.publishing import upload
from ..support.files import staged


class Prediction(NamedTuple):
    """The outcome of one exchange."""

    keys: list[str]
    chances: list[float]
    belief: Belief
    reading: Reading


class Tracker:
    """A dialogue state tracker that needs no ConvLab. Get one from :meth:`from_pretrained`.

    The members that ``docs/python.md`` lists are public. The others serve the rest of this package.
    """

    def __init__(self, checkpoint: Checkpoint, device: str | torch.device | None = None, precision: str = "auto"):
        self._placement = device, precision
        self.device = pick_device(device)
        self.precision = pick_precision(precision, self.device)
        self._use(checkpoint)

    def _use(self, checkpoint: Checkpoint) -> None:
        self.checkpoint, self.ontology = checkpoint, checkpoint.ontology
        self._venues = Venues(self.ontology)
        self.engine = Engine(checkpoint.model, checkpoint.featurizer, self.device, self.precision)

    @classmethod
    def from_pretrained(
        cls,
        model_name_or_path: str | os.PathLike[str] = "topk",
        *,
        revision: str | None = None,
        token: str | bool | None = None,
        cache_dir: str | os.PathLike[str] | None = None,
        local_files_only: bool = False,
        force_download: bool = False,
        device: str | torch.device | None = None,
        precision: str = "auto",
    ) -> Tracker:
        """Load ``topk`` or ``ddsa`` from the package, a checkpoint's folder, or ``owner/name`` from the Hub."""
        folder = locate_checkpoint(
            model_name_or_path,
            revision=revision,
            token=token,
            cache_dir=cache_dir,
            local_files_only=local_files_only,
            force_download=force_download,
        )
        return cls(Checkpoint.read(folder, model_name_or_path), device, precision)

    def save_pretrained(self, save_directory: str | os.PathLike[str], *, repo_id: str | None = None) -> None:
        """Write the checkpoint and its card, all or nothing. ``repo_id`` is the name that the card's examples load.

        A checkpoint in the folder is replaced. Another model's files are not.
        """
        folder = Path(save_directory).expanduser()
        if (folder / CONFIG).exists():
            read_config(folder, f"cannot save over {folder}, which")
        with staged(folder) as draft:
            stored = self.checkpoint.write(draft)
            (draft / CARD).write_bytes(render_card(self.checkpoint, stored, repo_id).encode())

    def push_to_hub(
        self,
        repo_id: str,
        *,
        private: bool | None = None,
        token: str | bool | None = None,
        revision: str | None = None,
        commit_message: str | None = None,
    ) -> str:
        """Upload the checkpoint and its card in one commit, and return the commit's address."""
        return upload(
            self.save_pretrained, repo_id, private=private, token=token, revision=revision, message=commit_message
        )

    def empty_state(self) -> State:
        """Every domain and slot, in the ontology's order."""
        return self.ontology.state([EMPTY] * len(self.ontology.slots))

    def track(self, dialogue: Any) -> list[State]:
        """The state after each user turn of a unified-format dialogue, or of utterances with the user's first."""
        return self.track_batch([dialogue])[0]

    def track_batch(self, dialogues: Iterable[Any]) -> list[list[State]]:
        """What :meth:`track` gives for each dialogue, several times as fast."""
        exchanges = [parse_dialogue(raw, f"dialogue {number}").exchanges for number, raw in enumerate(dialogues, 1)]
        return [[self.ontology.state(turn.keys) for turn in turns] for turns in self.predict(exchanges)]

    def add_values(self, domain: str, slot: str, values: Iterable[str]) -> None:
        """Let a slot take more values, spelled as given, without training. Slots that share its values follow."""
        old = self.checkpoint
        if not old.model.config.windowed:
            raise TrackerError("a checkpoint with context=full has fixed candidates; use a small preset to add values")
        ontology = copy.deepcopy(self.ontology)
        ontology.add_values(f"{domain}/{slot}", [values] if isinstance(values, str) else list(values))
        with torch.random.fork_rng(devices=[]):
            new = Checkpoint.create(old.model.config, old.model.shape, old.tokenizer_json, ontology)
        new.set_weights(old.model.state_dict())
        self._use(replace(old, model=new.model, ontology=ontology, featurizer=new.featurizer))

    def predict(self, dialogues: Sequence[Sequence[Exchange]]) -> list[list[Prediction]]:
        """Every exchange of every dialogue, each from the belief that the last one left."""
        featurizer, windowed = self.checkpoint.featurizer, self.checkpoint.model.config.windowed
        turns = [[featurizer.turn(exchange, find=windowed) for exchange in exchanges] for exchanges in dialogues]
        if windowed:
            return list(map(self.follow, self.engine.read_dialogues(turns)))
        results = [[self._start()] for _ in dialogues]
        for count in range(1, max(map(len, turns), default=0) + 1):
            going = [(result, own) for result, own in zip(results, turns) if len(own) >= count]
            inputs = [[featurizer.with_history(own[:count], result[-1].keys)] for result, own in going]
            for (result, _), [reading] in zip(going, self.engine.read_dialogues(inputs)):
                result.append(self.conclude(result[-1], reading))
        return [result[1:] for result in results]

    def follow(self, readings: Iterable[Reading]) -> list[Prediction]:
        """The outcomes of one dialogue's exchanges, under the checkpoint's present decoding."""
        results = [self._start()]
        for reading in readings:
            results.append(self.conclude(results[-1], reading))
        return results[1:]

    def _start(self) -> Prediction:
        return self.standing(certain([EMPTY] * len(self.ontology.slots)))

    def step(self, exchanges: Sequence[Exchange], before: Prediction) -> Prediction:
        """The last exchange, given the outcome of the one before it."""
        if self.checkpoint.model.config.windowed:
            return self.conclude(before, self.engine.read_last(exchanges))
        featurizer = self.checkpoint.featurizer
        turns = [featurizer.turn(exchange, find=False) for exchange in exchanges[-self.engine.horizon :]]
        whole = featurizer.with_history(turns, before.keys)
        return self.conclude(before, self.engine.read_dialogues([[whole]])[0][0])

    def conclude(self, before: Prediction, reading: Reading) -> Prediction:
        if not reading.events:
            return before._replace(reading=reading)
        after = self.standing(advance(before.belief, reading, self.ontology, self.checkpoint.decoding), reading)
        belief = self._venues.lapse(after.belief, before.keys, after.keys, reading.said)
        return after if belief is after.belief else self.standing(belief, reading)

    def standing(self, belief: Belief, reading: Reading | None = None) -> Prediction:
        """The state that a belief stands for."""
        keys, chances = choose(belief, self.ontology, self.checkpoint.decoding)
        self._venues.relax(keys, chances)
        return Prediction(keys, chances, belief, reading or Reading({}, [0.0] * len(self.ontology.acts)))

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the checkpoint's files, so it opens where they are missing."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "checkpoint")
            self.checkpoint.write(folder)
            return {"files": {file.name: file.read_bytes() for file in folder.iterdir()}, "placement": self._placement}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in state["files"].items():
                Path(scratch, name).write_bytes(content)
            Tracker.__init__(self, Checkpoint.read(Path(scratch), "the pickled tracker"), *state["placement"])
