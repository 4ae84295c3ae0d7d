"""Dialogues in, states out: the one inference path that evaluation, the command line and ConvLab all use."""

from __future__ import annotations

import gc
import os
import tempfile
import threading
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, Callable, Container, Iterable, Mapping, Optional, Sequence, Union

import torch

from ..data.databases import read_database
from ..data.dialogues import Exchange, State, day_of, parse_day, read_exchanges
from ..data.schemas import read_schema
from ..decoding.belief import Belief, calibrated, weigh
from ..decoding.conventions.following import Convention
from ..decoding.decoder import Prediction, Traces
from ..decoding.settings import Decoding
from ..errors import TrackerError
from ..ontology.additions import add_rows, add_values
from ..ontology.slots import EMPTY, Ontology
from ..runtime.engine import Engine
from ..runtime.hardware import pick_device, pick_precision
from ..runtime.reading import Reading
from ..storage.bundled import GENERAL
from ..storage.checkpoint import CARD, Checkpoint
from ..storage.conventions import DEFAULT, pick_head
from ..storage.downloads import locate_checkpoint
from ..storage.publishing import upload
from ..storage.saving import save_checkpoint
from ..support.settings import require_choice
from .following import Follower, PaperFollower
from .pieces import Pieces

Domains = Optional[Iterable[str]]
Today = Union[date, str, None]
NOW = "now"
"""The ``today`` that follows the clock."""
_EXTENDING = threading.Lock()


