"""Make each draw of a dialogue differ: other names, another town, dates for days, or typing mistakes."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date, timedelta
from random import Random
from typing import Callable, Mapping, Sequence

from convlab_topk_dst.data.dialogues import Dialogue, Exchange
from convlab_topk_dst.data.renaming import Renamer
from convlab_topk_dst.ontology.slots import Ontology, Slot
from convlab_topk_dst.storage.checkpoint import Checkpoint
from convlab_topk_dst.text.types import Form
from convlab_topk_dst.training.samples import Sample, passages

from ..written.dialogues import WEEKDAYS
from . import invented
from .clutter import cluttered
from .ontology import Town, made_up_town

_RENAMED, _RENAMED_VALUES, _SWAPPED_VALUES = 0.4, 0.85, 0.2
"""The share of dialogues that get invented names, of their values that do, and of the others' that get known ones."""
_TOWNS, _IN_TOWN, _NARROWED = 40, 0.15, 0.15
_WITH_TODAY, _DATED, _DATED_WITHOUT_TODAY = 0.15, 0.5, 0.02
_CLUTTERED = 0.15
_DATE_FORMATS = (
    *("{day} {date:%B}", "{date:%B} {day}", "the {nth} of {date:%B}", "{date:%b} {nth}", "{nth} {date:%B}"),
    *("the {nth}", "{date:%B} {nth}"),
)
_NEAR_DAYS = {0: "today", 1: "tomorrow", 2: "the day after tomorrow"}
_ARTICLE = re.compile(r"\bthe $", re.IGNORECASE)


class Variation:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._ontology, self._featurizer = checkpoint.ontology, checkpoint.featurizer
        slots = self._ontology.slots
        self._renamer = Renamer(self._ontology, {slot.label for slot in slots if slot.open})
        self._swapper = Renamer(self._ontology, {slot.label for slot in slots if slot.database}, known=True)
        self._towns: dict[int, Town] = {}
        self._by_domains: dict[frozenset[str], Ontology] = {}

    def sample(self, dialogues: Sequence[Dialogue], random: Random) -> Sample:
        town = self._town(random.randrange(_TOWNS)) if random.random() < _IN_TOWN else Town(self._ontology, {})
        today = date(2027, 1, 1) + timedelta(random.randrange(700)) if random.random() < _WITH_TODAY else None
        varied = []
        for dialogue in dialogues:
            dialogue = self._moved(self._renamed(dialogue, random), town, random)
            if random.random() < (_DATED if today else _DATED_WITHOUT_TODAY):
                dialogue = dated(dialogue, today, random)
            varied.append(cluttered(dialogue, random) if random.random() < _CLUTTERED else dialogue)
        ontology = self._narrowed(varied) if not town.added and random.random() < _NARROWED else town.ontology
        return Sample(ontology, [passage for dialogue in varied for passage in passages(dialogue)], today)

    def _narrowed(self, dialogues: Sequence[Dialogue]) -> Ontology:
        """With the dialogues' domains alone, as `domains=` runs the network."""
        states = (state or {} for dialogue in dialogues for state in dialogue.states)
        domains = frozenset(domain for state in states for domain, slots in state.items() if any(slots.values()))
        slots = [slot for slot in self._ontology.slots if slot.domain in domains or not domains]
        return self._by_domains.setdefault(domains, replace(self._ontology, slots=slots))

    def _town(self, number: int) -> Town:
        if number not in self._towns:
            self._towns[number] = made_up_town(self._ontology, self._featurizer.vocabulary, Random(number))
        return self._towns[number]

    def _renamed(self, dialogue: Dialogue, random: Random) -> Dialogue:
        """A composed dialogue has drawn its own names. Only a real one's times can move: nobody there says "dinner"."""
        if dialogue.split == "composed":
            return dialogue
        if random.random() < _RENAMED:
            times = dialogue.split == "real" and random.random() < 0.5
            return self._renamer(dialogue, invented.draw, random, _RENAMED_VALUES, times=times)
        return self._swapper(dialogue, self._rival, random, _SWAPPED_VALUES, times=False)

    def _rival(self, slot: Slot, old: str, random: Random) -> str | None:
        venues = self._ontology.venues.get(slot.label)
        return slot.spell(random.choice(list(venues))) if venues else None

    def _moved(self, dialogue: Dialogue, town: Town, random: Random) -> Dialogue:
        """With the town's values for those that the dialogue says plainly by the turn that labels them."""
        turns = [self._featurizer.turn(exchange) for exchange in dialogue.exchanges] if town.added else []
        new: dict[str, str] = {}
        unsafe = {"hotel", "dontcare", ""} | {m.key for turn in turns for m in turn.mentions if m.form == Form.PART}
        heard: set[str] = set()
        for turn, state in zip(turns, dialogue.states):
            heard |= turn.heard()
            for label, values in town.added.items():
                domain, name = label.split("/")
                key = self._ontology.key((state or {}).get(domain, {}).get(name, ""))
                unsafe.update({key} - heard)
                new.setdefault(key, random.choice(values))
        new = {key: value for key, value in new.items() if key not in unsafe}
        if not new:
            return dialogue
        exchanges = []
        for turn in turns:
            texts = list(turn.text)
            plain = {m[:3] for m in turn.mentions if m.key in new and m.form != Form.NESTED}
            for first, last, key in sorted(plain, reverse=True):
                speaker = first >= turn.user_start
                before, after = texts[speaker][: turn.firsts[first].start], texts[speaker][turn.lasts[last].end :]
                texts[speaker] = (_ARTICLE.sub("", before) if new[key].istitle() else before) + new[key] + after
            exchanges.append(Exchange(*texts))

        def relabel(label: str, value: str) -> str:
            return new.get(self._ontology.key(value), value) if label in town.added else value

        return replace(dialogue, exchanges=exchanges, states=[_mapped(state, relabel) for state in dialogue.states])


