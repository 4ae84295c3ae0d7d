"""Finding a file's bad lines, by playing every one of them."""

from __future__ import annotations

from collections import Counter

from .grammar import Setting
from .parsing import Language, Scene
from .scripts import draw_script
from .slots import NAMES, Misfit
from .staging import Cue, Draft, Stage
from .syntax import SceneLine

_TRIES = 25


def find_problems(stage: Stage, language: Language, file: str, plays: int = 3) -> list[str]:
    """What is wrong in the file of this name, each as ``file:line: problem``. A line is played ``plays`` times."""
    problems = [problem for problem in language.problems if problem[0].startswith(f"{file}:")]
    for scene in language.scenes:
        if scene.where.startswith(f"{file}:") and scene.domains:
            problems += _check_scene(stage, scene, plays)
    for line in (line for lines in language.macros.values() for line in lines if line.where.startswith(f"{file}:")):
        reason = _check_macro_line(stage, line)
        problems += [(line.where, reason)] if reason else []
    problems.sort(key=lambda problem: int(problem[0].rpartition(":")[2]))
    return [f"{where}: {problem}" for where, problem in problems]


def _check_scene(stage: Stage, scene: Scene, plays: int) -> list[tuple[str, str]]:
    grammar = stage.grammar
    settings = grammar.settings(scene)
    playable = [setting for setting in settings if not grammar.obstacle(scene, setting)]
    if not playable:
        reason = grammar.obstacle(scene, settings[0]) if settings else "no domain has one of its `slots:`"
        return [(scene.where, f"the scene can never be played: {reason}")]
    problems = []
    for cue in stage.scene_cues(scene, [line for step in scene.steps for line in (*step.system, *step.user)]):
        if cue.settings:
            reason = _play(stage, cue, plays)
        else:
            setting = next((setting for setting in playable if setting.domain in cue.line.domains), playable[0])
            reason = f"the line suits none of the scene's domains: {grammar.mentions(cue.line, setting)}"
        problems += [(cue.line.where, reason)] if reason else []
    return problems


def _play(stage: Stage, cue: Cue, plays: int) -> str:
    """Why a line never plays, if it never does."""
    reasons: Counter[str] = Counter()
    for _ in range(_TRIES):
        try:
            stage.play(Draft(), draw_script(stage.grammar, cue.scene, stage.rng.choice(cue.settings), cue.line))
        except Misfit as misfit:
            reasons[str(misfit)] += 1
        else:
            plays -= 1
            if not plays:
                return ""
    return "" if sum(reasons.values()) < _TRIES else reasons.most_common(1)[0][0]


def _check_macro_line(stage: Stage, line: SceneLine) -> str:
    reason = ""
    for setting in (Setting(domain, x) for x in ("", *sorted(NAMES)) for domain in line.domains):
        mentions = stage.grammar.mentions(line, setting)
        try:
            if isinstance(mentions, str):
                raise Misfit(mentions)
            for effect in line.effects:
                if effect.is_literal:
                    stage.values.spell(setting.key(effect.target), effect.value)
            return ""
        except Misfit as misfit:
            reason = reason or f"the line suits no domain: {misfit}"
    return reason
