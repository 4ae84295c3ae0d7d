"""Playing one scene in a dialogue, after the exchanges that give it what it needs."""

from __future__ import annotations

from dataclasses import dataclass, field
from random import Random
from typing import Collection, NamedTuple

from convlab_topk_dst.data.dialogues import Exchange
from convlab_topk_dst.ontology.slots import Act, Ontology

from .effects import is_unclear, names_domain, next_state, user_acts
from .grammar import WISHES, Grammar, Setting
from .parsing import Language, Scene
from .rendering import Take
from .scripts import Script, draw_script
from .slots import DOMAINS, MAYBE_HOTEL, SLOTS, Key, Labels, Misfit, is_definite
from .surface import capitalise, mend, vary
from .syntax import Call, SceneLine
from .values import Values

OPENING, ADDITION = "opening", "addition"
_TRIES, _ASIDES = 120, 150


class PlayedTurn(NamedTuple):
    exchange: Exchange
    state: Labels
    acts: frozenset[Act]


class Cue(NamedTuple):
    """A line, and the settings in which its scene can be played with it."""

    scene: Scene
    line: SceneLine
    settings: list[Setting]


@dataclass
class Draft:
    turns: list[PlayedTurn] = field(default_factory=list)
    state: Labels = field(default_factory=dict)
    domain: str = ""
    """What the dialogue is about, where that is plain."""
    begun: bool = False

    def copy(self) -> Draft:
        return Draft(list(self.turns), self.state, self.domain, self.begun)

    def lacks(self, keys: Collection[Key]) -> list[Key]:
        return sorted(key for key in keys if not is_definite(self.state.get(key)))


