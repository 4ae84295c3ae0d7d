"""The five architectures, each in the papers' size and in a small one, and the settings of a run."""

from __future__ import annotations

from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Mapping

from ..decoding.settings import NEW_RULES, Decoding
from ..errors import TrackerError
from ..modeling.config import ALL, ModelConfig
from ..storage.weights import STORAGES
from ..support.settings import require_choice, require_range


@dataclass(frozen=True)
class TrainingConfig:
    epochs: float = 0.0
    """0 is as many as make about ``auto_steps`` steps, from 3 to 12."""
    auto_steps: int = 4000
    train_dialogues: int = 0
    """If not 0, a run reads only a sample of this many of the split."""
    validation_dialogues: int = 0
    batch_size: int = 4
    """For each process: dialogues, or turns with ``context=full``."""
    batch_tokens: int = 0
    """If not 0, a batch has about this many tokens instead, so that short dialogues come many at a time."""
    part_size: int = 0
    """If not 0, a batch runs in parts of this many. With a large ontology, each part runs only its own domains."""
    encoder_learning_rate: float = 1e-4
    """0 leaves the encoder as it is, and spares its backward pass."""
    learning_rate: float = 3e-4
    warmup: float = 0.05
    weight_decay: float = 0.01
    word_dropout: float = 0.05
    punctuation_dropout: float = 0.3
    """The share of dialogues that are read without their punctuation."""
    mention_dropout: float = 0.25
    """The share of a dialogue's values, in slots that have few, whose mentions are not marked."""
    ending_dropout: float = 0.0
    """The share of dialogues that stop at their last change of state."""
    value_swaps: float = 0.0
    """The share of a dialogue's venues that become other known ones."""
    renaming: float = 0.5
    """The share of dialogues whose open slots' values become invented ones."""
    speech: float = 0.1
    """The share of dialogues that are read as a speech recogniser would write them."""
    recipe: str = "auto"
    """A folder of ``recipes/``, ``none``, or ``auto`` for the one that suits the data's slots."""
    repair_labels: bool = True
    """Whether the recipe mends the labels."""
    everyday: float = 3.0
    """How many dialogues the recipe composes from its everyday language, as a share of train."""
    everyday_drawn: float = 1.0
    """The share of those that one epoch has. The next epoch has the next ones."""
    distilling: float = 0.5
    """With a tracker to distil, its share of the loss on dialogues whose labels are not exact."""
    trusted_slots: str = ""
    """Those whose labels are seldom wrong, as patterns parted by commas: ``taxi/*,*/book day``."""
    distilling_trusted: float = 0.2
    """That tracker's share in those slots."""
    exact_labels: str = "composed"
    """The dialogues whose labels are never late or missing: ``all``, the recipe's ``composed`` ones, or ``none``."""
    missing_values: float = 0.0
    """The share of true values that the labels are taken to leave out."""
    missing_dontcare: float = 0.0
    emphasis: float = 0.5
    """How much more often a dialogue is drawn for each of its rare kinds of change, up to three."""
    act_weight: float = 2.0
    """0 leaves the head for requests and other acts out."""
    beta2: float = 0.98
    """Adam's decay for its mean of squared gradients."""
    references: float = 0.25
    """How many dialogues the recipe adds that refer back to venues, as a share of train."""
    rules: str = ",".join(NEW_RULES)
    """The decoding rules that the checkpoint gets, parted by commas."""
    keep_weight: float = 1.0
    """For the rule ``keep``. The network is not trained under it."""
    calibrate: bool = True
    """Weigh no value and ``dontcare`` on validation."""
    averaging: float = 0.4
    """The share of the last steps whose weights are averaged. The last weights are kept if they do better."""
    validation_epochs: int = 1
    """Measure on validation after every this many epochs, and at the end."""
    patience: int = 8
    """Stop after this many of those without a gain."""
    inherit: str = "all"
    """What a run takes over from the checkpoint that it starts from: every weight that fits, or the ``encoder``."""
    deepen: str = ""
    """An encoder to move that checkpoint onto first. The checkpoint's own must have been cut from it."""
    seed: int = 0
    precision: str = "auto"
    storage: str = "int8"
    save_steps: int = 250
    """How often the state from which a killed run resumes is written."""

    def __post_init__(self) -> None:
        require_range(self, 0, 100_000, "epochs")
        require_range(self, 1, 10**9, "auto_steps", "batch_size", "patience", "save_steps", "validation_epochs")
        require_range(self, 0, 1, "encoder_learning_rate", "learning_rate", "warmup", "weight_decay", "averaging")
        require_range(self, 0, 1, "word_dropout", "punctuation_dropout", "mention_dropout", "value_swaps")
        require_range(self, 0, 1, "renaming", "speech", "everyday_drawn", "ending_dropout")
        require_range(self, 0, 1, "distilling", "distilling_trusted")
        require_range(self, 0, 0.9999, "beta2")
        require_range(self, 0, 10**9, "batch_tokens", "part_size", "train_dialogues", "validation_dialogues")
        require_range(self, 0, 0.9, "missing_values", "missing_dontcare")
        require_range(self, 0, 100, "emphasis", "act_weight", "references", "everyday")
        require_range(self, 0, 2**32 - 1, "seed")
        require_choice("exact_labels", self.exact_labels, ("all", "composed", "none"))
        require_choice("inherit", self.inherit, ("all", "encoder"))
        require_choice("precision", self.precision, ("auto", "fp32", "bf16"))
        require_choice("storage", self.storage, STORAGES)
        require_range(self, 0.01, 100, "keep_weight")
        if "keep" not in self.decoding().rules and self.keep_weight != 1:
            raise TrackerError("keep_weight needs the rule keep; add it to the setting rules")

    @property
    def vacant(self) -> bool:
        """Whether that rule is on. It is the only one that the network is trained under."""
        return "vacant" in self.decoding().rules

    def decoding(self) -> Decoding:
        """Before anything is fitted on validation."""
        return Decoding(keep_weight=self.keep_weight, rules=self.rules.replace(",", " ").split())


