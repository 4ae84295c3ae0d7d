"""How a checkpoint's probabilities become a state."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import Sequence

from ..errors import TrackerError

ACT_THRESHOLD = 0.5
FORMAT_1_RULES = ("keep", "change", "floor", "empty_weights", "dontcare_weights", "lapse", "relax")
"""What a checkpoint that names no rules has. It never changes."""
RULES = (*FORMAT_1_RULES, "vacant")
"""All that there are. Each is a function of that name in ``rules.py`` or ``venues.py``."""


@dataclass(frozen=True)
class Decoding:
    """The weights by slot, the thresholds and the two lines are fitted on validation. The other numbers are set."""

    keep_weight: float = 1.0
    change_weight: float = 4.0
    floor: float = 0.03
    faint: float = 0.3
    """A value that is less likely, and that an exchange does not mention, rises no higher than the exchange has it."""
    empty_weights: dict[str, float] = field(default_factory=dict)
    dontcare_weights: dict[str, float] = field(default_factory=dict)
    act_thresholds: dict[str, float] = field(default_factory=dict)
    """By ``intent/slot``, how likely an act must be, where that is not ``ACT_THRESHOLD``."""
    confidence: tuple[float, float] = (1.0, 0.0)
    """The slope and intercept that calibrate the chosen value's log-odds."""
    act_confidence: tuple[float, float] = (1.0, 0.0)
    rules: Sequence[str] = FORMAT_1_RULES
    """Those that are on."""

    def __post_init__(self) -> None:
        weights = [self.keep_weight, self.change_weight, *self.empty_weights.values(), *self.dontcare_weights.values()]
        shares = [self.floor, self.faint, *self.act_thresholds.values()]
        if not all(0 < weight < math.inf for weight in weights) or not all(0 <= share <= 1 for share in shares):
            raise ValueError("the decoding's weights must be above 0, and its thresholds from 0 to 1")
        object.__setattr__(self, "rules", checked_rules(self.rules))

    def without(self, *names: str) -> Decoding:
        dropped = checked_rules(names)
        return replace(self, rules=[name for name in self.rules if name not in dropped])


def checked_rules(names: Sequence[str]) -> tuple[str, ...]:
    for name in names:
        if name not in RULES:
            raise TrackerError(f"there is no decoding rule {name!r}; the rules are {', '.join(RULES)}")
    return tuple(name for name in RULES if name in names)
