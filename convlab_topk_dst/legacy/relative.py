"""Numbers that are given by way of the state: "one more night", or the day of checking out.

Such a mention has a relative key, which becomes a number once the state before the exchange is known. Like any mention
it is only an offer.
"""

from __future__ import annotations

from typing import Iterator, Sequence

from ..ontology.slots import Ontology
from ..text.types import Form, Hint, Mention, Word
from ..text.v2.days import WEEKDAYS
from ..text.v2.line import vocabulary

_MORE, _FEWER, _UNTIL = " more ", " fewer ", " until "
"""No value's key starts with a space."""
_HINTS = {_MORE: Hint.MORE, _FEWER: Hint.FEWER, _UNTIL: Hint.UNTIL}
_STEPS = {
    _MORE: vocabulary("more extra additional another further add adding plus extend longer joining join joins too"),
    _FEWER: vocabulary("less fewer minus drop dropped drops remove shorter shorten cut cancelled cant wont out sick"),
}
_LEAVING = vocabulary("out checkout until till til leave leaving depart departure through")


def relative_mentions(system: Sequence[Word], user: Sequence[Word], mentions: Sequence[Mention]) -> Iterator[Mention]:
    """Of the user's words, given their other ``mentions``. A step that has no number is a step of one."""
    texts = [word.text for word in user]
    numbers = [mention for mention in mentions if mention.key.isdecimal()]
    for sign, words in _STEPS.items():
        cue = next((at for at, text in enumerate(texts) if text in words), None)
        if cue is not None:
            steps = [number for number in numbers if len(number.key) == 1 or _is_beside(number, texts, words)]
            yield from (Mention(step.first, step.last, sign + step.key, Form.SUM) for step in steps)
            if all(step.key != "1" and len(step.key) == 1 for step in steps):
                yield Mention(cue, cue, f"{sign}1", Form.SUM)
    if any(word.text in _LEAVING for word in (*system, *user)):
        yield from (day._replace(key=_UNTIL + day.key, form=Form.SUM) for day in mentions if day.key in WEEKDAYS)


def _is_beside(number: Mention, texts: Sequence[str], cues: frozenset[str]) -> bool:
    """Far from its cue, a number above nine is more often an hour or a room than a step."""
    return not cues.isdisjoint(texts[max(number.first - 3, 0) : number.last + 4])


def relative_hint(key: str) -> int:
    return 1 << _HINTS[key[: key.rindex(" ") + 1]]


def resolve(key: str, position: int, before: Sequence[str], ontology: Ontology) -> str | None:
    """The number that a relative key means for a slot, given each slot's key. ``None`` if it means none."""
    amount = key.split()[-1]
    if key.startswith(_UNTIL):
        domain = ontology.slots[position].domain
        days = [held for slot, held in zip(ontology.slots, before) if slot.domain == domain and held in WEEKDAYS]
        return str((WEEKDAYS.index(amount) - WEEKDAYS.index(days[0])) % 7 or 7) if len(days) == 1 else None
    if not before[position].isdecimal():
        return None
    total = int(before[position]) + (int(amount) if key.startswith(_MORE) else -int(amount))
    return str(total) if total > 0 else None
