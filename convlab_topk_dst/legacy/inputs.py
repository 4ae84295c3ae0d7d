"""The legacy networks' input: each token is tagged with the slots that its mentions fit."""

from __future__ import annotations

from typing import Sequence

import torch

from ..modeling.batch import Batch
from ..ontology.hints import Said
from ..ontology.mentions import MentionFinder
from ..runtime.inputs import Featurizer, in_tokens
from ..runtime.turns import Tokenized, Turn
from ..text.types import Form, Hint, is_relative
from .relative import relative_hint, relative_mentions


class LegacyFinder(MentionFinder):
    def _slots_of(self, key: str) -> list[int]:
        if is_relative(key):
            return [position for position, slot in self._counted if slot.kind == "number" and slot.values]
        return super()._slots_of(key)


class LegacyFeaturizer(Featurizer):
    hint_count, finding = len(Hint), LegacyFinder

    def tokens(self, text: str) -> list[int]:
        return self._read(text, 0, find=False).tokens or [self._shape.unknown]

    def batch(self, dialogues: Sequence[Sequence[Turn]], first_turn: int = 0, multiple: int = 1) -> Batch:
        batch = super().batch(dialogues, first_turn, multiple)
        tags = torch.zeros(*batch.tokens.shape, self._rows, dtype=torch.bool)
        for row, turns in enumerate(dialogues):
            mentions = (mention for turn in turns for mention in turn.mentions)
            for mention, (first, last), slots in zip(
                mentions, batch.mention_spans[row].tolist(), batch.mention_slots[row].numpy()
            ):
                if mention.form != Form.NESTED and not is_relative(mention.key):
                    tags.numpy()[row, first : last + 1] |= slots
        return batch._replace(tags=tags)

    def _hinted(self, turn: Turn, system: Tokenized, user: Tokenized) -> Turn:
        found = relative_mentions(system.said.words, user.said.words, user.said.mentions)
        relative = in_tokens([mention for mention in found if self.finder.slots_of(mention.key)], user.starts)
        return super()._hinted(turn, system, user)._replace(mentions=turn.mentions + relative)

    def _implied_half(self, turn: Turn) -> int:
        return 0

    def _to_hint(self, utterance: Tokenized) -> Said:
        return utterance.said

    def _tags(self, utterance: Tokenized) -> list[tuple[int, int]]:
        return []

    def _hints_of(self, key: str, turn: Turn) -> int:
        return relative_hint(key) if is_relative(key) else super()._hints_of(key, turn)
