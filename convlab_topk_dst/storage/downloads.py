"""Find a checkpoint by name."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ..errors import TrackerError
from ..support.hub_errors import HUB_NAME, hub_errors
from .bundled import BUNDLED, PRETRAINED
from .checkpoint import CONFIG, FILES, read_config


def locate_checkpoint(name: str | os.PathLike[str], **hub_options: Any) -> Path:
    """The folder of a bundled checkpoint, of a local one, or of one that is downloaded into the Hub's cache."""
    if not isinstance(name, (str, os.PathLike)):
        raise TrackerError(f"a model is named by text or a path, not by {name!r}")
    if name in BUNDLED:
        return PRETRAINED / str(name)
    path = Path(name).expanduser()
    if path.is_dir():
        return path
    if path.exists():
        raise TrackerError(f"{name} is a file; name the checkpoint's folder")
    if not isinstance(name, str) or not HUB_NAME.fullmatch(name):
        raise TrackerError(f"there is no model {name}: name {', '.join(BUNDLED)}, a checkpoint's folder or OWNER/NAME")
    return _download(name, hub_options)


def _download(name: str, options: dict[str, Any]) -> Path:
    from huggingface_hub import constants, hf_hub_download, snapshot_download

    with hub_errors(name):
        # The config comes first, so that another model's weights are never downloaded.
        read_config(Path(hf_hub_download(name, CONFIG, **options)).parent, name)
        if constants.HF_HUB_OFFLINE:  # Old clients heed it for one file, and not for a snapshot.
            options = {**options, "local_files_only": True}
        return Path(snapshot_download(name, allow_patterns=list(FILES), **options))
