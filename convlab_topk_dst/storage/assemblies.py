"""What reads, scores and decodes a checkpoint's dialogues, by the name in its ``config.json``."""

from __future__ import annotations

from typing import Callable, NamedTuple

from ..decoding.decoder import Decoder
from ..decoding.following import Follower, PaperFollower
from ..legacy.decoder import LegacyDecoder
from ..legacy.inputs import LegacyFeaturizer
from ..legacy.listed import ListedModel
from ..legacy.streaming import StreamingModel
from ..modeling.config import EncoderShape, ModelConfig
from ..modeling.general import GeneralModel
from ..modeling.network import Network
from ..modeling.paper import PaperModel
from ..ontology.slots import Ontology
from ..runtime.engine import Engine
from ..runtime.general_engine import GeneralEngine
from ..runtime.inputs import Featurizer
from ..runtime.paper_inputs import PaperFeaturizer


class Assembly(NamedTuple):
    network: Callable[[ModelConfig, EncoderShape, Ontology], Network]
    featurizer: type[Featurizer] = Featurizer
    engine: type[Engine] = Engine
    decoder: type[Decoder] = Decoder
    follower: type[Follower] = Follower


ASSEMBLIES = {
    GeneralModel.assembly: Assembly(GeneralModel, engine=GeneralEngine),
    PaperModel.assembly: Assembly(PaperModel, PaperFeaturizer, follower=PaperFollower),
    StreamingModel.assembly: Assembly(StreamingModel, LegacyFeaturizer, decoder=LegacyDecoder),
    ListedModel.assembly: Assembly(ListedModel, LegacyFeaturizer, decoder=LegacyDecoder),
}
BY_CONTEXT = {"window": GeneralModel.assembly, "full": PaperModel.assembly}
"""What a new model is."""
