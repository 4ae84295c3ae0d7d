"""Replace several files of a folder as one, without touching its other files or the folder itself.

The new files are gathered in a hidden folder inside it. One rename marks them as complete, and then they are moved up.
"""

from __future__ import annotations

from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Iterator

from ..errors import TrackerError
from .files import replace_file, write_errors
from .scratch import NEW, PREFIX, scratch_in

_COMPLETE = f"{PREFIX}complete"


@contextmanager
def staged_files(folder: Path) -> Iterator[Path]:
    """A path at which to make a folder. If the block ends without an error, its files go into ``folder``."""
    finish_writing(folder)
    with write_errors(folder):
        final = folder.resolve()
        final.parent.mkdir(parents=True, exist_ok=True)
        with scratch_in(final if final.is_dir() else final.parent) as scratch:
            draft = scratch / NEW / "files"
            try:
                yield draft
            except TrackerError as error:
                raise TrackerError(str(error).replace(str(draft), str(folder))) from None
            draft.replace(final / _COMPLETE if final.is_dir() else final)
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
