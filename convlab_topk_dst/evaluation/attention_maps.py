"""What a tracker's attention looks at, averaged over its heads."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Iterator, Sequence

import numpy as np
from tokenizers import Tokenizer

from ..decoding.decoder import Prediction
from ..modeling.schema import Scope
from ..ontology.slots import EMPTY
from ..runtime.paper_inputs import PaperFeaturizer
from ..runtime.turns import Turn
from .scoring import Evaluation

_MOST_DIALOGUES, _MOST_TOKENS = 1000, 1536


class AttentionMaps:
    """Sums are over the turns in which a slot gets a new value, since in the others it has nothing to read."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._tracker = evaluation.tracker
        self._tokenizer = Tokenizer.from_str(self._tracker.checkpoint.tokenizer_json)
        model, slots = self._tracker.checkpoint.model, self._tracker.ontology.slots
        self.changes = np.zeros(len(slots))
        self.mixing = np.zeros((model.config.layers, len(slots), len(slots)))
        """[layer, attending slot, attended slot]"""
        self.words: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        """By the kind of name that asks, and by the name: how much weight each word got."""
        self.read_most: dict[tuple[int, int, int], list[str]] = {}
        """By dialogue, turn and slot, where the slot is wrong: the words with the most weight."""
        self._askers = {
            "slots": (model.schema.slots, range(len(slots))),
            "domains": (model.schema.domains, model.schema.domain_of.tolist()),
            "bare_slots": (model.schema.bare_slots, model.schema.bare_slot_of.tolist()),
        }
        columns = [self._tracker.ontology.index["/".join(slot)] for slot in evaluation.comparison.slots]
        right = np.ones((len(evaluation.gold), len(slots)), bool)
        right[:, columns] = evaluation.comparison.right
        by_dialogue = np.split(right, np.cumsum([len(turns) for turns in evaluation.by_dialogue]))
        for number, dialogue in enumerate(evaluation.dialogues[:_MOST_DIALOGUES]):
            turns = list(map(self._tracker.engine.featurizer.turn, dialogue.exchanges))
            in_play = [
                domain for domain in model.schema.domains if domain in dialogue.domains and evaluation.own_domains
            ]
            self._add(number, turns, evaluation.by_dialogue[number], by_dialogue[number], model.narrow(in_play))

    def _add(
        self, number: int, turns: list[Turn], predictions: Sequence[Prediction], right: np.ndarray, scope: Scope | None
    ) -> None:
        keys = [[EMPTY] * len(self.changes), *(prediction.keys for prediction in predictions)]
        for at, (words, reading, mixing) in enumerate(self._passes(turns, keys, scope)):
            for slot, (old, new) in enumerate(zip(keys[at], keys[at + 1])):
                changed = new not in (old, EMPTY)
                if changed:
                    self.changes[slot] += 1
                    for layer, weights in enumerate(mixing):
                        self.mixing[layer, slot] += weights[slot, : len(self.changes)]
                if changed or not right[at, slot]:
                    total: Counter[str] = Counter()
                    for kind, weights in reading.items():
                        names, places = self._askers[kind]
                        counts: Counter[str] = Counter()
                        for word, weight in zip(words, weights[places[slot]].tolist()):
                            counts[word] += weight * word[:1].isalnum()
                        counts = +counts  # Drops punctuation and the separators, on which idle heads rest.
                        total += counts
                        if changed:
                            self.words[kind][names[places[slot]]] += counts
                    if not right[at, slot]:
                        self.read_most[number, at, slot] = [word for word, _ in total.most_common(5)]

    def _passes(
        self, turns: list[Turn], keys: list[list[str]], scope: Scope | None
    ) -> Iterator[tuple[list[str], dict[str, np.ndarray], list[np.ndarray]]]:
        """For each turn: each token's word, the reader's weights by name and token, and each layer's by slot."""
        checkpoint = self._tracker.checkpoint
        if not isinstance(checkpoint.featurizer, PaperFeaturizer):
            inputs = [turns[: np.searchsorted(np.cumsum([len(turn.tokens) for turn in turns]), _MOST_TOKENS)]]
        else:
            inputs = [[checkpoint.featurizer.with_history(turns[: at + 1], keys[at])] for at in range(len(turns))]
        for chunk in inputs:
            output = self._tracker.engine.run(self._tracker.checkpoint.featurizer.batch([chunk]), scope=scope)
            words = self._words([token for turn in chunk for token in turn.tokens])
            reading = {kind: weights[0].float().mean(0).cpu().numpy() for kind, weights in output.reading.items()}
            mixing = [weights[0].float().mean(1).cpu().numpy() for weights in output.mixing]
            if scope:
                reading = {kind: self._widened(weights, 1, kind, scope) for kind, weights in reading.items()}
                mixing = [
                    self._widened(self._widened(weights, 1, "slots", scope), 2, "slots", scope) for weights in mixing
                ]
            for at in range(len(chunk)):
                yield (
                    words,
                    {kind: weights[at] for kind, weights in reading.items()},
                    [weights[at] for weights in mixing],
                )

    def _widened(self, weights: np.ndarray, axis: int, kind: str, scope: Scope) -> np.ndarray:
        """With zeros along an axis for the names that are not in the scope."""
        narrow = np.moveaxis(weights, axis, 0)
        wide = np.zeros((len(self._askers[kind][0]), *narrow.shape[1:]), narrow.dtype)
        wide[getattr(scope, kind).numpy()] = narrow
        return np.moveaxis(wide, 0, axis)

    def _words(self, tokens: list[int]) -> list[str]:
        """The whole word that each token is a piece of."""
        groups: list[list[str]] = []
        for piece in (self._tokenizer.id_to_token(token) or "" for token in tokens):
            if piece.startswith("##") and groups:
                groups[-1].append(piece[2:])
            else:
                groups.append([piece])
        return ["".join(group) for group in groups for _ in group]
