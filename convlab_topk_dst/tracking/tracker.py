"""Dialogues in, states out: the one inference path that evaluation, the command line and ConvLab all use."""

from __future__ import annotations

import copy
import gc
import os
import tempfile
import threading
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, Callable, Iterable, Mapping, Sequence

import torch
from tokenizers import Tokenizer

from ..data.databases import read_database
from ..data.dialogues import Exchange, State, read_exchanges
from ..decoding.belief import Belief, calibrated, weigh
from ..decoding.conventions.following import Convention
from ..decoding.decoder import Decoder, Prediction, Traces
from ..decoding.settings import Decoding
from ..errors import TrackerError
from ..ontology.additions import add_rows, add_values
from ..ontology.slots import EMPTY, Ontology
from ..runtime.engine import Engine
from ..runtime.hardware import pick_device, pick_precision
from ..runtime.reading import Reading
from ..storage.checkpoint import CARD, Checkpoint
from ..storage.conventions import DEFAULT, pick_head
from ..storage.downloads import locate_checkpoint
from ..storage.publishing import upload
from ..storage.saving import save_checkpoint
from ..support.settings import require_choice
from .following import FOLLOWERS
from .pieces import Pieces

_EXTENDING = threading.Lock()


class Tracker:
    """A dialogue state tracker that needs no ConvLab. Get one from :meth:`from_pretrained`.

    The members that ``docs/python.md`` lists are public. The others serve the rest of this package.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        device: str | torch.device | None = None,
        precision: str = "auto",
        spelling: str = "labels",
        today: date | str | None = None,
        conventions: str = DEFAULT,
    ) -> None:
        require_choice("spelling", spelling, ("labels", "database"))
        self._options = device, precision, spelling, today, conventions
        self.conventions = conventions
        self._database, self._today = spelling == "database", _reference_date(today, checkpoint)
        self.device = pick_device(device)
        self.precision = pick_precision(precision, self.device)
        self._use(checkpoint)

    def _use(self, checkpoint: Checkpoint) -> None:
        self._decode_as(checkpoint)
        self.engine = Engine(checkpoint.model, checkpoint.featurizer.on(self._today), self.device, self.precision)
        self._follower = FOLLOWERS[checkpoint.model.reads_state](self.engine, self.ontology)

    def _decode_as(self, checkpoint: Checkpoint) -> None:
        head = pick_head(checkpoint.conventions, self.conventions)
        self.checkpoint, self.decoder = checkpoint, Decoder(checkpoint.ontology, checkpoint.decoding)
        self.ontology = head.respelled(checkpoint.ontology) if head else checkpoint.ontology
        self._convention = Convention(checkpoint.ontology, self.decoder, head) if head else None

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
        spelling: str = "labels",
        today: date | str | None = None,
        conventions: str = DEFAULT,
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
        return cls(Checkpoint.read(folder, model_name_or_path), device, precision, spelling, today, conventions)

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

    def track(self, dialogue: Any, *, domains: Iterable[str] | None = None) -> list[State]:
        """The state after each user turn of a unified-format dialogue, or of utterances with the user's first."""
        return self.track_batch([dialogue], domains=domains)[0]

    def track_batch(self, dialogues: Iterable[Any], *, domains: Iterable[str] | None = None) -> list[list[State]]:
        """What :meth:`track` gives for each dialogue, several times as fast."""
        exchanges = [read_exchanges(raw, f"dialogue {number}") for number, raw in enumerate(dialogues, 1)]
        return [list(map(self.state, turns)) for turns in self.predict(exchanges, domains)]

    def track_probabilities(
        self, dialogue: Any, *, top: int = 3, domains: Iterable[str] | None = None
    ) -> list[dict[str, dict[str, dict[str, float]]]]:
        """As :meth:`track`, with each slot's ``top`` likeliest values and their probabilities, the chosen one first."""
        if not isinstance(top, int) or top < 1:
            raise TrackerError(f"top is {top!r}; it must be a whole number above 0")
        [turns] = self.predict([read_exchanges(dialogue, "the dialogue")], domains)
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
            others = {other: own for other, own in values.items() if own and other != key}
            shares = {other: (1 - sure) * own / sum(others.values()) for other, own in others.items()}
            ranked = [(key, sure), *sorted(shares.items(), key=lambda pair: -pair[1])][:top]
            items.append({slot.spell(own, self._database): share for own, share in ranked})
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

    def _extend(self, change: Callable[[Ontology, set[str]], None]) -> None:
        """``change`` gets a copy of the ontology and the encoder's words. If it fails, the tracker stays as it is."""
        if self.checkpoint.model.reads_state:
            raise TrackerError("a checkpoint with context=full has fixed candidates; use a small preset to add values")
        with _EXTENDING:
            self._use(_extended(self.checkpoint, change))
        gc.collect()  # The old engine is in a reference cycle, and holds a copy of the weights.

    def predict(
        self, dialogues: Sequence[Sequence[Exchange]], domains: Iterable[str] | None = None
    ) -> list[list[Prediction]]:
        """Every exchange of every dialogue, each from the belief that the last one left."""
        pieces = Pieces(dialogues, self.engine.featurizer)
        found = self._follower.predict(pieces.dialogues, self.decoder, self.ontology.scope(domains))
        return pieces.by_turn(list(map(self.conventional, pieces.dialogues, found)))

    def conventional(self, exchanges: Sequence[Exchange], turns: list[Prediction]) -> list[Prediction]:
        """What the decoder gives for a dialogue, under the tracker's conventions."""
        return self._convention.follow(exchanges, turns) if self._convention else turns

    def step(
        self, exchanges: Sequence[Exchange], before: Prediction, domains: Iterable[str] | None = None
    ) -> Prediction:
        """The last exchange, given the outcome of the one before it."""
        own = self.decoder.standing(before.belief) if self._convention else before
        after = self.decoder.conclude(own, self._follower.read_last(exchanges, own, self.ontology.scope(domains)))
        return self._convention.conclude(exchanges[-1], own, after, before.traces) if self._convention else after

    def standing(self, belief: Belief, reading: Reading | None = None, traces: Traces | None = None) -> Prediction:
        """The state that a belief stands for."""
        own = self.decoder.standing(belief, reading)
        return self._convention.standing(own, traces) if self._convention and traces else own

    def decoded(self, decoding: Decoding) -> Tracker:
        """A tracker with the same network and another decoding."""
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        other._decode_as(replace(self.checkpoint, decoding=decoding))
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


def _extended(old: Checkpoint, change: Callable[[Ontology, set[str]], None]) -> Checkpoint:
    ontology = copy.deepcopy(old.ontology)
    change(ontology, {word.lower() for word in Tokenizer.from_str(old.tokenizer_json).get_vocab()})
    with torch.random.fork_rng(devices=[]):
        new = Checkpoint.create(old.model.config, old.model.shape, old.tokenizer_json, ontology, old.model.assembly)
    new.set_weights(old.model.state_dict())
    return replace(old, model=new.model, ontology=ontology, featurizer=new.featurizer)


def _reference_date(today: date | str | None, checkpoint: Checkpoint) -> date | None:
    if today is None:
        return None
    if checkpoint.ontology.normaliser < 2:
        raise TrackerError("this checkpoint's text rules, those of format 1, read no dates; leave out `today`")
    try:
        return date.fromisoformat(today.isoformat()[:10] if isinstance(today, date) else today)
    except (TypeError, ValueError):
        raise TrackerError(f"today is {today!r}; it must be a date, or text such as 2027-03-01") from None
