"""Dialogues in, states out: the public face of a checkpoint."""

from __future__ import annotations

import gc
import os
import tempfile
import threading
from pathlib import Path
from typing import Any, Callable, Container, Iterable, Mapping

import torch

from ..data.databases import read_database
from ..data.dialogues import State, read_exchanges
from ..data.schemas import read_schema
from ..errors import TrackerError
from ..ontology.additions import add_rows, add_values
from ..ontology.slots import EMPTY, Ontology
from ..storage.bundled import GENERAL
from ..storage.checkpoint import CARD, Checkpoint
from ..storage.conventions import DEFAULT
from ..storage.downloads import locate_checkpoint
from ..storage.publishing import upload
from ..storage.saving import save_checkpoint
from .core import Domains, Today, TrackerCore

_EXTENDING = threading.Lock()


class Tracker(TrackerCore):
    """A dialogue state tracker that needs no ConvLab. Get one from :meth:`from_pretrained` or :meth:`from_schema`."""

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
        with _EXTENDING:
            ontology = self.checkpoint.ontology.copy()
            change(ontology, self.checkpoint.featurizer.vocabulary)
            self._use(self.checkpoint.with_ontology(ontology), self._engine)
        if not ontology.typed:
            gc.collect()  # The old engine is in a reference cycle, and its graph holds a copy of the weights.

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
