"""Save a checkpoint and its card into a folder that may hold the user's own files."""

from __future__ import annotations

import os
from pathlib import Path

from ..errors import TrackerError
from ..support.folders import finish_writing, staged_files
from .card import render_card
from .card_edits import keep_edits
from .checkpoint import CARD, CONFIG, FILES, Checkpoint, read_config


def save_checkpoint(checkpoint: Checkpoint, folder: Path, repo_id: str | None) -> None:
    """Edits of the folder's card are kept, and those of the card that the checkpoint came with."""
    check_replaceable(folder)
    with staged_files(folder) as draft:
        card = render_card(checkpoint, checkpoint.write(draft), repo_id)
        for earlier in dict.fromkeys([folder / CARD, checkpoint.card]):
            if earlier and earlier.is_file():
                card = keep_edits(card, read_card(earlier))
        write_card(draft / CARD, card)


def check_replaceable(folder: Path) -> None:
    """A save may replace the files of one of our checkpoints, and no others."""
    if folder.is_file():
        raise TrackerError(f"{folder} is a file; a checkpoint needs a folder")
    finish_writing(folder)
    if (folder / CONFIG).is_file():
        read_config(folder, f"cannot save over {folder}, which")
        in_the_way = [name for name in FILES if (folder / name).is_dir()]
    else:
        in_the_way = [name for name in FILES if os.path.lexists(folder / name)]
    if in_the_way:
        raise TrackerError(
            f"cannot save over {', '.join(in_the_way)} in {folder}, which no checkpoint has put there; "
            "choose another folder"
        )


def read_card(path: Path) -> str:
    """Bytes that are not UTF-8 come back unchanged from :func:`write_card`."""
    return path.read_text("utf-8-sig", "surrogateescape")


def write_card(path: Path, card: str) -> None:
    path.write_bytes(card.encode("utf-8", "surrogateescape"))
