"""Reading the files of phrasings. ``../language/README.md`` describes what they hold."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterable

from convlab_topk_dst.errors import TrackerError

from .slots import DOMAINS
from .syntax import SceneLine, check_slot, parse_domains, parse_line

LANGUAGE = Path(__file__).parent.parent / "language"


@dataclass(eq=False)
class SceneStep:
    """One exchange of a scene."""

    system: list[SceneLine] = field(default_factory=list)
    user: list[SceneLine] = field(default_factory=list)
    shared: list[SceneLine] = field(default_factory=list)
    """Lines with effects and no text."""


@dataclass(eq=False)
class Scene:
    where: str
    kind: str
    domains: tuple[str, ...]
    opens: bool
    needs: list[str] = field(default_factory=list)
    empty: list[str] = field(default_factory=list)
    slots: list[str] = field(default_factory=list)
    steps: list[SceneStep] = field(default_factory=lambda: [SceneStep()])


@dataclass
class Language:
    scenes: list[Scene] = field(default_factory=list)
    macros: dict[str, list[SceneLine]] = field(default_factory=dict)
    problems: list[tuple[str, str]] = field(default_factory=list)
    """Each line that was left out, as ``file:line``, and why."""


def read_language(paths: Iterable[Path]) -> Language:
    language = Language()
    for path in paths:
        try:
            _read_file(language, path.name, path.read_text(encoding="utf-8-sig"))
        except (OSError, UnicodeError) as error:
            language.problems.append((f"{path.name}:0", f"cannot be read: {error}"))
    for scene in language.scenes:
        if not all(step.user for step in scene.steps):
            language.problems.append((scene.where, "an exchange of this scene has no U: line"))
    return language


def shipped_files() -> list[Path]:
    return sorted(LANGUAGE.glob("*.txt"))


def _read_file(language: Language, name: str, text: str) -> None:
    block: Scene | list[SceneLine] | None = None
    for number, raw in enumerate(text.splitlines(), 1):
        line, where = raw.strip(), f"{name}:{number}"
        try:
            if not line:
                block = None
            elif line.startswith("#"):
                continue
            elif line.startswith("@"):
                block = Scene(where, "", (), False)  # Takes the lines under a bad heading, and is dropped.
                block = _parse_heading(line, where)
                language.scenes.append(block)
            elif re.fullmatch(r"= *[\w.-]+", line):
                block = language.macros.setdefault(line[1:].strip(), [])
            elif isinstance(block, Scene):
                _extend(block, line, where)
            elif block is None:
                raise TrackerError("this line is in no scene or macro; a blank line ends one")
            elif re.match(r"[SU]:", line):
                raise TrackerError("a macro has no S: or U: lines")
            else:
                block.append(parse_line(line, where))
        except TrackerError as error:
            language.problems.append((where, str(error)))
            if isinstance(block, Scene) and not line.startswith("U:"):
                block.domains = ()  # Without this line, the scene's labels could be wrong.


def _parse_heading(line: str, where: str) -> Scene:
    words = line[1:].split()
    domains = [word for word in words[1:] if word != "opens"]
    if not domains or words[0] in DOMAINS:
        raise TrackerError("a scene starts with `@ KIND DOMAIN...`")
    return Scene(where, words[0], parse_domains(domains), "opens" in words or words[0] == "opening")


def _extend(scene: Scene, line: str, where: str) -> None:
    step = scene.steps[-1]
    head, _, rest = line.partition(":")
    if line == "--":
        scene.steps.append(SceneStep())
    elif re.match(r"(\[[^]]*\] *)?=>", line):
        step.shared.append(parse_line(line, where))
    elif head in ("S", "U"):
        parsed = parse_line(rest.strip(), where)
        if not parsed.nodes:
            raise TrackerError("this line has no text")
        (step.system if head == "S" else step.user).append(parsed)
    elif head in ("needs", "empty", "slots"):
        getattr(scene, head).extend(check_slot(name) for name in rest.split())
    else:
        raise TrackerError("a scene's line starts with S:, U:, needs:, empty:, slots:, => or --")
