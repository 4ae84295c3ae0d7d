"""How the checkpoint formats differ. Fields that an earlier format lacks default to what it did."""

from __future__ import annotations

from typing import Any

from ..decoding.settings import FORMAT_1_RULES, Decoding

FORMAT_VERSION = 3
_GUARDS = ("silence", "ruled_out", "faint", "negligible")
"""Format 2 lists these among its rules. They are now part of each update of a belief."""
_UNDECLARED = {"minimum": None, "maximum": None, "required": False}


def upgraded(config: dict[str, Any]) -> dict[str, Any]:
    """The content of a ``config.json`` in the newest format."""
    if config["format_version"] == 1:
        return {**config, "assembly": "listed" if config["model"]["context"] == "window" else "paper"}
    decoding = config["decoding"]
    if not set(_GUARDS).isdisjoint(decoding["rules"]):
        rules = [name for name in decoding["rules"] if name not in _GUARDS]
        faint = decoding["faint"] if "faint" in decoding["rules"] else 0.0
        return {**config, "decoding": {**decoding, "rules": rules, "faint": faint}}
    return config


def as_fingerprinted(model: dict[str, Any], decoding: dict[str, Any], ontology: dict[str, Any]) -> list[dict[str, Any]]:
    """Without the later fields that are at their defaults, so that an earlier checkpoint keeps its results."""
    slots = [_without(slot, open=False, description="", like={}, **_UNDECLARED) for slot in ontology["slots"]]
    ontology = _without({**ontology, "slots": slots}, normaliser=1, holds=False, descriptions={}, lower_case=False)
    model = _without(model, hints=False, slots_apart=False)
    return [model, _with_guards(decoding), ontology]


def _with_guards(decoding: dict[str, Any]) -> dict[str, Any]:
    """As format 2 has them. Its paper presets had only the first."""
    rules = decoding["rules"]
    if not decoding["faint"]:
        return {**decoding, "faint": Decoding.faint, "rules": [_GUARDS[0], *rules]}
    if rules == FORMAT_1_RULES:
        return _without(decoding, rules=rules)
    on_events = [name for name in rules if name in FORMAT_1_RULES[:3]]
    return {**decoding, "rules": [_GUARDS[0], *on_events, *_GUARDS[1:], *rules[len(on_events) :]]}


def _without(fields: dict[str, Any], **defaults: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in defaults or value != defaults[name]}
