"""The networks, by their names in a checkpoint."""

from __future__ import annotations

from typing import Callable

from ..ontology.slots import Ontology
from .config import EncoderShape, ModelConfig
from .general import GeneralModel
from .listed import ListedModel
from .network import Network
from .paper import PaperModel
from .streaming import StreamingModel

ASSEMBLIES: dict[str, Callable[[ModelConfig, EncoderShape, Ontology], Network]] = {
    kind.assembly: kind for kind in (GeneralModel, StreamingModel, PaperModel, ListedModel)
}
BY_CONTEXT = {"window": StreamingModel.assembly, "full": PaperModel.assembly}
"""What a new model is."""
