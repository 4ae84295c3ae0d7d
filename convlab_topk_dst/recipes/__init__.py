"""What one data set needs and others do not."""

from __future__ import annotations

import pkgutil
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, Sequence, cast

from ..support.settings import require_choice

if TYPE_CHECKING:
    from ..data.cases import Case
    from ..data.dialogues import Dialogue, State
    from ..storage.checkpoint import Checkpoint

COMPOSED = "composed"
"""The split of dialogues that a recipe has made up, whose labels are exact."""


class Recipe(Protocol):
    """The module ``recipe`` in a folder of this package."""

    NAME: str

    def suits(self, slots: State) -> bool: ...

    def prepare(
        self,
        checkpoint: Checkpoint,
        dialogues: Sequence[Dialogue],
        *,
        repair_labels: bool,
        references: float,
        everyday: float,
        seed: int,
    ) -> list[Dialogue]: ...

    def cases(self) -> list[Case]: ...


def find_recipe(name: str, slots: State) -> Recipe | None:
    """``auto`` is the one that suits the data's slots, if any does."""
    names = [folder.name for folder in pkgutil.iter_modules(__path__) if folder.ispkg]
    require_choice("recipe", name, ("auto", "none", *names))
    for candidate in names:
        recipe = cast(Recipe, import_module(f".{candidate}.recipe", __name__))
        if name == candidate or (name == "auto" and recipe.suits(slots)):
            return recipe
    return None
