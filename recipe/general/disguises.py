"""A written schema has few dialogues, so the network would learn its slots by heart. Each draw disguises it."""

from __future__ import annotations

from random import Random
from typing import Any, Sequence

from convlab_topk_dst.data.json_schema import Field
from convlab_topk_dst.modeling.descriptions import as_words

from ..written.wordings import Wordings
from .tasks import Task, label_of
from .variation import reworded

_REWORDED, _MOST_DISTRACTORS = 0.75, 5
_SHORTEST_CONTENT_WORD = 4


def in_other_words(task: Task, wordings: Wordings, random: Random) -> Task:
    if not wordings or random.random() > _REWORDED:
        return task
    domains = task.descriptions.items()
    wording: dict[str, Any] = {domain: {"description": text, "slots": {}} for domain, text in domains}
    taken = {field.name for field in task.fields}
    for field in task.fields:
        name, description = random.choice(wordings.get(label_of(field), [(field.name, "")]))
        if name not in taken:
            taken.add(name)
            wording[field.domain]["slots"][field.name] = {"name": name, "description": description}
    return reworded(task, wording)


def with_distractors(task: Task, pool: Sequence[Field], random: Random) -> Task:
    """With some slots of other schemas, which stay empty. One that shares a word with the task might be meant."""
    fields = list(task.fields)
    said = _words(" ".join(text for passage in task.passages for exchange in passage.exchanges for text in exchange))
    for other in random.sample(pool, random.randint(0, _MOST_DISTRACTORS)):
        is_new = all(other.name != field.name and _name_words(other).isdisjoint(_name_words(field)) for field in fields)
        if is_new and said.isdisjoint(_name_words(other) | _words(" ".join(other.values))):
            fields.append(other._replace(domain=random.choice(task.fields).domain))
    return task._replace(fields=fields)


def _name_words(field: Field) -> set[str]:
    return _words(as_words(field.name))


def _words(text: str) -> set[str]:
    words = (word.strip(".,?!'\"").rstrip("s") for word in text.lower().split())
    return {word for word in words if len(word) >= _SHORTEST_CONTENT_WORD}
