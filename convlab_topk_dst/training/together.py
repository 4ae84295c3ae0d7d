"""Several trackers trained at once on one encoder, which is most of the cost."""

from __future__ import annotations

from typing import Sequence, cast

from torch import nn

from ..modeling.batch import Batch
from ..modeling.layers.attention import Cache
from ..modeling.layers.hints import Hints
from ..modeling.network import Network, Output
from ..modeling.schema import Scope
from ..modeling.streaming import StreamingModel


class Together(nn.Module):
    def __init__(self, models: Sequence[Network]) -> None:
        """The others, which are streaming models of the same ontology, give up their encoders for the first's."""
        super().__init__()
        self.models = nn.ModuleList(models)
        for other in models[1:]:
            other.encoder, other.tag_projection = models[0].encoder, models[0].tag_projection
            if isinstance(other.hints, Hints) and isinstance(models[0].hints, Hints):
                other.hints.embedding = models[0].hints.embedding

    def forward(self, batch: Batch, scope: Scope | None) -> list[Output]:
        if len(self.models) == 1 or scope:
            return [model(batch, None, scope) for model in self.models]
        models = cast("list[StreamingModel]", list(self.models))
        labels = [model.labels() for model in models]
        context = models[0].encode(batch, Cache(), labels[0])
        return [model.score(context._replace(cache=Cache()), batch, own) for model, own in zip(models, labels)]