class Tracker:
    """A dialogue state tracker that needs no ConvLab. Get one from :meth:`from_pretrained` or :meth:`from_schema`.

    The members that ``docs/python.md`` lists are public. The others serve the rest of this package.
    """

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
        self._engine = Engine(checkpoint.model, checkpoint.featurizer, self.device, self.precision, twin)
        self._decode_as(checkpoint)

    @property
    def today(self) -> date | None:
        return date.today() if isinstance(self._today, str) else self._today

    @property
    def engine(self) -> Engine:
        return self._engine.on(self.today)

    @property
    def _follower(self) -> Follower:
        following = PaperFollower if self.checkpoint.model.reads_state else Follower
        return following(self.engine, self.ontology)

    def _decode_as(self, checkpoint: Checkpoint) -> None:
        head = pick_head(checkpoint.conventions, self.conventions)
        self.checkpoint, self.decoder = checkpoint, checkpoint.decoder()
        self.ontology = head.respelled(checkpoint.ontology) if head else checkpoint.ontology
        self._convention = Convention(checkpoint.ontology, self.decoder, head) if head else None

    @classmethod
    def from_pretrained(
        cls,
        model_name_or_path: str | os.PathLike[str] = "topk",
        *,
        schema: Any = None,
        revision: str | None = None,
        token: str | bool | None = None,
        cache_dir: str | os.PathLike[str] | None = None,
        local_files_only: bool = False,
        force_download: bool = False,
        device: str | torch.device | None = None,
        precision: str = "auto",
        spelling: str = "labels",
        today: Today = None,
        conventions: str = DEFAULT,
    ) -> Tracker:
        """Load ``topk``, ``ddsa`` or ``general`` from the package, a folder, or ``owner/name`` from the Hub."""
        ontology = None if schema is None else read_schema(schema)
        folder = locate_checkpoint(
            model_name_or_path,
            revision=revision,
            token=token,
            cache_dir=cache_dir,
            local_files_only=local_files_only,
            force_download=force_download,
        )
        checkpoint = Checkpoint.read(folder, model_name_or_path)
        if ontology and not checkpoint.ontology.typed:
            raise TrackerError(f"{model_name_or_path} tracks its own slots only; a schema needs the model `{GENERAL}`")
        checkpoint = checkpoint.with_ontology(ontology) if ontology else checkpoint
        return cls(checkpoint, device, precision, spelling, today, conventions)

    @classmethod
    def from_schema(cls, schema: Any, model_name_or_path: str | os.PathLike[str] = GENERAL, **options: Any) -> Tracker:
        """Track a schema from its description alone: a JSON Schema object, a function-calling tool, a ConvLab ontology,
        a list of those, or the path of a JSON file with one. ``options`` are those of :meth:`from_pretrained`."""
        if schema is None:
            raise TrackerError("the schema is None; give a JSON Schema object, a tool or a ConvLab ontology")
        return cls.from_pretrained(model_name_or_path, schema=schema, **options)

    def fit(self, dialogues: Any, *, today: Today = None, **settings: Any) -> Tracker:
        """A new tracker that has also learnt from labelled dialogues: a list in the unified format, or a ``Dataset``.

        ``settings`` are those of ``train``, such as ``epochs`` and ``seed``.
        """
        from ..training.fitting import fit_tracker

        return type(self)(fit_tracker(self.on(today), dialogues, settings), *self._options)

    def save_pretrained(self, save_directory: str | os.PathLike[str], *, repo_id: str | None = None) -> None:
        """Write the checkpoint and its card, all or nothing. ``repo_id`` is the name that the card's examples load.

        A checkpoint in the folder is replaced, and edits of its card are kept. No other file is touched.
        """
        folder = Path(save_directory).expanduser().absolute()
        save_checkpoint(self.checkpoint, folder, repo_id)
        self.checkpoint.card = folder / CARD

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
        return upload(self.checkpoint, repo_id, private=private, token=token, revision=revision, message=commit_message)

    def empty_state(self) -> State:
        """Every domain and slot, in the ontology's order."""
        return self.ontology.state([EMPTY] * len(self.ontology.slots))

    def track(self, dialogue: Any, *, domains: Domains = None, today: Today = None) -> list[State]:
        """The state after each user turn of a unified-format dialogue, or of utterances with the user's first."""
        return self.track_batch([dialogue], domains=domains, today=today)[0]

    def track_batch(
        self, dialogues: Iterable[Any], *, domains: Domains = None, today: Today = None
    ) -> list[list[State]]:
        """What :meth:`track` gives for each dialogue, several times as fast."""
        exchanges = [read_exchanges(raw, f"dialogue {number}") for number, raw in enumerate(dialogues, 1)]
        return [list(map(self.state, turns)) for turns in self.on(today).predict(exchanges, domains)]

    def track_probabilities(
        self, dialogue: Any, *, top: int = 3, domains: Domains = None, today: Today = None
    ) -> list[dict[str, dict[str, dict[str, float]]]]:
        """As :meth:`track`, with each slot's ``top`` likeliest values and their probabilities, the chosen one first."""
        if not isinstance(top, int) or top < 1:
            raise TrackerError(f"top is {top!r}; it must be a whole number above 0")
        [turns] = self.on(today).predict([read_exchanges(dialogue, "the dialogue")], domains)
        return [self.likeliest(turn, top) for turn in turns]

    def state(self, prediction: Prediction) -> State:
        return self.ontology.state(prediction.keys, self._database)

    def likeliest(self, prediction: Prediction, top: int) -> dict[str, dict[str, dict[str, float]]]:
        """The chosen value has its calibrated confidence, and the others share the rest."""
        decoding, items = self.checkpoint.decoding, []
        for slot, key, chance, values in zip(self.ontology.slots, *prediction[:3]):
            sure = calibrated(chance, decoding.confidence)
            trace = prediction.traces.get(slot.label)
            values = trace["chances"] if trace else weigh(values, slot.label, decoding)
            others = {other: weight for other, weight in values.items() if weight and other != key}
            total = sum(others.values())
            shares = {other: (1 - sure) * weight / total for other, weight in others.items()}
            ranked = [(key, sure), *sorted(shares.items(), key=lambda pair: -pair[1])][:top]
            items.append({slot.spell(candidate, self._database): share for candidate, share in ranked})
        return self.ontology.nest(items)

    def add_values(
        self, domain: str, slot: str, values: Iterable[str], *, aliases: Mapping[str, Iterable[str]] | None = None
    ) -> None:
        """Let a slot take more values, spelled as given, without training. Slots that share its values follow.

        ``aliases`` has other names for some of the slot's values, as in ``{"New York": ["NYC"]}``.
        """
        self._extend(lambda ontology, words: add_values(ontology, f"{domain}/{slot}", values, aliases, words))

    def add_database(self, domain: str, rows: Iterable[Mapping[str, Any]] | str | os.PathLike[str]) -> None:
        """Add a domain's venues with their attributes, from a list of rows or a JSON, CSV or xlsx file."""
        self._extend(lambda ontology, words: add_rows(ontology, domain, read_database(rows, ontology, domain), words))

    def _extend(self, change: Callable[[Ontology, Container[str]], None]) -> None:
        """``change`` gets a copy of the ontology and the encoder's words. If it fails, the tracker stays as it is."""
        if self.checkpoint.model.reads_state:
            raise TrackerError("a checkpoint with context=full has fixed candidates; use a small preset to add values")
        with _EXTENDING:
            ontology = self.checkpoint.ontology.copy()
            change(ontology, self.checkpoint.featurizer.vocabulary)
            self._use(self.checkpoint.with_ontology(ontology), self._engine)
        if not ontology.typed:
            gc.collect()  # The old engine is in a reference cycle, and its graph holds a copy of the weights.

    def with_ontology(self, ontology: Ontology) -> Tracker:
        """A general tracker's twin for another schema."""
        other = self._copy()
        other._use(self.checkpoint.with_ontology(ontology), self._engine)
        return other

    def on(self, today: Today) -> Tracker:
        """One that reads dates from that day, or this one for ``None``."""
        if today is None:
            return self
        other = self._copy()
        other._today = _reference_date(today, self.checkpoint)
        return other

    def predict(self, dialogues: Sequence[Sequence[Exchange]], domains: Domains = None) -> list[list[Prediction]]:
        """Every exchange of every dialogue, each from the belief that the last one left."""
        scope, days = self.ontology.scope(domains), list(map(day_of, dialogues))
        found = {}
        for day in dict.fromkeys(days):
            tracker = self.on(day)
            pieces = Pieces([one for one, its_day in zip(dialogues, days) if its_day == day], tracker.engine.featurizer)
            turns = tracker._follower.predict(pieces.dialogues, self.decoder, scope)
            found[day] = iter(pieces.by_turn(list(map(self.conventional, pieces.dialogues, turns))))
        return [next(found[day]) for day in days]

    def conventional(self, exchanges: Sequence[Exchange], turns: list[Prediction]) -> list[Prediction]:
        """What the decoder gives for a dialogue, under the tracker's conventions."""
        return self._convention.follow(exchanges, turns) if self._convention else turns

    def step(self, exchanges: Sequence[Exchange], before: Prediction, domains: Domains = None) -> Prediction:
        """The last exchange, given the outcome of the one before it."""
        plain = self.decoder.standing(before.belief) if self._convention else before
        reading = self._follower.read_last(exchanges, plain, self.ontology.scope(domains))
        after = self.decoder.conclude(plain, reading)
        return self._convention.conclude(exchanges[-1], plain, after, before.traces) if self._convention else after

    def standing(self, belief: Belief, reading: Reading | None = None, traces: Traces | None = None) -> Prediction:
        """The state that a belief stands for."""
        plain = self.decoder.standing(belief, reading)
        return self._convention.standing(plain, traces) if self._convention and traces else plain

    def decoded(self, decoding: Decoding) -> Tracker:
        """A tracker with the same network and another decoding."""
        other = self._copy()
        other._decode_as(replace(self.checkpoint, decoding=decoding))
        return other

    def _copy(self) -> Tracker:
        """``copy.copy`` would go through the pickled form."""
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other

    def without(self, *rules: str) -> Tracker:
        return self.decoded(self.checkpoint.decoding.without(*rules))

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the checkpoint's files, so it opens where they are missing."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "checkpoint")
            self.checkpoint.write(folder)
            return {"files": {file.name: file.read_bytes() for file in folder.iterdir()}, "placement": self._options}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in state["files"].items():
                Path(scratch, name).write_bytes(content)
            Tracker.__init__(self, Checkpoint.read(Path(scratch), "the pickled tracker"), *state["placement"])


def _reference_date(today: Today, checkpoint: Checkpoint) -> Today:
    if today is not None and checkpoint.ontology.normaliser < 2:
        raise TrackerError("this checkpoint's text rules, those of format 1, read no dates; leave out `today`")
    return today if today in (None, NOW) else parse_day(today)
