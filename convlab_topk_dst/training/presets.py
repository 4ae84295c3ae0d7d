"""The five architectures, each in a small size on the general network, and as the papers have it."""

from __future__ import annotations

from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Mapping

from ..errors import TrackerError
from ..modeling.config import ALL, ModelConfig
from .settings import TrainingConfig

_FIXED_BY_PRESET = ("context", "hints", "slots_apart")
_ONLY_PAPER = ("validation_epochs", "patience")
_ONLY_GENERAL = ("window", "punctuation_dropout", "mention_dropout")


@dataclass(frozen=True)
class Preset:
    name: str
    model: ModelConfig
    training: TrainingConfig

    @property
    def is_paper(self) -> bool:
        return self.model.context == "full"

    def settings(self) -> dict[str, Any]:
        """Those that bear on its kind of network."""
        unused = (*_FIXED_BY_PRESET, *(_ONLY_GENERAL if self.is_paper else _ONLY_PAPER))
        settings = {**asdict(self.model), **asdict(self.training)}
        return {name: value for name, value in settings.items() if name not in unused}

    def updated(self, changes: Mapping[str, Any]) -> Preset:
        """With some settings changed. Their values may be text, as typed on a command line."""
        known = self.settings()
        for name in sorted(changes.keys() - known.keys()):
            network = "a paper preset" if self.is_paper else "the general network"
            raise TrackerError(f"there is no setting {name!r} for {network}; its settings are {', '.join(known)}")
        parsed = {name: _parse(name, value, type(known[name])) for name, value in changes.items()}
        of_model = {field.name: parsed.pop(field.name) for field in fields(self.model) if field.name in parsed}
        return Preset(self.name, replace(self.model, **of_model), replace(self.training, **parsed))


def _parse(name: str, value: Any, kind: type) -> Any:
    text = str(value).strip()
    if name == "k" and text.lower() == "all":
        return ALL
    try:
        return kind(text)
    except ValueError:
        raise TrackerError(
            f"{name} is {text!r}; it must be {'a whole number' if kind is int else 'a number'}"
        ) from None


_ARCHITECTURES: dict[str, dict[str, Any]] = {
    "topk": {},
    "star": {"k": ALL},
    "ddsa": {"reader": "disentangled", "layers": 0},
    "no-ddsa": {"reader": "plain", "layers": 0},
    "ddsa-topk": {"reader": "disentangled"},
}
_SMALL_MODEL = ModelConfig(hints=True, window=8)
_PAPER_MODEL = ModelConfig(
    encoder="google-bert/bert-base-uncased",
    context="full",
    width=768,
    slot_heads=32,
    inner_width=768,
    layers=6,
    feed_forward=768,
    dropout=0.1,
)
_PAPER_TRAINING = TrainingConfig(
    epochs=30.0,
    encoder_learning_rate=4e-5,
    learning_rate=1e-4,
    weight_decay=0.0,
    beta2=0.999,
    averaging=0.0,
    word_dropout=0.1,
    act_weight=0.0,
    storage="float32",
)


def paper_training(model: ModelConfig) -> TrainingConfig:
    """The top-k paper has batches of 16 turns, and the DDSA paper of 8."""
    return replace(_PAPER_TRAINING, batch_size=16 if model.reader == "slot" else 8)


def _small_preset(name: str) -> Preset:
    return Preset(name, replace(_SMALL_MODEL, **_ARCHITECTURES[name]), TrainingConfig())


def _paper_preset(name: str) -> Preset:
    model = replace(_PAPER_MODEL, **_ARCHITECTURES[name])
    return Preset(f"{name}-paper", model, paper_training(model))


PRESETS = {preset.name: preset for preset in (*map(_small_preset, _ARCHITECTURES), *map(_paper_preset, _ARCHITECTURES))}


def get_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise TrackerError(f"there is no preset {name!r}; the presets are {', '.join(PRESETS)}")
    return PRESETS[name]
