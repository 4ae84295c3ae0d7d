"""Writing that leaves either the whole result or what was there before."""

from __future__ import annotations

import errno
import json
import os
import re
import shutil
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Iterator, Mapping

from ..errors import TrackerError
from .scratch import NEW, OLD, scratch_in

_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(?:dev|proc/self)/fd/(\d+)")
_FULL_BELOW_BYTES = 1 << 20


def is_stream(target: str | os.PathLike[str]) -> bool:
    """A pipe, a device or an open descriptor, which is written into and never replaced."""
    path = os.path.expanduser(target)
    special = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return special or bool(_DESCRIPTOR.fullmatch(path))


@contextmanager
def staged(target: str | os.PathLike[str]) -> Iterator[Path]:
    """A path at which to write a file or a folder. It replaces ``target`` if the block ends without an error.

    A folder is replaced whole: for one that users may keep files in, see ``staged_files``.
    """
    with _drafting(target) as draft:
        try:
            yield draft.path
        except TrackerError as error:
            raise TrackerError(str(error).replace(str(draft.path), str(target))) from None
        except RuntimeError:  # All that torch says of a full disk.
            if shutil.disk_usage(draft.path.parent).free < _FULL_BELOW_BYTES:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from None
            raise
        draft.commit()


@contextmanager
def written_together(texts: Mapping[Any, str]) -> Iterator[None]:
    """Write each text to its path. If one fails, or the block does, every file is put back as it was.

    Streams come last, since what they were sent cannot be taken back.
    """
    with ExitStack() as stack:
        drafts = [stack.enter_context(_drafting(target)) for target in sorted(texts, key=is_stream)]
        for draft in drafts:
            with write_errors(draft.target):
                draft.path.write_bytes(_encoded(texts[draft.target]))
        with ExitStack() as undo:
            for draft in drafts:
                with write_errors(draft.target):
                    draft.keep_old()
                    draft.commit()
                undo.callback(draft.undo)
            yield
            undo.pop_all()


def write_text(target: str | os.PathLike[str], text: str) -> None:
    with staged(target) as draft:
        draft.write_bytes(_encoded(text))


def write_json(target: str | os.PathLike[str], content: Any, indent: int | None = 2) -> None:
    write_text(target, json.dumps(content, indent=indent) + "\n")


@contextmanager
def open_stream(target: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A descriptor is shared, not opened again, which would empty a file that it stands for."""
    path = os.path.expanduser(target)
    found = _DESCRIPTOR.fullmatch(path)
    sys.stdout.flush()
    with write_errors(target):
        place = os.dup(int(found[2] or {"out": 1, "err": 2}[found[1]])) if found else path
        with open(place, "wb") as stream:
            yield stream


def check_writable(target: str | os.PathLike[str]) -> None:
    """Fail now, not after the work, if no draft can be made for ``target``. Nothing is left behind."""
    with write_errors(target):
        if not is_stream(target):
            path = Path(target).expanduser().resolve()
            room = path if path.is_dir() else next(folder for folder in path.parents if folder.exists())
            with scratch_in(room):
                pass


class _Draft:
    def __init__(self, target: str | os.PathLike[str], final: Path | None, scratch: Path) -> None:
        """A stream has no ``final`` place."""
        self.target, self._final = target, final
        self.path, self._old = (scratch / side / (final or Path(target)).name for side in (NEW, OLD))

    def commit(self) -> None:
        if self._final is None:
            with self.path.open("rb") as source, open_stream(self.target) as stream:
                shutil.copyfileobj(source, stream)
        else:
            if self.path.is_dir() and self._final.is_dir():
                self._final.replace(self._old)
            replace_file(self.path, self._final)

    def keep_old(self) -> None:
        if self._final and self._final.is_file():
            shutil.copy2(self._final, self._old)

    def undo(self) -> None:
        if self._final and self._old.exists():
            replace_file(self._old, self._final)
        elif self._final:
            self._final.unlink()


@contextmanager
def _drafting(target: str | os.PathLike[str]) -> Iterator[_Draft]:
    with write_errors(target):
        final = None if is_stream(target) else Path(target).expanduser().resolve()
        room = final.parent if final else Path(tempfile.gettempdir())
        room.mkdir(parents=True, exist_ok=True)
        with scratch_in(room) as scratch:
            yield _Draft(target, final, scratch)


@contextmanager
def write_errors(target: object) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise TrackerError(f"cannot write {target}: {error.strerror or error}") from None


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def _inherit(draft: Path, final: Path) -> None:
    """The permissions and the owner of what is replaced, as far as the system lets us give them."""
    with suppress(OSError):
        shutil.copymode(final, draft)
        if hasattr(os, "chown"):
            os.chown(draft, -1, final.stat().st_gid)
            os.chown(draft, final.stat().st_uid, -1)


def replace_file(draft: Path, final: Path) -> None:
    if final.is_file():
        _inherit(draft, final)
    try:
        draft.replace(final)
    except OSError as error:
        if error.errno != errno.EBUSY:  # A file that is mounted, as into a container.
            raise
        shutil.copyfile(draft, final)
        draft.unlink()
