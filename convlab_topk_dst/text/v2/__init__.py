"""English as people type it or say it, reduced to words and to the numbers, times and days that they may mean.

Each word knows where it was typed. Where a reading is open, each is offered and the network chooses. Checkpoints
depend on these rules: changing what they give for ordinary text needs a new version.
"""

from .keys import long_stems, stem, stems, time_key, value_key
from .reading import read

__all__ = ["long_stems", "read", "stem", "stems", "time_key", "value_key"]