@dataclass(frozen=True)
class Preset:
    name: str
    model: ModelConfig
    training: TrainingConfig

    def settings(self) -> dict[str, Any]:
        settings = {**asdict(self.model), **asdict(self.training)}
        del settings["slots_apart"]  # Only stored checkpoints have it.
        return settings

    def updated(self, changes: Mapping[str, Any]) -> Preset:
        """With some settings changed. Their values may be text, as typed on a command line."""
        known = self.settings()
        for name in sorted(changes.keys() - known.keys()):
            raise TrackerError(f"there is no setting {name!r}; the settings are {', '.join(known)}")
        parsed = {name: _parse(name, value, type(known[name])) for name, value in changes.items()}
        of_model = {field.name: parsed.pop(field.name) for field in fields(self.model) if field.name in parsed}
        return Preset(self.name, replace(self.model, **of_model), replace(self.training, **parsed))


def _parse(name: str, value: Any, kind: type) -> Any:
    text = str(value).strip()
    try:
        if name == "k" and text.lower() == "all":
            return ALL
        return {"true": True, "false": False}[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
        raise TrackerError(f"{name} is {text!r}; it must be {wanted}") from None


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
    batch_size=16,
    encoder_learning_rate=4e-5,
    learning_rate=1e-4,
    warmup=0.1,
    weight_decay=0.0,
    word_dropout=0.1,
    punctuation_dropout=0.0,
    mention_dropout=0.0,
    repair_labels=False,
    emphasis=0.0,
    renaming=0.0,
    speech=0.0,
    everyday=0.0,
    act_weight=0.0,
    beta2=0.999,
    rules="silence",
    references=0.0,
    calibrate=False,
    averaging=0.0,
    storage="float32",
)
_ARCHITECTURES: dict[str, dict[str, Any]] = {
    "topk": {},
    "star": {"k": ALL},
    "ddsa": {"reader": "disentangled", "layers": 0},
    "no-ddsa": {"reader": "plain", "layers": 0},
    "ddsa-topk": {"reader": "disentangled"},
}
PRESETS = {
    name: Preset(name, ModelConfig(hints=True, **shape), TrainingConfig()) for name, shape in _ARCHITECTURES.items()
}
PRESETS.update(
    {
        f"{name}-paper": Preset(
            f"{name}-paper",
            replace(_PAPER_MODEL, **shape),
            replace(_PAPER_TRAINING, batch_size=8 if "reader" in shape else 16),
        )
        for name, shape in _ARCHITECTURES.items()
    }
)


def get_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise TrackerError(f"there is no preset {name!r}; the presets are {', '.join(PRESETS)}")
    return PRESETS[name]
