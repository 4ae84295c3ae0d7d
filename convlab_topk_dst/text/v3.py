"""Version 2's words and keys, with readings for each type that a schema may declare."""

from .typed import read_typed as read
from .v2 import long_stems, stem, stems, time_key, value_key

__all__ = ["long_stems", "read", "stem", "stems", "time_key", "value_key"]
