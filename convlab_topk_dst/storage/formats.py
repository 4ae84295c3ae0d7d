"""How the checkpoint formats differ. Fields that an earlier format lacks default to what it did."""

from __future__ import annotations

from typing import Any

from ..decoding.settings import FORMAT_1_RULES

FORMAT_VERSION = 3
_UNDECLARED = {"minimum": None, "maximum": None, "required": False}


def upgraded(config: dict[str, Any]) -> dict[str, Any]:
    """The content of a ``config.json`` in the newest format."""
    if config["format_version"] == 1:
        return {**config, "assembly": "listed" if config["model"]["context"] == "window" else "paper"}
    return config


def as_fingerprinted(model: dict[str, Any], decoding: dict[str, Any], ontology: dict[str, Any]) -> list[dict[str, Any]]:
    """Without the later fields that are at their defaults, so that an earlier checkpoint keeps its results."""
    slots = [_without(slot, open=False, description="", like={}, **_UNDECLARED) for slot in ontology["slots"]]
    ontology = _without({**ontology, "slots": slots}, normaliser=1, holds=False, descriptions={}, lower_case=False)
    model = _without(model, hints=False, slots_apart=False)
    return [model, _without(decoding, rules=FORMAT_1_RULES), ontology]


def _without(fields: dict[str, Any], **defaults: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in defaults or value != defaults[name]}
