"""Lists of words that ship beside the code."""

from __future__ import annotations

import configparser
from functools import lru_cache
from pathlib import Path


@lru_cache(maxsize=None)
def word_lists(module_file: str) -> dict[str, tuple[str, ...]]:
    """The lists in the ``.txt`` file beside a module. Each is ``name = entry, entry``, over indented lines."""
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string("[lists]\n" + Path(module_file).with_suffix(".txt").read_text(encoding="utf-8"))
    return {name: tuple(" ".join(entry.split()) for entry in text.split(",")) for name, text in parser["lists"].items()}
