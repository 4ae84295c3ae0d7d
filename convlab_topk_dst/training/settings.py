"""The settings of a training run."""

from __future__ import annotations

from dataclasses import dataclass

from ..storage.weights import STORAGES
from ..support.settings import require_choice, require_range


@dataclass(frozen=True)
class TrainingConfig:
    epochs: float = 0.0
    """0 chooses them from the size of the data."""
    batch_size: int = 0
    """The rows in a step, or a paper preset's turns, over all processes. 0 chooses it from the size of the data."""
    encoder_learning_rate: float = 1e-4
    """0 leaves the encoder as it is, and spares its backward pass."""
    learning_rate: float = 4e-4
    warmup: float = 0.1
    weight_decay: float = 0.01
    beta2: float = 0.98
    """Adam's decay for its mean of squared gradients."""
    averaging: float = 0.3
    """The share of the last steps whose weights are averaged."""
    word_dropout: float = 0.03
    """The share of tokens that become the unknown token."""
    punctuation_dropout: float = 0.15
    """The share of dialogues in which the user's words lose their punctuation."""
    mention_dropout: float = 0.25
    """The share of listed values whose mentions are not marked."""
    act_weight: float = 2.0
    """0 leaves the head for requests and other acts out."""
    train_dialogues: int = 0
    """If not 0, a run reads only a sample of this many of the split."""
    validation_dialogues: int = 0
    validation_epochs: int = 1
    """A paper preset is measured on validation after every this many epochs, and at the end."""
    patience: int = 8
    """It stops after this many of those measures without a gain."""
    inherit: str = "all"
    """What a run takes over from the checkpoint that it starts from: every weight that fits, or the ``encoder``."""
    seed: int = 0
    precision: str = "auto"
    storage: str = "auto"
    """``auto`` is that of the checkpoint that the run starts from, or else int8."""
    save_steps: int = 250
    """How often the state from which a killed run resumes is written."""

    def __post_init__(self) -> None:
        require_range(self, 0, 100_000, "epochs")
        require_range(self, 0, 10**9, "batch_size", "train_dialogues", "validation_dialogues")
        require_range(self, 1, 10**9, "patience", "save_steps", "validation_epochs")
        require_range(self, 0, 1, "encoder_learning_rate", "learning_rate", "warmup", "weight_decay", "averaging")
        require_range(self, 0, 1, "word_dropout", "punctuation_dropout", "mention_dropout")
        require_range(self, 0, 0.9999, "beta2")
        require_range(self, 0, 100, "act_weight")
        require_range(self, 0, 2**32 - 1, "seed")
        require_choice("inherit", self.inherit, ("all", "encoder"))
        require_choice("precision", self.precision, ("auto", "fp32", "bf16"))
        require_choice("storage", self.storage, ("auto", *STORAGES))
