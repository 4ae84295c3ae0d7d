"""The normalisers, which reduce text to words. A checkpoint names the version that it was trained with."""

from __future__ import annotations

from datetime import date
from importlib import import_module
from typing import Protocol, cast

from .types import Utterance

UNTYPED = 2
"""For ontologies whose types are inferred from labels."""
TYPED = 3
"""For those with declared types. It also reads dates, any number, and amounts by which a value moves."""


class Normaliser(Protocol):
    """What each version's module offers."""

    def read(self, text: str, today: date | None = None) -> Utterance: ...

    def stem(self, word: str) -> str: ...

    def stems(self, value: str) -> list[str]: ...

    def long_stems(self, value: str) -> list[str]: ...

    def value_key(self, value: str) -> str: ...

    def time_key(self, value: str) -> str | None: ...


def normaliser(version: int) -> Normaliser:
    return cast(Normaliser, import_module(f".v{version:d}", __name__))
