"""Move a trained tracker onto the deeper encoder from which its own was cut, as MiniLM-L6 was from MiniLM-L12."""

from __future__ import annotations

from dataclasses import replace
from typing import Mapping

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from ..errors import TrackerError
from ..storage.checkpoint import Checkpoint
from .start import load_encoder

_LEAST_LIKENESS = 0.5
"""A cosine. MiniLM-L6's layers have 0.85 or more with their twins in MiniLM-L12, and under 0.05 with the others."""


def deepen(tracker: Checkpoint, encoder: str) -> Checkpoint:
    """What training changed in each layer is added to its twin. The layers between start as they were pretrained."""
    model = tracker.model
    shape, tokenizer_json, weights = load_encoder(encoder)
    refusal = f"cannot deepen to {encoder}"
    theirs = Tokenizer.from_str(tokenizer_json).get_vocab()
    ours = Tokenizer.from_str(tracker.tokenizer_json).get_vocab()
    if theirs != ours or replace(shape, layers=model.shape.layers) != model.shape:
        raise TrackerError(f"{refusal}: its sizes or tokens differ from those of {model.config.encoder}")
    if shape.layers <= model.shape.layers:
        raise TrackerError(f"{refusal}: it has {shape.layers} layers, and the tracker has {model.shape.layers} already")

    trained = model.state_dict()
    likeness, twins = (_outlines(trained, model.shape.layers) @ _outlines(weights, shape.layers).T).max(1)
    if likeness.min() < _LEAST_LIKENESS or (twins.diff() <= 0).any():
        raise TrackerError(f"{refusal}: the tracker's encoder, {model.config.encoder}, was not cut from it")
    untrained_shape, _, untrained = load_encoder(model.config.encoder)
    if untrained_shape != model.shape:
        raise TrackerError(f"{refusal}: {model.config.encoder} is no longer the encoder that the tracker started from")
    for name, weight in trained.items():
        if name.startswith("encoder.layers."):
            layer, part = name.split(".", 3)[2:]
            twin = f"encoder.layers.{int(twins[int(layer)])}.{part}"
            weights[twin] = weights[twin] + weight - untrained[name]
        else:
            weights[name] = weight
    config = replace(model.config, encoder=encoder)
    deeper = Checkpoint.create(config, shape, tracker.tokenizer_json, tracker.ontology, model.assembly)
    deeper.set_weights(weights)
    return deeper


def _outlines(weights: Mapping[str, Tensor], layers: int) -> Tensor:
    """A unit vector for each layer."""
    rows = [weights[f"encoder.layers.{number}.expand.weight"].flatten() for number in range(layers)]
    return nn.functional.normalize(torch.stack(rows))
