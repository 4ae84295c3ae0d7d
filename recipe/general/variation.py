"""Other schemas for the same dialogues, so that the network must read the schema instead of remembering it."""

from __future__ import annotations

from functools import lru_cache, partial
from random import Random
from typing import Any, Callable, Mapping, Sequence

from convlab_topk_dst.data.json_schema import Field
from convlab_topk_dst.ontology.types import has_type
from convlab_topk_dst.text.typed import read_typed
from convlab_topk_dst.training.samples import Passage

from ..written.dialogues import TODAY
from .tasks import Task, label_of

_DROPPED_FILLED, _DROPPED_EMPTY = 0.05, 0.15
_NO_DESCRIPTIONS, _NO_DOMAIN_DESCRIPTIONS = 0.12, 0.3
_DECLARED, _LISTED = 0.5, 0.15


def turns_to_last_change(before: Mapping[str, str], states: Sequence[Mapping[str, str]]) -> int:
    """Many dialogues end in turns of thanks, which teach little."""
    pairs = enumerate(zip([before, *states], states), 1)
    return max((turn for turn, (old, new) in pairs if _differs(old, new)), default=1)


def to_last_change(passage: Passage) -> Passage:
    end = turns_to_last_change(passage.before, passage.states)
    return passage._replace(exchanges=passage.exchanges[:end], states=passage.states[:end])


def _differs(before: Mapping[str, str], state: Mapping[str, str]) -> bool:
    """A further spelling of a value, as in ``a|b``, is no change."""
    spellings = ((before.get(label, "").split("|"), state.get(label, "").split("|")) for label in {*before, *state})
    return any(set(old).isdisjoint(new) for old, new in spellings)


def joined(tasks: Sequence[Task]) -> Task:
    """One schema with all their domains. Each dialogue then teaches the others' slots to stay empty."""
    fields = {label_of(field): field for task in tasks for field in task.fields}
    descriptions = {domain: text for task in tasks for domain, text in task.descriptions.items()}
    return Task(list(fields.values()), descriptions, [passage for task in tasks for passage in task.passages])


def reworded(task: Task, wording: Mapping[str, Any]) -> Task:
    """``wording`` is one variant of SGD-X."""
    fields, labels = [], {}
    for field in task.fields:
        entry = wording[field.domain]["slots"].get(field.name, {})
        fields.append(field._replace(**{key: entry[key] for key in ("name", "description") if key in entry}))
        labels[label_of(field)] = label_of(fields[-1])
    descriptions = {domain: wording[domain]["description"] for domain in task.descriptions}
    passages = _changed(task.passages, lambda state: {labels[label]: value for label, value in state.items()})
    return Task(fields, descriptions, passages, task.today)


def thinned(task: Task, random: Random) -> Task:
    """Without some slots and descriptions. The value of a slot that is gone must then go nowhere."""
    filled = {label for passage in task.passages for state in passage.states for label in state}
    shares = [_DROPPED_FILLED if label_of(field) in filled else _DROPPED_EMPTY for field in task.fields]
    fields = [field for field, share in zip(task.fields, shares) if random.random() > share] or task.fields
    if random.random() < _NO_DESCRIPTIONS:
        fields = [field._replace(description="") for field in fields]
    descriptions = {} if random.random() < _NO_DOMAIN_DESCRIPTIONS else task.descriptions
    return task._replace(fields=fields, descriptions=descriptions)


def retyped(task: Task, whole: Sequence[Passage], random: Random) -> Task:
    """Public sets declare no types. Declare those that the labels have, and list the values of some text slots.

    ``whole`` has all dialogues with this schema, whose labels give the other values of such a list.
    """
    declare = random.random() < _DECLARED
    for place, field in enumerate(task.fields):
        if field.type not in ("text", "enum"):
            continue
        labels = _labels([*task.passages, *random.sample(whole, min(len(whole), 12))], label_of(field))
        kind = _common_type(labels) if declare else None
        if kind:
            task = _with_field(task, place, field._replace(type=kind, values=()), partial(_typed, kind=kind))
        elif field.type == "text" and len(labels) > 1 and random.random() < _LISTED:
            task = _with_field(task, place, _with_values(field, labels, random), str)
    return task


def _with_values(field: Field, labels: Sequence[str], random: Random) -> Field:
    """An enum, or a text slot that knows some of its values, as one does after ``add_values``."""
    values = sorted({text.split("|")[0].strip() for text in labels})
    if any(_common_type([value]) or not any(map(str.isalpha, value)) for value in values):
        return field
    if random.random() < 0.5:
        return field._replace(type="enum", values=tuple(values))
    return field._replace(values=tuple(value for value in values if random.random() < 0.6))


def _labels(passages: Sequence[Passage], label: str) -> list[str]:
    found = (state.get(label) for passage in passages for state in passage.states)
    return sorted({value for value in found if value and value != "dontcare"})


def _common_type(labels: Sequence[str]) -> str | None:
    kinds = (kind for kind in ("integer", "decimal", "date", "time") if all(_typed(text, kind) for text in labels))
    return next(kinds, None) if labels else None


@lru_cache(maxsize=100_000)
def _typed(label: str, kind: str) -> str:
    """The likeliest reading of each of a label's spellings that is wholly of the type. An open time gives both."""
    if label == "dontcare":
        return label
    keys: list[str] = []
    for spelling in label.split("|"):
        words, readings = read_typed(spelling, TODAY)
        start = len(words) > 1 and words[0].text in ("the", "$", "£")
        whole = [reading for reading in readings if reading.first <= start and reading.last == len(words) - 1]
        fitting = [reading.key for reading in sorted(whole, key=lambda one: one.form) if has_type(reading.key, kind)]
        is_figure = len(words) == 1 and words[0].text.isdecimal()
        is_code = is_figure and len(spelling) > 5
        if not is_code and (kind in ("integer", "decimal") or not is_figure):
            keys += fitting if kind == "time" else fitting[:1]
    return "|".join(dict.fromkeys(keys))


def _with_field(task: Task, place: int, field: Field, respell: Callable[[str], str]) -> Task:
    label = label_of(field)
    passages = _changed(
        task.passages, lambda state: {**state, label: respell(state[label])} if label in state else state
    )
    return task._replace(fields=[*task.fields[:place], field, *task.fields[place + 1 :]], passages=passages)


def _changed(passages: Sequence[Passage], change: Callable[[dict[str, str]], dict[str, str]]) -> list[Passage]:
    return [
        Passage(passage.exchanges, list(map(change, passage.states)), change(passage.before)) for passage in passages
    ]
