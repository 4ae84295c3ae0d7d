"""Dialogues with exact labels, composed from the phrasings in ``../language``."""

from .dialogues import compose

__all__ = ["compose"]
