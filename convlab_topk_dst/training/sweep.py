"""Train and score a grid of settings. Each cell is an ordinary run, so a killed sweep resumes where it was."""

from __future__ import annotations

import csv
import hashlib
import io
import json
import math
import sys
from itertools import product
from pathlib import Path
from typing import Any, Mapping, NamedTuple, Sequence

from ..data.corpus import Corpus
from ..data.reading import read_bytes, read_json
from ..errors import TrackerError
from ..evaluation.plots import plot_estimates
from ..evaluation.scoring import Evaluation
from ..evaluation.significance import Estimate, by_dialogue, ratio
from ..storage.bundled import GENERAL
from ..storage.checkpoint import CONFIG
from ..storage.score_names import percent
from ..support.files import write_text
from ..support.versions import require_training_libraries
from ..tracking.tracker import Tracker
from .plan import make_plan, read_source
from .presets import Preset, get_preset
from .run import train
from .workspace import data_digest

MAX_CELLS = 1000


class Cell(NamedTuple):
    label: str
    preset: str
    changes: dict[str, Any]


def read_grid(name: str, shared: Mapping[str, Any], seeds: Sequence[int] | None) -> list[Cell]:
    """A grid is an object of settings, in which a list gives each of its values, or a list of such objects."""
    shipped = {path.stem: path for path in sorted(Path(__file__).with_name("grids").glob("*.json"))}
    if name not in shipped and not Path(name).expanduser().exists():
        raise TrackerError(f"there is no grid {name}: name a JSON file, or one of {', '.join(shipped)}")
    raw = read_json(shipped.get(name) or Path(name).expanduser())
    parts = raw if isinstance(raw, list) else [raw]
    if not parts or not all(isinstance(part, dict) and [] not in part.values() for part in parts):
        raise TrackerError(f'{name} is no grid; write one as {{"preset": "topk", "k": [1, 3]}}')
    cells: dict[Preset, Cell] = {}
    for part in parts:
        settings = {"preset": "topk", **part, **({"seed": list(seeds)} if seeds else {})}
        axes = {key: values if isinstance(values, list) else [values] for key, values in settings.items()}
        if len(cells) + math.prod(map(len, axes.values())) > MAX_CELLS:
            raise TrackerError(f"{name} has more than {MAX_CELLS} cells")
        for values in product(*axes.values()):
            chosen = dict(zip(axes, values))
            preset, changes = str(chosen.pop("preset")), {**shared, **chosen}
            label = " ".join([preset, *(f"{key}={value}" for key, value in chosen.items())])
            cells.setdefault(get_preset(preset).updated(changes), Cell(label, preset, changes))
    return list(cells.values())


def sweep(
    cells: Sequence[Cell], corpus: Corpus, split: str, output: Path, name: str, init_from: str | None
) -> dict[str, Estimate]:
    """Each cell's joint goal accuracy by exact match. ``name.csv`` and ``name.png`` grow as cells finish."""
    require_training_libraries()
    dialogues = corpus.split(split)
    turns = [len(dialogue.states) for dialogue in dialogues]
    data = data_digest(corpus)
    source = read_source(init_from) if init_from else None
    general = None if source else read_source(GENERAL)
    # Cells with and without new layers must have the same schedule, or their scores could not be compared.
    plans = [make_plan(cell.preset, source, cell.changes, general)._replace(long_schedule=True) for cell in cells]
    results = {}
    for number, (cell, plan) in enumerate(zip(cells, plans), 1):
        # Named by all that decides the result: grids share their common cells, and never reuse a stale one.
        start = plan.source.stored().fingerprint if plan.source else _encoder_digest(plan.preset.model.encoder)
        content = [plan.preset.settings(), data, start]
        run = hashlib.sha256(json.dumps(content).encode()).hexdigest()
        folder = output / f"{cell.preset}-{run[:10]}"
        print(f"cell {number} of {len(cells)}: {cell.label}, in {folder}", file=sys.stderr)
        if not (folder / CONFIG).exists():
            train(plan, corpus, folder)
        right = Evaluation(Tracker.from_pretrained(folder), dialogues).comparison.exact.all(1)
        results[cell.label] = ratio(by_dialogue(right, turns), turns)

        table = io.StringIO()
        rows = [(label, *map(percent, estimate)) for label, estimate in results.items()]
        csv.writer(table).writerows([("cell", "joint_goal_accuracy_exact", "low", "high"), *rows])
        write_text(output / f"{name}.csv", table.getvalue())
        plot_estimates(output / f"{name}.png", results, f"joint goal accuracy on {split}")
    return results


def _encoder_digest(encoder: str) -> str:
    """Of the files of an encoder in a folder. One on the Hub is known by its name alone."""
    hasher = hashlib.sha256()
    for file in sorted(Path(encoder).glob("*")):
        if file.suffix in (".json", ".txt", ".safetensors"):
            hasher.update(read_bytes(file))
    return hasher.hexdigest()
