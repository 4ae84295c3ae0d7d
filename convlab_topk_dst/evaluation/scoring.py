"""A tracker's scores on labelled dialogues."""

from __future__ import annotations

from typing import Any, Sequence

import numpy as np

from ..data.corpus import Corpus
from ..data.dialogues import Act, Dialogue, State
from ..decoding.belief import calibrated, likely_acts
from ..decoding.decoder import Prediction
from ..decoding.settings import Decoding
from ..runtime.hardware import describe
from ..tracking.pieces import split as in_pieces
from ..tracking.tracker import Tracker
from .metrics import Comparison, calibration_error, confident_errors, precision_recall_f1


class Evaluation:
    """Tracks the dialogues from their text alone, then compares. The lists have one item for each user turn."""

    def __init__(
        self,
        tracker: Tracker,
        dialogues: Sequence[Dialogue],
        found: list[list[Prediction]] | None = None,
        *,
        domains: Sequence[str] | None = None,
        own_domains: bool = False,
    ) -> None:
        """``found`` has the tracker's predictions, if they are at hand. ``domains`` are those in play in the whole
        data set. With ``own_domains``, the tracker is told which the data lists for each dialogue."""
        self.tracker, self.dialogues, self.domains, self.own_domains = tracker, dialogues, domains, own_domains
        self.by_dialogue = found or self._predict(tracker, dialogues)
        self.predictions = [turn for turns in self.by_dialogue for turn in turns]
        self.gold: list[State] = [state or {} for dialogue in dialogues for state in dialogue.states]
        self.gold_acts = [acts for dialogue in dialogues for acts in dialogue.acts]
        self.predicted = [tracker.ontology.state(turn.keys) for turn in self.predictions]
        self.comparison = Comparison(self.gold, self.predicted)

    def on(self, dialogues: Sequence[Dialogue]) -> Evaluation:
        """The same tracker on other dialogues."""
        return Evaluation(self.tracker, dialogues, domains=self.domains, own_domains=self.own_domains)

    def decoded(self, decoding: Decoding) -> Evaluation:
        """The scores of a tracker with another decoding. Only the papers' input and long turns need the network."""
        tracker = self.tracker.decoded(decoding)
        follower, featurizer = tracker.follower, tracker.engine.featurizer
        found: dict[int, list[Prediction]] = {}
        for place, (dialogue, turns) in enumerate(zip(self.dialogues, self.by_dialogue)):
            is_whole = all(len(in_pieces(exchange, featurizer)) == 1 for exchange in dialogue.exchanges)
            if is_whole and (replayed := follower.replay(turns)):
                found[place] = tracker.convention.follow(dialogue.exchanges, replayed)
        places = range(len(self.dialogues))
        others = [place for place in places if place not in found]
        found.update(zip(others, self._predict(tracker, [self.dialogues[place] for place in others])))
        ordered = [found[place] for place in places]
        return Evaluation(tracker, self.dialogues, ordered, domains=self.domains, own_domains=self.own_domains)

    def summary(self) -> dict[str, Any]:
        counts = {"dialogues": len(self.dialogues), "turns": len(self.gold)}
        return {**counts, **self._calibration(), **self._requests(), **self.comparison.summary()}

    def record(self, corpus: Corpus, split: str, name: str | None = None) -> None:
        """Store the headline figures in the tracker's checkpoint, for its card."""
        checkpoint, version = self.tracker.checkpoint, self.tracker.conventions
        under = f", under {version}'s conventions" if version in checkpoint.conventions else ""
        result = {
            "data": (name or corpus.name) + under,
            **({"conventions": version} if under else {}),
            "split": split,
            "dataset": corpus.hub_name or corpus.name,
            "fingerprint": checkpoint.stored().fingerprint,
            "hardware": describe(self.tracker.device),
            "precision": self.tracker.precision,
            "scores": {key: value for key, value in self.summary().items() if not key.startswith("by_")},
        }
        replaced = [(corpus.name + under, split), (result["data"], split)]
        kept = [old for old in checkpoint.results if (old.get("data"), old.get("split")) not in replaced]
        checkpoint.results = [*kept, result]

    def rows(self) -> list[dict[str, Any]]:
        """The predictions, as ConvLab's scorer reads them."""
        places = [(dialogue.id, turn) for dialogue in self.dialogues for turn in range(len(dialogue.exchanges))]
        return [
            {"dialogue_id": name, "user_turn": turn, "state": gold, "predictions": {"state": predicted}}
            for (name, turn), gold, predicted in zip(places, self.gold, self.predicted)
        ]

    def chances(self) -> np.ndarray:
        """The chosen values' probabilities before calibration, laid out as the comparison is."""
        columns = [self.tracker.ontology.index["/".join(slot)] for slot in self.comparison.slots]
        return np.array([turn.chances for turn in self.predictions])[:, columns]

    def _predict(self, tracker: Tracker, dialogues: Sequence[Dialogue]) -> list[list[Prediction]]:
        groups: dict[frozenset[str], list[int]] = {}
        known = frozenset(tracker.ontology.domains if self.own_domains else ())
        for place, dialogue in enumerate(dialogues):
            groups.setdefault(known.intersection(dialogue.domains), []).append(place)
        found: dict[int, list[Prediction]] = {}
        for domains, places in groups.items():
            exchanges = [dialogues[place].exchanges for place in places]
            found.update(zip(places, tracker.predict(exchanges, domains or self.domains)))
        return [found[place] for place in range(len(dialogues))]

    def _calibration(self) -> dict[str, float]:
        line, comparison = self.tracker.checkpoint.decoding.confidence, self.comparison
        confidence = np.vectorize(lambda chance: calibrated(chance, line), otypes=[float])(self.chances())
        return {
            "calibration_error": calibration_error(confidence.ravel(), comparison.right.ravel()),
            # Empty slots are most of all slots and easy, so they flatter the figure above.
            "calibration_error_filled": calibration_error(
                confidence[comparison.given], comparison.right[comparison.given]
            ),
            **confident_errors(confidence[comparison.given], comparison.right[comparison.given]),
        }

    def _requests(self) -> dict[str, float]:
        hits = given = wanted = 0
        for turn, labels in zip(self.predictions, self.gold_acts):
            if labels is not None:
                found = likely_acts(turn.reading, self.tracker.ontology, self.tracker.checkpoint.decoding)
                ours = {act for act in found if act[0] == "request" and is_labelled(act, labels)}
                theirs = {act for act in labels if act[0] == "request" and act[2]}
                hits, given, wanted = hits + len(ours & theirs), given + len(ours), wanted + len(theirs)
        names = "request_precision", "request_recall", "request_f1"
        return dict(zip(names, precision_recall_f1(hits, given, wanted))) if wanted else {}


def is_labelled(act: Act, labels: frozenset[Act]) -> bool:
    """A request with no slot says that something in its domain was asked for, but not what. An intent alone says that
    its acts were not labelled."""
    unknown = {(act[0], "", ""), ("request", act[1], "")} if act[0] == "request" else {(act[0], "", "")}
    return act in labels or labels.isdisjoint(unknown)
