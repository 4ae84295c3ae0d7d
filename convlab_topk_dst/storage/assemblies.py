"""What reads, scores and decodes a checkpoint's dialogues, by the name in its ``config.json``."""

from __future__ import annotations

from typing import Callable, NamedTuple

from ..decoding.decoder import Decoder
from ..legacy.decoder import LegacyDecoder
from ..legacy.inputs import LegacyFeaturizer
from ..legacy.listed import ListedModel
from ..legacy.streaming import StreamingModel
from ..modeling.config import EncoderShape, ModelConfig
from ..modeling.general import GeneralModel
from ..modeling.network import Network
from ..modeling.paper import PaperModel
from ..ontology.slots import Ontology
from ..runtime.inputs import Featurizer
from ..runtime.paper_inputs import PaperFeaturizer


class Assembly(NamedTuple):
    featurizer: type[Featurizer]
    network: Callable[[ModelConfig, EncoderShape, Ontology], Network]
    decoder: type[Decoder]


ASSEMBLIES = {
    GeneralModel.assembly: Assembly(Featurizer, GeneralModel, Decoder),
    PaperModel.assembly: Assembly(PaperFeaturizer, PaperModel, Decoder),
    StreamingModel.assembly: Assembly(LegacyFeaturizer, StreamingModel, LegacyDecoder),
    ListedModel.assembly: Assembly(LegacyFeaturizer, ListedModel, LegacyDecoder),
}
BY_CONTEXT = {"window": GeneralModel.assembly, "full": PaperModel.assembly}
"""What a new model is."""
