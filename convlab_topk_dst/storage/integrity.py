"""Whether a checkpoint's weights and tokenizer are the ones that were saved with its config."""

from __future__ import annotations

import hashlib
import json
from typing import Any

from ..errors import TrackerError
from ..modeling.config import EncoderShape


def canonical(tokenizer: Any) -> bytes:
    """The file's content in one layout. Its digest is of this, since git or an editor may change the layout."""
    return json.dumps(tokenizer, sort_keys=True).encode()


def tokenizer_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def check_weights(found: str, saved: str | None, name: object) -> None:
    if saved and found != saved:
        raise TrackerError(
            f"the model.safetensors of {name} is damaged or from another save: it lacks the digest that was "
            "recorded for it; copy or download the checkpoint again"
        )


def check_tokenizer(tokenizer: Any, shape: EncoderShape, saved: str | None, name: object) -> None:
    """Format 1 has no digest of it, so there it must have the encoder's special tokens and no token too many."""
    if saved:
        fits = tokenizer_digest(canonical(tokenizer)) == saved
    else:
        special = {token["id"] for token in tokenizer["added_tokens"]}
        fits = {shape.cls, shape.sep, shape.unknown} <= special and vocabulary_size(tokenizer) <= shape.vocabulary
    if not fits:
        raise foreign_tokenizer(name)


def vocabulary_size(tokenizer: Any) -> int:
    return len(tokenizer["model"]["vocab"])


def foreign_tokenizer(name: object) -> TrackerError:
    return TrackerError(
        f"the tokenizer.json of {name} is damaged or is another model's; put back the one that was saved with its "
        "weights, or copy or download the checkpoint again"
    )
