"""A checkpoint's model card, made from its own record of training and evaluation."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template

from ..support.hub_errors import HUB_NAME
from .card_edits import with_digests
from .checkpoint import Checkpoint, Stored
from .credits import WRITTEN, find_credit, is_multiwoz
from .score_names import SCORE_LABELS, percent

_METRICS = ("joint_goal_accuracy", "joint_goal_accuracy_exact", "slot_accuracy", "slot_f1", "request_f1")
_PREPARATIONS = {
    "repair_labels": "Rules repaired the data's labels first",
    "everyday": "It also learned from dialogues composed of model-written, model-labelled phrasings in English",
    "renaming": "In some dialogues, names invented partly with Faker (MIT licence) replaced open slots' values",
    "teacher": "Another checkpoint overruled the labels that it found most unlikely",
    "distilled": "It also learned another checkpoint's probabilities",
}
"""What a run's record may list under ``preparation``."""
_MULTIWOZ_LICENCE = Path(__file__).with_name("multiwoz_licence.txt")
_PRESETS_ENCODERS = ("sentence-transformers/all-MiniLM-L6-v2", "google-bert/bert-base-uncased")


def render_card(checkpoint: Checkpoint, stored: Stored, repo_id: str | None) -> str:
    config, record = checkpoint.model.config, stored.record
    runs: list[dict[str, Any]] = []
    run = record["training"]
    while run and "settings" in run:
        runs.insert(0, run)
        run = run["started_from"]
    data_names = _data_names(checkpoint, runs)
    source = Path(__file__).with_name("card.md.jinja").read_text("utf-8")
    template = Template(
        source, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined
    )
    name = f"{runs[-1]['preset'] if runs else 'untitled'} dialogue state tracker"
    body = template.render(
        text=_plain,
        percent=percent,
        name=name,
        config=config,
        ontology=checkpoint.ontology,
        unfilled=[slot.label for slot in checkpoint.ontology.slots if not (slot.values or slot.open)],
        opened=[slot.label for slot in checkpoint.ontology.slots if slot.open],
        preparations=_preparations(runs),
        millions=sum(weight.numel() for weight in checkpoint.model.parameters()) / 1e6,
        component="TopKDST" if config.reader == "slot" else "DisentangledDST",
        location=repo_id if repo_id and re.fullmatch(r"[\w./-]+", repo_id) else "path/to/this/folder",
        runs=runs,
        credits=list(dict.fromkeys(filter(None, map(find_credit, data_names)))),
        written=WRITTEN in data_names,
        multiwoz_licence=_MULTIWOZ_LICENCE.read_text("utf-8") if any(map(is_multiwoz, data_names)) else "",
        listed=_listed,
        results=record["results"],
        conventions=checkpoint.conventions,
        metrics={key: SCORE_LABELS[key] for key in _METRICS},
        fingerprint=stored.fingerprint,
    )
    return with_digests(f"---\n{_metadata(name, config.encoder, runs, record['results'])}\n---\n\n{body}")


def _listed(entry: Any) -> list[Any]:
    """A run's record names one data set or several."""
    return list(entry) if isinstance(entry, (list, tuple)) else [entry] * (entry is not None)


def _data_names(checkpoint: Checkpoint, runs: list[dict[str, Any]]) -> list[str]:
    """Of all that the runs, their teachers and the conventions' heads learned from."""
    teachers = [run["distilled"] for run in runs if run.get("distilled")]
    fittings = [fitting for head in checkpoint.conventions.values() for fitting in head.learned_from]
    return [name for run in (*runs, *teachers, *fittings) for name in _listed(run.get("data"))]


def _hub_datasets(runs: list[dict[str, Any]]) -> list[str]:
    """Those that were loaded from the Hub, and the known ones that it has."""
    ids = []
    for run in runs:
        credits = filter(None, map(find_credit, _listed(run.get("data"))))
        ids += _listed(run.get("hub_dataset")) + [credit.hub_id for credit in credits]
    return list(dict.fromkeys(filter(None, ids)))


def _is_on_the_hub(encoder: str) -> bool:
    """A folder's name may look like a Hub id, but only a real one is in the Hub's cache."""
    from huggingface_hub import try_to_load_from_cache

    cached = None
    with suppress(ValueError):  # It is no valid id.
        cached = HUB_NAME.fullmatch(encoder) and try_to_load_from_cache(encoder, "config.json")
    return encoder in _PRESETS_ENCODERS or isinstance(cached, str)


def _preparations(runs: list[dict[str, Any]]) -> dict[str, list[int]]:
    """The sentence for each way in which data was prepared, with the numbers of the runs that it holds for."""
    found = {
        sentence: [number for number, run in enumerate(runs, 1) if _was_prepared(run, name)]
        for name, sentence in _PREPARATIONS.items()
    }
    return {sentence: numbers for sentence, numbers in found.items() if numbers}


def _was_prepared(run: dict[str, Any], name: str) -> bool:
    """Older records say so by a field or a setting of that name. Two of those settings applied only with a recipe."""
    if name in run.get("preparation", ()) or run.get(name):
        return True
    needs_recipe = name in ("repair_labels", "everyday")
    return bool(run["settings"].get(name) and (not needs_recipe or run.get("recipe", True)))


def _metadata(name: str, encoder: str, runs: list[dict[str, Any]], results: list[dict[str, Any]]) -> str:
    from huggingface_hub import EvalResult, ModelCardData

    scores = [
        EvalResult(
            task_type="dialogue-state-tracking",
            task_name="Dialogue state tracking",
            dataset_type=result["dataset"],
            dataset_name=result["data"],
            dataset_config=result["data"],
            dataset_split=result["split"],
            metric_type=key,
            metric_name=SCORE_LABELS[key],
            metric_value=float(percent(result["scores"][key])),
        )
        for result in results
        for key in _METRICS
        if key in result["scores"]
    ]
    fields = ModelCardData(
        license="apache-2.0",
        language="en",
        library_name="convlab-topk-dst",
        tags=["dialogue-state-tracking", "convlab"],
        base_model=encoder if _is_on_the_hub(encoder) else None,
        datasets=_hub_datasets(runs) or None,
        model_name=name,
        eval_results=scores or None,
    ).to_yaml()
    # Each version of the client has its own order, which would look like an edit.
    return "".join(sorted(re.split(r"(?m)^(?=\w)", f"{fields}\n"))).strip()


def _plain(value: Any) -> str:
    """Text that Markdown and HTML leave as it is."""
    return re.sub(r"[\\`*_\[\]<>|&#!~$]|:(?=//)", lambda found: f"\\{found[0]}", " ".join(str(value).split()))
