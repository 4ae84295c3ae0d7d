"""Each yes-or-no slot, asked about and answered both ways.

A written schema has only a few labels for such a slot, mostly of one value, so the network remembers the value instead
of reading the answer.
"""

from __future__ import annotations

import re
from random import Random

from convlab_topk_dst.data.dialogues import Exchange
from convlab_topk_dst.modeling.descriptions import as_words
from convlab_topk_dst.training.samples import Passage

from .tasks import Task, label_of

_ANSWERS = {
    "yes": "Yes|Yes.|yes please|Yeah|yep|Yup|Sure|y|Definitely|Absolutely|Of course|I think so|Yes, thank you|"
    "uh huh|That's right|Correct|Certainly|oh yes|yeah I guess|Indeed|Sure thing|Yes I do|yes, why not|For sure",
    "no": "No|No.|no thanks|Nope|nah|n|Not really|Definitely not|I don't think so|No, thank you|Not this time|"
    "Afraid not|Not at all|oh no|Certainly not|No I don't|Not that I know of|Sadly not|no, not today|Never",
}
_STATEMENTS = {
    "yes": "Yes to {}|{}: yes|with {}|I want {}|and {} please|{} would be good|I'd like {} too",
    "no": "No {}|{}: no|without {}|I don't want {}|no {} please|{} isn't needed|I'd rather not have {}",
}
_ASKING = re.compile(
    r"(?:^|[.!?] )(?:do|does|did|is|are|was|were|will|would|shall|should|have|has|any|want|need)\b[^.!?]*\?$", re.I
)
_OTHER_POLARITY = re.compile(r"\bor\b|\bnot\b|n't\b|\bwithout\b|\bown\b", re.I)
_PASSAGES = 8


def has_booleans(task: Task) -> bool:
    return any(field.type == "boolean" for field in task.fields)


def answered(task: Task, random: Random) -> Task:
    """The task's schema, with short exchanges about its yes-or-no slots in place of its dialogues."""
    booleans, passages = [field for field in task.fields if field.type == "boolean"], []
    for field in random.choices(booleans, k=_PASSAGES):
        label, name, value = label_of(field), as_words(field.name).lower(), random.choice(("yes", "no"))
        if random.random() < 0.15:
            exchange = Exchange("", random.choice(_STATEMENTS[value].split("|")).format(name))
        else:
            described = re.sub(r"^(whether|if|true if|true when) |[.?]$", "", field.description, flags=re.I)
            questions = [f"{name.capitalize()}?", f"{described.capitalize()}?", *2 * _written_questions(task, label)]
            exchange = Exchange(random.choice(questions), random.choice(_ANSWERS[value].split("|")))
        passages.append(Passage([exchange], [{label: value}]))
    return task._replace(passages=passages)


def _written_questions(task: Task, label: str) -> list[str]:
    """The system's plain questions to which the answer set this slot and no other."""
    questions = []
    for passage in task.passages:
        for (system, _), before, after in zip(passage.exchanges, [{}, *passage.states], passage.states):
            question = _ASKING.search(system)
            if question and after.keys() - before.keys() == {label} and not _OTHER_POLARITY.search(question[0]):
                questions.append(system)
    return questions
