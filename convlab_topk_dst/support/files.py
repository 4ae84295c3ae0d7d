"""Writing that leaves either the whole result or what was there before."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

from ..errors import TrackerError


@contextmanager
def staged(target: str | os.PathLike[str]) -> Iterator[Path]:
    """A path at which to write a file or a folder. It replaces ``target`` if the block ends without an error."""
    final = Path(target).expanduser().resolve()
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{final.name}.", dir=final.parent) as scratch:
            draft = Path(scratch, "new", final.name)
            draft.parent.mkdir()
            yield draft
            if draft.is_dir() and final.is_dir():
                _swap_folders(draft, final, Path(scratch, "old"))
            else:
                draft.replace(final)
    except OSError as error:
        raise TrackerError(f"cannot write {target}: {error.strerror or error}") from None


def _swap_folders(draft: Path, final: Path, old: Path) -> None:
    """Whatever else the user keeps in the folder, such as ``.git``, stays there."""
    for other in final.iterdir():
        if not (draft / other.name).exists():
            if other.is_dir() and not other.is_symlink():
                shutil.copytree(other, draft / other.name, symlinks=True)
            else:
                shutil.copy2(other, draft / other.name, follow_symlinks=False)
    inside = final == Path.cwd()
    final.replace(old)
    try:
        draft.replace(final)
    finally:
        if not final.exists():
            old.replace(final)
    if inside:
        os.chdir(final)


def write_text(target: str | os.PathLike[str], text: str) -> None:
    with staged(target) as draft:
        draft.write_bytes(text.encode("utf-8", "replace"))


def write_json(target: str | os.PathLike[str], content: Any, indent: int | None = 2) -> None:
    write_text(target, json.dumps(content, indent=indent) + "\n")