def _mapped(state: Mapping[str, Mapping[str, str]] | None, change: Callable[[str, str], str]) -> dict:
    return {
        domain: {name: change(f"{domain}/{name}", value) for name, value in slots.items()}
        for domain, slots in (state or {}).items()
    }


def dated(dialogue: Dialogue, today: date | None, random: Random) -> Dialogue:
    """It ends at a turn whose one weekday is said as a date. Without ``today`` nobody can tell the day, so an earlier
    one must not stay."""
    choices = []
    for at, (exchange, before, after) in enumerate(zip(dialogue.exchanges, [{}, *dialogue.states], dialogue.states)):
        said = re.findall(rf"(?:on |this |next )?\b({'|'.join(WEEKDAYS)})\b", exchange.user.lower())
        changed = {
            f"{domain}/{name}"
            for domain, slots in (after or {}).items()
            for name, value in slots.items()
            if [value] == said and value != (before or {}).get(domain, {}).get(name)
        }
        if changed and said[0] not in exchange.system.lower():
            choices.append((at, said[0], changed))
    if not choices:
        return dialogue
    at, weekday, changed = choices[-1]
    words = _date_words(weekday, today or date(2027, random.randint(1, 12), 9), random)
    pattern = rf"(on |this |next )?{weekday}" if words in _NEAR_DAYS.values() else rf"(this |next )?{weekday}"
    last = dialogue.exchanges[at]._replace(user=re.sub(pattern, words, dialogue.exchanges[at].user, flags=re.I))
    state = _mapped(dialogue.states[at], lambda label, value: "" if label in changed and not today else value)
    return replace(
        dialogue,
        exchanges=[*dialogue.exchanges[:at], last],
        states=[*dialogue.states[:at], state],
        acts=dialogue.acts[: at + 1],
    )


def _date_words(weekday: str, today: date, random: Random) -> str:
    ahead = (WEEKDAYS.index(weekday) - today.weekday()) % 7
    if ahead in _NEAR_DAYS and random.random() < 0.8:
        return _NEAR_DAYS[ahead]
    day = today + timedelta(ahead + 7 * random.randint(1, 2))
    ending = "th" if 10 < day.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    return random.choice(_DATE_FORMATS).format(date=day, day=day.day, nth=f"{day.day}{ending}")
