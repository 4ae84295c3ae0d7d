"""Joining scenes into short dialogues."""

from __future__ import annotations

import warnings
from itertools import accumulate
from random import Random
from typing import Sequence

from convlab_topk_dst.data.dialogues import Dialogue
from convlab_topk_dst.errors import TrackerError
from convlab_topk_dst.ontology.slots import Ontology, State

from .parsing import read_language, shipped_files
from .scripts import draw_script
from .slots import SLOTS, Labels, Misfit, full_name
from .staging import ADDITION, Cue, Draft, Stage

_REAL, _LONG, _ASIDE = 0.08, 0.1, 0.12
"""The shares of dialogues that continue a real one, that are long, and that start with an unrelated domain."""
_SHORT_WORDS, _LONG_WORDS = (20, 90), (80, 130)
"""Scenes are added until a dialogue has a number of words that is drawn from such a range."""
_SHORT_EXCHANGES, _LONG_EXCHANGES = 4, 9
_TRIES = 4
_EMPHASIS = {
    **dict.fromkeys(("withdrawal", "synonym", "request", "list-choice", "direction", "bystander"), 2.0),
    **dict.fromkeys(("correction", "negation", "going-back", "half-of-day", "chit-chat", "reference"), 1.5),
    **dict.fromkeys(("not-a-time", "short-answer", "party"), 1.5),
    **dict.fromkeys(("spoken-time", "short-day"), 0.5),
}
"""How much more often a kind is drawn. The network is slow to learn some, and the normaliser does most of others."""
_KEYS = {(domain, full_name((domain, name))): (domain, name) for domain, names in SLOTS.items() for name in names}
_FULL_NAMES = {key: name for (_, name), key in _KEYS.items()}


def compose(ontology: Ontology, real: Sequence[Dialogue], count: int, seed: int) -> list[Dialogue]:
    """Dialogues from the shipped phrasings. Some continue the start of a ``real`` one. States omit empty slots."""
    language = read_language(shipped_files())
    for where, problem in language.problems:
        warnings.warn(f"a phrasing is left out, {where}: {problem}", stacklevel=2)
    composer = Composer(Stage(ontology, language, Random(seed)), real)
    return [composer.dialogue(f"composed-{seed}-{number}") for number in range(count)]


class Composer:
    def __init__(self, stage: Stage, real: Sequence[Dialogue] = ()) -> None:
        self.stage, self.rng = stage, stage.rng
        self.real = [dialogue for dialogue in real if dialogue.states and None not in dialogue.states[:3]]
        kinds = {kind: cues for kind, cues in stage.cues.items() if kind != ADDITION}
        self.kinds = list(kinds.values())
        self.weights = list(accumulate(_EMPHASIS.get(kind, 1) * len(cues) ** 0.5 for kind, cues in kinds.items()))
        if not self.kinds:
            raise TrackerError("there are no phrasings to compose dialogues from")

    def dialogue(self, name: str) -> Dialogue:
        rng, dialogue, draft = self.rng, Dialogue(name, "train", [], [], []), Draft()
        long = rng.random() < _LONG
        words, most = (_LONG_WORDS, _LONG_EXCHANGES) if long else (_SHORT_WORDS, _SHORT_EXCHANGES)
        budget = rng.randint(*words)
        if self.real and rng.random() < _REAL:
            draft, budget = self._borrow(dialogue), 0
        for _ in range(100):
            cues = rng.choices(self.kinds, cum_weights=self.weights)[0]
            wander = long and rng.random() < 0.4
            tries = (self.extend(draft, rng.choice(cues), wander, 3 if long else 2) for _ in range(_TRIES))
            longer = next(filter(None, tries), None)
            if longer is None:
                continue
            if draft.turns and len(longer.turns) > most:
                break
            draft = longer
            said = sum(len(text.split()) for turn in draft.turns for text in turn.exchange)
            if (
                said >= budget
                or len(draft.turns) >= most - rng.randrange(2)
                or ("bye", "general", "") in draft.turns[-1].acts
            ):
                break
        if not draft.turns:
            raise TrackerError("none of the phrasings' scenes can be played")
        for exchange, labels, acts in draft.turns:
            dialogue.exchanges.append(exchange)
            dialogue.states.append(nest(labels))
            dialogue.acts.append(acts)
        return dialogue

    def extend(self, draft: Draft, cue: Cue, wander: bool = False, most_domains: int = 3) -> Draft | None:
        """Add a scene. It stays in the dialogue's domain, unless it opens one or the dialogue is to ``wander``."""
        settings = cue.settings
        if draft.domain:
            fresh = [s for s in settings if s.domain != draft.domain and all(s.domain != k[0] for k in draft.state)]
            fresh = fresh if len({key[0] for key in draft.state}) < most_domains else []
            settings = fresh if wander or cue.scene.opens else [s for s in settings if s.domain == draft.domain]
        domains = sorted({setting.domain for setting in settings})
        aside = not draft.begun and self.rng.random() < _ASIDE
        for _ in range(_TRIES if settings else 0):
            domain = self.rng.choice(domains)
            setting = self.rng.choice([setting for setting in settings if setting.domain == domain])
            try:
                return self.stage.play(draft, draw_script(self.stage.grammar, cue.scene, setting, cue.line), aside)
            except Misfit:
                continue
        return None

    def _borrow(self, dialogue: Dialogue) -> Draft:
        """Start the dialogue with a real one's first exchanges."""
        real = self.rng.choice(self.real)
        length = min(self.rng.choice((1, 1, 2, 2, 3)), len(real.exchanges))
        dialogue.exchanges += real.exchanges[:length]
        dialogue.states += real.states[:length]
        dialogue.acts += real.acts[:length]
        draft = Draft(begun=True)
        for state, acts in zip(dialogue.states, dialogue.acts):
            labels = flatten(state or {})
            domains = {key[0] for key in labels if labels[key] != draft.state.get(key)}
            domains |= {act[1] for act in acts or ()} - {"general"}
            if domains:
                draft.domain = domains.pop() if len(domains) == 1 else ""
            draft.state = labels
        return draft


def flatten(state: State) -> Labels:
    pairs = (((domain, name), value) for domain, slots in state.items() for name, value in slots.items())
    return {_KEYS.get(key, key): value for key, value in pairs if value}


def nest(labels: Labels) -> State:
    state: State = {}
    for key, label in labels.items():
        state.setdefault(key[0], {})[_FULL_NAMES.get(key, key[1])] = label
    return state
