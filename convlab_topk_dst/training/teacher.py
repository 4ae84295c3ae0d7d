"""Let an earlier model overrule the training labels that it finds most unlikely.

ASSIST (Ye et al., 2022) mixes such a model's predictions into every label. Here a label stands unless the teacher all
but rules it out, so that what the teacher has not learnt yet can still be learnt.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Iterator, Sequence

from tqdm.auto import tqdm

from ..data.dialogues import Dialogue, State
from ..decoding.belief import weigh
from ..tracking.tracker import Prediction, Tracker

_RULED_OUT = 0.03
_AT_ONCE = 64


def relabel(dialogues: Sequence[Dialogue], teacher: Tracker) -> Iterator[Dialogue]:
    for start in tqdm(range(0, len(dialogues), _AT_ONCE), "teacher", disable=None, leave=False):
        some = dialogues[start : start + _AT_ONCE]
        for dialogue, turns in zip(some, teacher.predict([dialogue.exchanges for dialogue in some])):
            yield replace(dialogue, states=[_mixed(teacher, *pair) for pair in zip(dialogue.states, turns)])


def _mixed(teacher: Tracker, labels: State | None, turn: Prediction) -> State:
    """A value that the teacher does not know is beyond its judgement."""
    ontology, values = teacher.ontology, []
    for slot, belief, predicted in zip(ontology.slots, turn.belief, turn.keys):
        value = (labels or {}).get(slot.domain, {}).get(slot.name, "")
        key = ontology.key(value, slot)
        unlikely = weigh(belief, slot.label, teacher.checkpoint.decoding).get(key, 0.0) < _RULED_OUT
        values.append(slot.spell(predicted) if unlikely and (not key or slot.accepts(key)) else value)
    return ontology.nest(values)
