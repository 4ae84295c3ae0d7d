"""The two ConvLab ``DST`` components, and the NLU that may stand before them."""

from __future__ import annotations

import copy
import os
from typing import Any, ClassVar, Iterable, Mapping, TypeVar

from ..data.acts import are_acts
from ..data.dialogues import history_of, is_dialogue
from ..data.history import History
from ..errors import TrackerError
from ..modeling.config import ModelConfig
from ..storage.bundled import GENERAL
from ..storage.conventions import DEFAULT
from ..tracking.core import Today
from ..tracking.tracker import Tracker
from .host import convlab_imports
from .state import new_state, update_state

with convlab_imports():
    from convlab.dst.dst import DST
    from convlab.nlu import NLU

_Self = TypeVar("_Self", bound="TrackerDST")
_CONFIDENCE_THRESHOLD = 0.05


class TrackerDST(DST):
    """What the two components share. The command line uses it as it is, to open a checkpoint of any architecture."""

    _BUNDLED: ClassVar[str] = "topk"
    _SIBLING: ClassVar[str]

    domains: tuple[str, ...] | None = None
    """The domains in play, or ``None`` for all. This default and the next also serve earlier releases' pickles."""
    spelling = "database"
    return_belief_state_mutual_info: ClassVar[bool] = False
    """That takes an ensemble."""

    def __init__(
        self,
        model_name_or_path: str | os.PathLike[str] | Tracker | None = None,
        *,
        schema: Any = None,
        return_confidence_scores: bool = False,
        domains: Iterable[str] | None = None,
        seed: int | None = None,
        **loading: Any,
    ) -> None:
        """``loading`` goes to :meth:`Tracker.from_pretrained`. RL configs may pass a ``seed``; nothing is random."""
        super().__init__()
        default = self._BUNDLED if schema is None else GENERAL
        name = default if model_name_or_path is None else model_name_or_path
        if not isinstance(name, Tracker):
            self.tracker = Tracker.from_pretrained(name, schema=schema, **loading)
        elif schema is None and loading.keys() <= {"spelling"}:
            self.tracker, name = name, "the tracker"
        else:
            raise TrackerError("a Tracker has its schema and its loading options already; leave them out here")
        config = self.tracker.checkpoint.model.config
        if not self._suits(config):
            raise TrackerError(
                f"{name} is a checkpoint of {config.architecture}; load it with {self._SIBLING}, "
                f"not {type(self).__name__}"
            )
        # Policies look values up in the databases. Whoever asks for a data set's conventions wants its labels.
        has_conventions = "conventions" in loading or self.tracker.conventions != DEFAULT
        self.spelling = loading.get("spelling", "labels" if has_conventions else "database")
        self.domains = self.tracker.ontology.scope(domains)
        self.return_confidence_scores = return_confidence_scores
        self.confidence_thresholds = self.tracker.ontology.nest(
            [_CONFIDENCE_THRESHOLD] * len(self.tracker.ontology.slots)
        )
        self.init_session()

    @staticmethod
    def _suits(config: ModelConfig) -> bool:
        return True

    @property
    def return_belief_state_entropy(self) -> bool:
        """Whether the state has ``entropy``, under the name by which ConvLab asks SetSUMBT."""
        return self.return_confidence_scores

    def init_session(self) -> None:
        self.state = new_state(self.tracker, self.return_confidence_scores)
        self.info_dict: dict[str, Any] = {}

    def update(self, action: Any = None, *, today: Today = None) -> dict[str, Any]:
        """Track what is new in ``state["history"]``, and ``action`` if it is an utterance that is not there.

        ``action`` may also be an NLU's acts, a chat message, or a whole dialogue, such as a row of ``load_dst_data``.
        """
        history = self.state.setdefault("history", [])
        if action is not None:
            _take_back_if_unreadable(history)
        if isinstance(action, Mapping) and is_dialogue(action):
            return self._track(None, list(history_of(action, "the dialogue").entries), action.get("today") or today)
        if action is None or are_acts(action):
            return self._track(action, history, today)
        turns = History([action if isinstance(action, Mapping) else ["user", action]], where="the argument").turns()
        if turns:
            return self._track(turns[0].acts or turns[0].exchange.user, history, today)
        return self._track(None, history, today) if history[-1:] == [action] else self._extend([action], None, today)

    def update_turn(self, sys_utt: str | None, user_utt: str | None, *, today: Today = None) -> dict[str, Any]:
        """Write an exchange into the history, and track it."""
        return self._extend([["sys", sys_utt], ["user", user_utt]], user_utt, today)

    def _extend(self, entries: list[Any], action: Any, today: Today) -> dict[str, Any]:
        history = self.state.setdefault("history", [])
        self._track(action, [*history, *entries], today, continues=True)
        history.extend(entries)
        self.state["history"] = history
        return self.state

    def _track(self, action: Any, history: list[Any], today: Today, continues: bool = False) -> dict[str, Any]:
        """The state takes this history only if all of it can be read."""
        state, confidence = {**self.state, "history": history}, self.return_confidence_scores
        tracker = self.tracker.on(today)
        update_state(tracker, state, action, confidence, self.domains, spelling=self.spelling, continues=continues)
        self.state.update(state)
        self.info_dict = {"belief_state": {domain: dict(slots) for domain, slots in state["belief_state"].items()}}
        return self.state

    def fit(self: _Self, dialogues: Any, **options: Any) -> _Self:
        """A new component with the tracker that :meth:`Tracker.fit` gives."""
        fitted = copy.copy(self)
        fitted.tracker = self.tracker.fit(dialogues, **options)
        fitted.init_session()
        return fitted

    def add_values(self, domain: str, slot: str, values: Iterable[str], **options: Any) -> None:
        """See :meth:`Tracker.add_values`."""
        self.tracker.add_values(domain, slot, values, **options)

    def add_database(self, domain: str, rows: Any) -> None:
        """See :meth:`Tracker.add_database`."""
        self.tracker.add_database(domain, rows)

    @classmethod
    def from_pretrained(
        cls: type[_Self], model_name_or_path: str | os.PathLike[str] | None = None, **options: Any
    ) -> _Self:
        """The same as calling the class."""
        return cls(model_name_or_path, **options)

    def save_pretrained(self, save_directory: str | os.PathLike[str], **options: Any) -> None:
        """See :meth:`Tracker.save_pretrained`."""
        self.tracker.save_pretrained(save_directory, **options)

    def push_to_hub(self, repo_id: str, **options: Any) -> str:
        """See :meth:`Tracker.push_to_hub`."""
        return self.tracker.push_to_hub(repo_id, **options)


class TopKDST(TrackerDST):
    """The tracker with top-k slot self-attention. It also opens STAR and DDSA + top-k checkpoints."""

    _BUNDLED, _SIBLING = "topk", "DisentangledDST"

    @staticmethod
    def _suits(config: ModelConfig) -> bool:
        return config.reader == "slot" or config.layers > 0


class DisentangledDST(TrackerDST):
    """The tracker with disentangled domain-slot attention. It also opens its ablation and DDSA + top-k."""

    _BUNDLED, _SIBLING = "ddsa", "TopKDST"

    @staticmethod
    def _suits(config: ModelConfig) -> bool:
        return config.reader != "slot"


class PassThroughNLU(NLU):
    """Hands the text on to the tracker. ConvLab's deploy server does not start without an NLU."""

    def predict(self, utterance: str, context: Any = None) -> str:
        return utterance


def _take_back_if_unreadable(history: list[Any]) -> None:
    """An agent writes an utterance down before it calls. Left there, a refused one would fail every later turn."""
    try:
        History(history).turns(max(len(history) - 1, 0))
    except TrackerError:
        history.pop()
        raise
