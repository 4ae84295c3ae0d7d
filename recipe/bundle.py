"""Put a checkpoint into the package under a name, and write all bundled checkpoints and their cards again.

python -m recipe.bundle [NAME=FOLDER ...]
"""

from __future__ import annotations

import json
import shutil
import sys
from pathlib import Path
from typing import Mapping

import torch
from safetensors.torch import save

from convlab_topk_dst import TrackerError
from convlab_topk_dst.storage import bundled
from convlab_topk_dst.storage.card import render_card
from convlab_topk_dst.storage.checkpoint import CARD, CONFIG, WEIGHTS, Checkpoint
from convlab_topk_dst.support.files import staged, write_json

CARDS = Path(__file__).parents[1] / "model_cards"


def bundle(folders: Mapping[str, Path], cards: Path = CARDS) -> None:
    """All are read before any is written, since a new ``topk`` changes what the others can share."""
    present = {config.parent.name: config.parent for config in bundled.PRETRAINED.glob(f"*/{CONFIG}")}
    checkpoints = {name: Checkpoint.read(folder, folder) for name, folder in {**present, **folders}.items()}
    base = checkpoints[bundled.BASE].packed()
    for name, checkpoint in checkpoints.items():
        with staged(bundled.PRETRAINED / name) as draft:
            stored = checkpoint.write(draft)
            (draft / CARD).write_bytes(render_card(checkpoint, stored, name).encode())
            if name != bundled.BASE:
                _leave_out_shared(draft, stored.weights, base)
        shutil.copy(bundled.PRETRAINED / name / CARD, cards / f"{name}.md")


def _leave_out_shared(folder: Path, weights: dict[str, torch.Tensor], base: dict[str, torch.Tensor]) -> None:
    in_both = (name for name in weights.keys() & base.keys() if name.startswith("encoder."))
    shared = sorted(name for name in in_both if _is_same(weights[name], base[name]))
    (folder / WEIGHTS).write_bytes(save({name: weights[name] for name in weights.keys() - shared}, {"format": "pt"}))
    write_json(folder / CONFIG, {**json.loads((folder / CONFIG).read_bytes()), bundled.SHARED_TENSORS: shared})


def _is_same(first: torch.Tensor, second: torch.Tensor) -> bool:
    """Bit for bit, as the digest is: 0.0 and -0.0 differ."""
    alike = (first.dtype, first.shape) == (second.dtype, second.shape)
    return alike and first.numpy().tobytes() == second.numpy().tobytes()


if __name__ == "__main__":
    pairs = [argument.partition("=") for argument in sys.argv[1:]]
    if not all(name.isidentifier() and folder for name, _, folder in pairs):
        sys.exit(__doc__)
    try:
        bundle({name: Path(folder) for name, _, folder in pairs})
    except TrackerError as error:
        sys.exit(f"error: {error}")
