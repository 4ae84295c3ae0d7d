"""What a run trains, and from which weights."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Mapping, NamedTuple

import torch

from ..errors import TrackerError
from ..modeling.general import GeneralModel
from ..ontology.slots import Ontology
from ..storage.bundled import GENERAL
from ..storage.checkpoint import Checkpoint
from ..storage.downloads import locate_checkpoint
from .presets import Preset, get_preset, paper_training
from .settings import TrainingConfig
from .start import from_checkpoint, from_encoder


class Plan(NamedTuple):
    preset: Preset
    source: Checkpoint | None
    """The checkpoint to start from. Without one, the run starts from the preset's pretrained encoder."""
    long_schedule: bool
    """Whether the default number of epochs must be enough for layers that start at random."""

    def first_checkpoint(self, ontology: Ontology) -> Checkpoint:
        """The weights before the first step. ``source`` stays as it is."""
        model, config = self.preset.model, self.preset.training
        ontology = replace(ontology, acts=ontology.acts if config.act_weight else [])
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(config.seed)
            if self.source:
                checkpoint = from_checkpoint(self.source, model, ontology, config.inherit)
                checkpoint.storage = self.source.storage
            else:
                checkpoint = from_encoder(model, ontology)
        if config.storage != "auto":
            checkpoint.storage = config.storage
        return checkpoint


def read_source(name: str) -> Checkpoint:
    return Checkpoint.read(locate_checkpoint(name), name)


def make_plan(
    preset_name: str | None, source: Checkpoint | None, changes: Mapping[str, Any], general: Checkpoint | None = None
) -> Plan:
    """Without a ``source``, the general checkpoint is the start, except for a paper preset or another encoder.

    Many plans can share one copy of that checkpoint as ``general``.
    """
    preset = get_preset(preset_name or "topk")
    if source is None and (preset.is_paper or "encoder" in changes):
        return Plan(preset.updated(changes), None, long_schedule=True)
    source = source or general or read_source(GENERAL)
    preset = _sized_like(source, preset) if preset_name else _preset_of(source)
    preset = preset.updated(changes)
    if preset.model.encoder != source.model.config.encoder:
        raise TrackerError(
            f"the checkpoint to start from has the encoder {source.model.config.encoder}, "
            "so the setting encoder cannot name another"
        )
    return Plan(preset, source, long_schedule=not _inherits_every_layer(preset, source))


def _preset_of(source: Checkpoint) -> Preset:
    """The checkpoint's own architecture."""
    name, model = source.training.get("preset", GENERAL), source.model.config
    if model.context == "full":
        return Preset(name, model, paper_training(model))
    return Preset(name, replace(model, hints=True, slots_apart=False), TrainingConfig())


def _sized_like(source: Checkpoint, preset: Preset) -> Preset:
    """A small preset names the reader and the slot self-attention, and leaves all sizes as the checkpoint has them."""
    inherited = _preset_of(source)
    if inherited.is_paper != preset.is_paper:
        raise TrackerError("a small preset cannot start from a paper preset's checkpoint, nor the reverse")
    if preset.is_paper:
        return preset.updated({"encoder": inherited.model.encoder})
    model = replace(inherited.model, reader=preset.model.reader, layers=preset.model.layers, k=preset.model.k)
    return replace(preset, model=model)


def _inherits_every_layer(preset: Preset, source: Checkpoint) -> bool:
    if not isinstance(source.model, GeneralModel) or preset.training.inherit != "all":
        return False
    old = source.model.config
    return replace(preset.model, k=old.k, window=old.window, dropout=old.dropout) == old
