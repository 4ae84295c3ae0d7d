"""Hidden folders for drafts. One that a killed process left is cleared by the next write beside it."""

from __future__ import annotations

import shutil
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Iterator

from filelock import FileLock

PREFIX = ".convlab-topk-dst-draft-"
NEW, OLD = "new", "old"
_LOCK = "lock"


@contextmanager
def scratch_in(parent: Path) -> Iterator[Path]:
    """A folder with ``NEW`` for what is being written, and ``OLD`` for what is moved aside to make room for it."""
    _clear_abandoned(parent)
    scratch = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent))
    with ExitStack() as stack:
        stack.callback(_remove, scratch)
        with suppress(OSError, NotImplementedError):  # Some network file systems have no locks.
            stack.enter_context(FileLock(str(scratch / _LOCK)))
        (scratch / OLD).mkdir()
        (scratch / NEW).mkdir()
        yield scratch


def _clear_abandoned(parent: Path) -> None:
    """The system frees a dead process's lock. ``NEW`` is made under the lock, so no folder is taken before it."""
    for scratch in list(parent.glob(f"{PREFIX}*")):
        with suppress(OSError, NotImplementedError):  # A lock that is held raises a TimeoutError.
            if (scratch / NEW).is_dir() and not scratch.is_symlink():
                with FileLock(str(scratch / _LOCK), timeout=0):
                    pass
                _remove(scratch)


def _remove(scratch: Path) -> None:
    """What was moved aside and never replaced goes back first."""
    for old in list(scratch.glob(f"{OLD}/*")):
        if not (scratch.parent / old.name).exists():
            old.replace(scratch.parent / old.name)
    shutil.rmtree(scratch, ignore_errors=True)
