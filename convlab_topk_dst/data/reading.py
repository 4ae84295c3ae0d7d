"""JSON from users' files, within stated limits."""

from __future__ import annotations

import json
import re
import zipfile
import zlib
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO, Iterator

from ..errors import TrackerError

MAX_FILE_BYTES = 2 * 1024**3
"""The largest file that we read, after unpacking. MultiWOZ's dialogues take a tenth of it."""


def check_size(size: int, name: object) -> None:
    if size > MAX_FILE_BYTES:
        raise TrackerError(f"{name} holds {size:,} bytes; the limit is {MAX_FILE_BYTES:,}")


def check_fetched(content: bytes, name: object) -> None:
    if content.startswith(b"version https://git-lfs."):
        raise TrackerError(f"{name} is a git-LFS pointer, not the file itself; install git-lfs and run `git lfs pull`")


def check_text(content: bytes, name: object) -> None:
    check_fetched(content, name)
    if content.startswith((b"PK\x03\x04", b"\x1f\x8b")):
        raise TrackerError(f"{name} is a compressed archive, not text; unpack it")


@contextmanager
def read_errors(name: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TrackerError(f"cannot read {name}: {error.strerror or error}") from None


@contextmanager
def text_errors(name: object, offset: int = 0) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise TrackerError(f"{name} is not UTF-8 text (byte {offset + error.start}); save it as UTF-8") from None


@contextmanager
def json_errors(name: object) -> Iterator[None]:
    try:
        yield
    except TrackerError:
        raise
    except RecursionError:
        raise TrackerError(f"{name} is nested too deeply") from None
    except ValueError as error:
        raise TrackerError(f"{name} is truncated or is not valid JSON: {error}") from None


def read_bytes(path: Path) -> bytes:
    with read_errors(path):
        check_size(path.stat().st_size, path)
        with path.open("rb") as stream:
            return read_stream(stream, path)


def read_stream(stream: BinaryIO, name: object) -> bytes:
    content = bytearray()
    while block := stream.read(1 << 24):
        content += block
        check_size(len(content), name)
    return bytes(content)


def decode(content: bytes, name: object) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    check_text(content, name)
    with text_errors(name):
        return content.decode(json.detect_encoding(content))


def parse_json_lines(content: bytes, name: object) -> Iterator[tuple[str, Any]]:
    """Where each line that is not blank stands, and what it holds. One JSON list of objects is read item by item."""
    text = decode(content, name)
    if re.match(r"\s*\[\s*\{", text):
        yield from ((f"item {number} of {name}", item) for number, item in enumerate(parse_json(text, name), 1))
        return
    lines = re.split(r"\r\n?|\n", text)
    if not any(line.strip() for line in lines):
        raise TrackerError(f"{name} is empty")
    for number, line in enumerate(lines, 1):
        if line.strip():
            where = f"line {number} of {name}"
            yield where, parse_json(line.lstrip("\ufeff"), where)


def parse_json(content: bytes | str, name: object) -> Any:
    text = decode(content, name) if isinstance(content, bytes) else content
    if not text or text.isspace():
        raise TrackerError(f"{name} is empty")
    with json_errors(name):
        return json.loads(text)


def read_json(path: Path) -> Any:
    return parse_json(read_bytes(path), path)


def cell_text(raw: object) -> str:
    """A database's value, without the padding, odd spaces and ``.0`` that exports add."""
    return f"{raw:.15g}" if isinstance(raw, float) else " ".join(str(raw).replace("\0", " ").split())


def read_zipped(path: Path, patterns: tuple[str, ...]) -> dict[str, bytes]:
    """The archive's members whose base names match a pattern, keyed by base name."""
    try:
        with read_errors(path), path.open("rb") as stream:
            check_fetched(stream.read(64), path)
        with read_errors(path), zipfile.ZipFile(path) as archive:
            members = [
                member
                for member in archive.infolist()
                if not _base_name(member).startswith(".")  # macOS adds ._name beside each file
                and any(fnmatchcase(_base_name(member), pattern) for pattern in patterns)
            ]
            names = list(map(_base_name, members))
            for name in names:
                if names.count(name) > 1:
                    raise TrackerError(f"{path} holds more than one {name}")
            check_size(sum(member.file_size for member in members), f"{path}, unpacked,")
            return {name: archive.read(member) for name, member in zip(names, members)}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise TrackerError(f"{path} is empty, truncated or not a readable zip archive: {error}") from None


def _base_name(member: zipfile.ZipInfo) -> str:
    """Some archivers on Windows part folders with backslashes."""
    return PureWindowsPath(member.filename).name
