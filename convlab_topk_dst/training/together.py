"""Several trackers trained at once on one encoder, which is most of the cost."""

from __future__ import annotations

from typing import Sequence, cast

import torch
from torch import Tensor, nn

from ..legacy.streaming import StreamingModel
from ..modeling.layers.attention import Cache
from ..modeling.layers.hints import Hints
from ..modeling.network import Network, Output
from .distilling import Distiller
from .loss import summed_loss
from .presets import TrainingConfig
from .steps import Part, Step


class Together(nn.Module):
    """A step's loss, for each of its turns."""

    def __init__(self, models: Sequence[Network], config: TrainingConfig, distiller: Distiller | None = None) -> None:
        """The others, which are streaming models of the same ontology, give up their encoders for the first's."""
        super().__init__()
        self.models, self._config, self._distiller = nn.ModuleList(models), config, distiller
        for other in models[1:]:
            other.encoder, other.tag_projection = models[0].encoder, models[0].tag_projection
            if isinstance(other.hints, Hints) and isinstance(models[0].hints, Hints):
                other.hints.embedding = models[0].hints.embedding

    def forward(self, step: Step) -> Tensor:
        device = next(self.parameters()).device
        parts, losses = [part.to(device) for part in step.parts], []
        for part, on_cpu, outputs in zip(parts, step.parts, self._outputs(parts)):
            with torch.autocast(device.type, enabled=False):
                taught = self._distiller(*part) if self._distiller and not on_cpu.targets.exact.all() else None
                by_model = [summed_loss(output, part.targets, self._config, taught) for output in outputs]
            losses.append(torch.stack(by_model).mean())
        return torch.stack(losses).sum() / step.turns

    def _outputs(self, parts: Sequence[Part]) -> list[list[Output]]:
        """By part, each model's output."""
        if not isinstance(self.models[0], StreamingModel):
            return [[model(part.batch) for model in self.models] for part in parts]
        models = cast("list[StreamingModel]", list(self.models))
        whole, outputs = [model.labels() for model in models], []
        for batch, _, scope in parts:
            batch = batch.within(scope)
            labels = [of_model.within(scope) for of_model in whole]
            context = models[0].encode(batch, Cache(), labels[0])
            scores = []
            for model, of_model in zip(models, labels):
                scores.append(model.score(context._replace(cache=Cache()), batch, of_model))
            outputs.append(scores)
        return outputs
