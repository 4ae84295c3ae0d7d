"""Derived graphs, kept on disk so that only a machine's first load pays for deriving them."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Callable, Iterable

import numpy as np
from xxhash import xxh3_128

from ..errors import TrackerError
from ..support.files import staged

FOLDER_SETTING = "CONVLAB_TOPK_DST_CACHE"
_MOST_BYTES = 250_000_000
_SUFFIX, _CHECK_BYTES = ".graph", 16


def stored(sources: Iterable[Any], derive: Callable[[], bytes]) -> bytes:
    """What ``derive`` gives. ``sources`` are all the arrays and settings that it depends on, apart from our code.

    A file is written whole or not at all, and starts with its checksum. A folder that cannot be used only costs time.
    """
    key = xxh3_128(_code())
    for source in sources:
        key.update(np.ascontiguousarray(source).data if isinstance(source, np.ndarray) else repr(source).encode())
    folder = os.environ.get(FOLDER_SETTING) or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "convlab-topk-dst")
    path = Path(os.path.expanduser(folder), key.hexdigest() + _SUFFIX)
    with suppress(OSError), path.open("rb") as file:
        check, graph = file.read(_CHECK_BYTES), file.read()
        if xxh3_128(graph).digest() == check:
            with suppress(OSError):
                os.utime(path)
            return graph
    graph = derive()
    with suppress(OSError, TrackerError):
        with staged(path) as draft, draft.open("wb") as out:
            out.writelines([xxh3_128(graph).digest(), graph])
        _drop_oldest(path.parent)
    return graph


@lru_cache(maxsize=None)
def _code() -> bytes:
    package = Path(__file__).parents[1]
    files = sorted(file for part in ("modeling", "runtime") for file in (package / part).rglob("*.py"))
    return xxh3_128(b"".join(file.read_bytes() for file in files)).digest()


def _drop_oldest(folder: Path) -> None:
    files = [(file.stat(), file) for file in folder.glob("?" * 32 + _SUFFIX)]
    held = 0
    for status, file in sorted(files, key=lambda pair: -pair[0].st_mtime):
        if held > _MOST_BYTES:
            file.unlink(missing_ok=True)
        held += status.st_size
