"""JSON from users' files, within stated limits."""

from __future__ import annotations

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

from ..errors import TrackerError

MAX_FILE_BYTES = 2 * 1024**3
"""The largest file that we read, after unpacking. MultiWOZ's dialogues take a tenth of it."""


def check_size(size: int, name: object) -> None:
    if size > MAX_FILE_BYTES:
        raise TrackerError(f"{name} holds {size:,} bytes; the limit is {MAX_FILE_BYTES:,}")


def read_bytes(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size, path)
        return path.read_bytes()
    except OSError as error:
        raise TrackerError(f"cannot read {path}: {error.strerror}") from None


def parse_json(content: bytes | str, name: object) -> Any:
    """Parse JSON. Bytes may be UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    if not content.strip():
        raise TrackerError(f"{name} is empty")
    try:
        return json.loads(content)
    except UnicodeDecodeError as error:
        raise TrackerError(f"{name} is not UTF-8 text (byte {error.start}); save it as UTF-8") from None
    except RecursionError:
        raise TrackerError(f"{name} is nested too deeply") from None
    except ValueError as error:
        raise TrackerError(f"{name} is truncated or is not valid JSON: {error}") from None


def read_json(path: Path) -> Any:
    return parse_json(read_bytes(path), path)


def read_zipped_json(path: Path, patterns: tuple[str, ...]) -> dict[str, Any]:
    """Parse the archive's members whose base names match a pattern, keyed by base name."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                member
                for member in archive.infolist()
                if not Path(member.filename).name.startswith(".")  # macOS adds ._name beside each file
                and any(Path(member.filename).match(pattern) for pattern in patterns)
            ]
            names = [Path(member.filename).name for member in members]
            for name in names:
                if names.count(name) > 1:
                    raise TrackerError(f"{path} holds more than one {name}")
            check_size(sum(member.file_size for member in members), f"{path}, unpacked,")
            return {
                name: parse_json(archive.read(member), f"{member.filename} in {path}")
                for name, member in zip(names, members)
            }
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise TrackerError(f"{path} is empty, truncated or not a readable zip archive: {error}") from None
    except OSError as error:
        raise TrackerError(f"cannot read {path}: {error.strerror}") from None
