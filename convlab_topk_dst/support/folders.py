"""Replace several files of a folder as one, without touching its other files or the folder itself.

The new files are gathered in a hidden folder inside it. One rename marks them as complete, and then they are moved up.
"""

from __future__ import annotations

from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Iterator

from .files import replace_file, staged, write_errors
from .scratch import PREFIX

_COMPLETE = f"{PREFIX}complete"


@contextmanager
def staged_files(folder: Path) -> Iterator[Path]:
    """A path at which to make a folder. If the block ends without an error, its files go into ``folder``."""
    finish_writing(folder)
    with staged(folder / _COMPLETE if folder.is_dir() else folder, name=folder) as draft:
        yield draft
    finish_writing(folder)


def finish_writing(folder: Path) -> None:
    """Whoever reads the folder calls this first, in case the writer was killed while it moved the files."""
    complete = folder / _COMPLETE
    with write_errors(folder), suppress(FileNotFoundError):  # Another process has finished it meanwhile.
        if complete.is_dir() and not complete.is_symlink():
            for file in list(complete.iterdir()):
                with suppress(FileNotFoundError):
                    replace_file(file, folder / file.name)
            complete.rmdir()
