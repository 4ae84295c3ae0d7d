"""A checkpoint's optional part: a head for each other version of its data's labels."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Any, Mapping

import numpy as np
from safetensors.numpy import load, save

from ..data.reading import check_fetched, read_json
from ..decoding.conventions.head import Head
from ..errors import TrackerError
from ..support.files import write_json

DEFAULT = "2.4"
"""Stands for the network's own states, which need no head."""
TABLES, VECTORS = FILES = "conventions.json", "conventions.safetensors"


def write_heads(heads: Mapping[str, Head], folder: Path) -> str:
    """Returns the digest of both files."""
    tables, arrays = {}, {}
    for version, head in heads.items():
        tables[version] = {"features": head.features, "spellings": head.spellings, "learned_from": head.learned_from}
        arrays.update({f"{version}/{name}": getattr(head, name).astype(np.float16) for name in ("vectors", "output")})
    content = save(arrays)
    write_json(folder / TABLES, tables, indent=None)
    (folder / VECTORS).write_bytes(content)
    return _digest(tables, content)


def read_heads(folder: Path, saved: str | None, name: object) -> dict[str, Head]:
    """``saved`` is the config's digest of them. Without one, any such files were left by another checkpoint."""
    if not saved:
        return {}
    for file in FILES:
        if not (folder / file).is_file():
            raise TrackerError(f"the checkpoint {name} has no {file}; copy or download it again")
    tables, content = read_json(folder / TABLES), (folder / VECTORS).read_bytes()
    check_fetched(content, f"the {VECTORS} of {name}")
    if _digest(tables, content) != saved:
        raise TrackerError(
            f"the {TABLES} or {VECTORS} of {name} is damaged or from another save; copy or download it again"
        )
    arrays = {key: array.astype(np.float32) for key, array in load(content).items()}
    return {
        version: Head(vectors=arrays[f"{version}/vectors"], output=arrays[f"{version}/output"], **table)
        for version, table in tables.items()
    }


def pick_head(heads: Mapping[str, Head], version: str) -> Head | None:
    if not isinstance(version, str):
        raise TrackerError(f'conventions is {version!r}; it must be text, such as "{DEFAULT}"')
    if version != DEFAULT and version not in heads:
        others = f"it has {', '.join([DEFAULT, *heads])}" if heads else "it has only its own, so leave the option out"
        raise TrackerError(f"this checkpoint has no conventions {version!r}; {others}")
    return heads.get(version)


def _digest(tables: Any, content: bytes) -> str:
    return hashlib.sha256(json.dumps(tables, sort_keys=True).encode() + content).hexdigest()
