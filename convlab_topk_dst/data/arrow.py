"""Dialogues from the ``datasets`` library, as plain lists and dicts."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Iterable, Mapping

from ..errors import TrackerError


def plain_dialogues(source: Any) -> list[Any]:
    """The dialogues of a ``Dataset``, a ``DatasetDict``, a folder that either was saved to, or a list.

    They are copies, without the ``None`` with which Arrow pads the fields that only other rows have. The splits of a
    ``DatasetDict`` become their ``data_split``. A lone split's name counts only for rows that have none.
    """
    if isinstance(source, (str, os.PathLike)):
        source = _load(Path(source).expanduser())
    splits = source if isinstance(source, Mapping) else {getattr(source, "split", None): source}
    dialogues = []
    for split, rows in splits.items():
        if split == "turns" or isinstance(rows, (str, bytes, Mapping)) or not isinstance(rows, Iterable):
            raise TrackerError("dialogues must be a list of them, a Dataset, a DatasetDict or the folder of one")
        for row in map(_without_padding, rows.with_format(None) if hasattr(rows, "with_format") else rows):
            if split and isinstance(row, dict) and (len(splits) > 1 or not row.get("data_split")):
                row["data_split"] = str(split)
            dialogues.append(row)
    return dialogues


def is_saved_dataset(folder: Path) -> bool:
    return any((folder / name).is_file() for name in ("dataset_dict.json", "dataset_info.json"))


def _load(folder: Path) -> Any:
    from datasets import load_from_disk

    if not is_saved_dataset(folder):
        raise TrackerError(f"{folder} is not a folder that `save_to_disk` wrote")
    try:
        return load_from_disk(str(folder), keep_in_memory=True)
    except (OSError, ValueError, KeyError) as error:
        raise TrackerError(f"the data set in {folder} is incomplete or damaged: {error}") from None


def _without_padding(content: Any) -> Any:
    if isinstance(content, Mapping):
        return {key: _without_padding(value) for key, value in content.items() if value is not None}
    return list(map(_without_padding, content)) if isinstance(content, list) else content
