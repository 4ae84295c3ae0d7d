"""Check a file of phrasings, and show dialogues made from it."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from random import Random
from typing import Sequence

from convlab_topk_dst.ontology.slots import Ontology
from convlab_topk_dst.storage.bundled import PRETRAINED

from .checking import find_problems
from .dialogues import Composer
from .parsing import LANGUAGE, read_language, shipped_files
from .slots import Labels
from .staging import Draft, Stage

_ONTOLOGY = PRETRAINED / "topk" / "ontology.json"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}", description=__doc__)
    parser.add_argument("file", type=Path, help="a path, or the name of a shipped file")
    parser.add_argument("-n", "--samples", type=int, default=10, help="how many dialogues to show (default: 10)")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)
    path = options.file if options.file.exists() else LANGUAGE / options.file
    if not path.is_file():
        parser.error(f"there is no file {options.file}")

    language = read_language([*(other for other in shipped_files() if other.name != path.name), path])
    stage = Stage(Ontology.from_json(json.loads(_ONTOLOGY.read_text("utf-8"))), language, Random(options.seed))
    problems = find_problems(stage, language, path.name)
    cues = [cue for cues in stage.cues.values() for cue in cues if cue.line.where.startswith(f"{path.name}:")]
    print(*problems, f"{path.name}: {len(cues)} user lines, {len(problems)} problems", sep="\n")
    composer = Composer(stage)
    for cue in stage.rng.sample(cues, max(0, min(options.samples, len(cues)))):
        draft = composer.extend(Draft(), cue)
        if draft:
            print(f"\n{cue.line.where} ({cue.scene.kind})\n{describe(draft)}")
    return 1 if problems else 0


def describe(draft: Draft) -> str:
    lines = []
    before: Labels = {}
    for (system, user), state, acts in draft.turns:
        changed = [key for key in {**before, **state} if before.get(key) != state.get(key)]
        effects = [f"{'.'.join(key)}={state.get(key, '(cleared)')}" for key in changed]
        effects += [" ".join(act).strip() for act in sorted(acts)]
        lines += [f"  S: {system}"] * bool(system) + [f"  U: {user}", f"     => {'; '.join(effects) or 'nothing'}"]
        before = state
    return "\n".join(lines)


if __name__ == "__main__":
    sys.exit(main())