class Stage:
    def __init__(self, ontology: Ontology, language: Language, rng: Random) -> None:
        self.rng, self.acts = rng, frozenset(ontology.acts)
        self.grammar, self.values = Grammar(language, rng), Values(ontology, rng)
        self.cues: dict[str, list[Cue]] = {}
        """The user's lines, by their scenes' kind."""
        for scene in language.scenes:
            for cue in self.scene_cues(scene, [line for step in scene.steps for line in step.user]):
                if cue.settings:
                    self.cues.setdefault(scene.kind, []).append(cue)
        self._asides: dict[tuple[str, str], list[str]] = {}
        self._openers = {
            (kind, domain): [cue for cue in self.cues.get(kind, ()) if any(s.domain == domain for s in cue.settings)]
            for kind in (OPENING, ADDITION)
            for domain in DOMAINS
        }

    def scene_cues(self, scene: Scene, lines: list[SceneLine]) -> list[Cue]:
        grammar = self.grammar
        settings = [setting for setting in grammar.settings(scene) if not grammar.obstacle(scene, setting)]
        return [
            Cue(scene, line, [s for s in settings if not isinstance(grammar.mentions(line, s), str)]) for line in lines
        ]

    def play(self, draft: Draft, script: Script, aside: bool = False) -> Draft:
        """The dialogue with the script added. With ``aside``, another domain is spoken of first."""
        draft, domain = draft.copy(), script.setting.domain
        if any(draft.state.get(key, MAYBE_HOTEL) != MAYBE_HOTEL for key in script.empty):
            raise Misfit("a slot that must be empty has a value")
        for key in script.restored:
            if any(turn.state.get(key) not in (None, MAYBE_HOTEL, draft.state.get(key)) for turn in draft.turns):
                raise Misfit("there is more than one earlier value to go back to")
        needs = set(script.needs)
        for effect in (effect for _, user in script.steps for effect in user.effects if effect.verb == "clear"):
            cleared = domain if effect.target in ("domain", "all") else effect.target
            if cleared in DOMAINS and not any(key[0] == cleared for key in (*needs, *draft.state)):
                free = [(cleared, name) for name in SLOTS[cleared] if (cleared, name) not in script.empty]
                needs.update(self.rng.sample(free, min(1, len(free))))
        missing = draft.lacks(needs)
        others = sorted({key[0] for key in missing} - {domain})
        self.rng.shuffle(others)
        if aside and not others:
            others = [self.rng.choice([other for other in DOMAINS if other != domain])]
        for other in others:
            draft = self.open(draft, other, [key for key in missing if key[0] == other], script)
        missing_here = [key for key in missing if key[0] == domain]
        if missing_here or not (script.scene.opens or draft.domain == domain):
            draft = self.open(draft, domain, missing_here, script)
        if draft.lacks(needs):
            raise Misfit("a slot that is needed has no value")
        return self._perform(draft, Take(self.grammar, self.values, script, draft.state))

    def open(self, draft: Draft, domain: str, needs: list[Key], coming: Script) -> Draft:
        """Turn to a domain and fill these slots. Those that the coming script sets or wants empty are left alone."""
        cues = self._openers[ADDITION if needs and draft.domain == domain else OPENING, domain]
        spared = (coming.touched | coming.empty).difference(needs)
        for _ in range(_TRIES if cues else 0):
            scene, line, settings = self.rng.choice(cues)
            setting = self.rng.choice([setting for setting in settings if setting.domain == domain])
            script = draw_script(self.grammar, scene, setting, line)
            has_wishes = any(Call(WISHES) in user.parts for _, user in script.steps)
            if script.touched & spared or not (has_wishes or script.touched.issuperset(needs)):
                continue
            if draft.lacks(script.needs) or not script.empty.isdisjoint(draft.state) or len(script.steps) > 1:
                continue
            take = Take(self.grammar, self.values, script, draft.state)
            take.forced = needs
            take.spared |= spared
            try:
                opened = self._perform(draft.copy(), take)
            except Misfit:
                continue
            if not opened.lacks(needs) and opened.domain == domain:
                return opened
        raise Misfit(f"no opening for {domain} gives {' '.join(name for _, name in needs) or 'what is needed'}")

    def _perform(self, draft: Draft, take: Take) -> Draft:
        scene, domain = take.script.scene, take.setting.domain
        for position, (system, user) in enumerate(take.script.steps):
            asked = mend(take.say(system)) if system.parts else self._neutral(draft, take)
            answer = mend(take.say(user))
            if not answer:
                raise Misfit("the line can be empty")
            if is_unclear(take, f"{asked} {answer}"):
                raise Misfit("the line does not say which domain it copies from")
            state, acts = next_state(take), user_acts(take)
            changed = {key for key in {*state, *draft.state} if state.get(key) != draft.state.get(key)}
            changed = {key for key in changed if state.get(key) != MAYBE_HOTEL}
            opens = scene.kind == OPENING or (scene.opens and names_domain(answer, domain))
            if opens and not position and not changed and all(act[1] == "general" for act in acts):
                acts.add(("inform", domain, ""))
            dropped = any(e.verb == "clear" and e.target in ("all", "domain", domain) for e in take.effects)
            elsewhere = {key[0] for key in changed}.union(act[1] for act in acts) - {domain, "general"}
            start = self._aside("start", take) if self.rng.random() < 0.12 else ""
            end = self._aside("end", take) if changed and self.rng.random() < 0.12 else ""
            exchange = Exchange(capitalise(asked), vary(self.rng, answer, start, end))
            draft.turns.append(PlayedTurn(exchange, state, self.acts & acts))
            draft.state = take.state = state
            draft.domain, draft.begun = "" if dropped or elsewhere else domain, True
        return draft

    def _neutral(self, draft: Draft, take: Take) -> str:
        if not draft.begun:
            return self._aside("welcome", take) if self.rng.random() < 0.08 else ""
        return self._aside("filler" if draft.domain == take.setting.domain else "filler.general", take)

    def _aside(self, macro: str, take: Take) -> str:
        """A line of a macro, of those that are plain text and do nothing."""
        domain = take.setting.domain
        if (macro, domain) not in self._asides:
            phrases = [self.grammar.expand(Call(macro), Setting(domain)) for _ in range(_ASIDES)]
            plain = [p for p in phrases if not p.effects and all(isinstance(part, str) for part in p.parts)]
            self._asides[macro, domain] = [mend("".join(map(str, phrase.parts))) for phrase in plain] or [""]
        return self.rng.choice(self._asides[macro, domain])
