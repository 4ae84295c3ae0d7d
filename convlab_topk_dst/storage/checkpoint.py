"""A checkpoint, in memory and as one self-contained folder. ``docs/checkpoints.md`` gives the format."""

from __future__ import annotations

import hashlib
import json
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Iterator, NamedTuple

import torch
from safetensors.torch import load, save
from tokenizers import Tokenizer

from ..data.reading import check_fetched, read_json
from ..decoding.conventions.head import Head
from ..decoding.settings import Decoding
from ..errors import TrackerError
from ..modeling.config import EncoderShape, ModelConfig
from ..modeling.loading import Uninitialised, adopt
from ..modeling.network import Network
from ..ontology.slots import Ontology
from ..runtime.inputs import Featurizer
from ..support.files import write_json
from ..support.folders import finish_writing
from ..support.settings import require_choice
from ..version import __version__
from . import bundled
from .assemblies import ASSEMBLIES, BY_CONTEXT, Assembly
from .conventions import FILES as CONVENTIONS
from .conventions import read_heads, write_heads
from .formats import FORMAT_VERSION, as_fingerprinted, upgraded
from .integrity import canonical, check_tokenizer, check_weights, foreign_tokenizer, tokenizer_digest, vocabulary_size
from .weights import STORAGES, digest, pack, unpack

MODEL_TYPE = "convlab-topk-dst"
CONFIG, WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.json"
ONTOLOGY, RECORD, CARD = "ontology.json", "record.json", "README.md"
REQUIRED_FILES = (CONFIG, WEIGHTS, TOKENIZER, ONTOLOGY)
FILES = (*REQUIRED_FILES, RECORD, CARD, *CONVENTIONS)


class Stored(NamedTuple):
    weights: dict[str, torch.Tensor]
    digest: str
    """Of the weights."""
    fingerprint: str
    """A digest of everything that decides the predictions."""
    record: dict[str, Any]
    """The training run and the results, without any that belong to other weights."""


@dataclass
class Checkpoint:
    model: Network
    tokenizer_json: str
    """Kept as text, so that it is written back in a form that old versions of tokenizers still read."""
    ontology: Ontology
    featurizer: Featurizer
    decoding: Decoding = field(default_factory=Decoding)
    storage: str = "int8"
    training: dict[str, Any] = field(default_factory=dict)
    """How the weights were trained, with their digest under ``weights``."""
    results: list[dict[str, Any]] = field(default_factory=list)
    """Scores, each with the ``fingerprint`` of the tracker that earned it."""
    conventions: dict[str, Head] = field(default_factory=dict)
    """By version of the data. They change no state unless one is asked for."""
    card: Path | None = None
    """Where its card was last read or saved. The next card keeps the edits made there."""

    @classmethod
    def create(
        cls, config: ModelConfig, shape: EncoderShape, tokenizer_json: str, ontology: Ontology, assembly: str = ""
    ) -> Checkpoint:
        """A checkpoint with random weights."""
        network, reader, *_ = ASSEMBLIES[assembly or BY_CONTEXT[config.context]]
        model = network(config, shape, ontology)
        featurizer = reader(Tokenizer.from_str(tokenizer_json), shape, ontology, config.hints)
        return cls(model, tokenizer_json, ontology, featurizer)

    def set_weights(self, weights: dict[str, torch.Tensor]) -> None:
        self.model.load_state_dict(weights)
        self.model.embed_labels([self.featurizer.tokens(text) for text in self.model.label_texts()])

    def round_weights(self) -> None:
        """Make them what they will be once they are stored and read again."""
        self.set_weights(unpack(self.packed()))

    def with_ontology(self, ontology: Ontology) -> Checkpoint:
        """One that shares these weights. Only the general network can take other slots, and the others more values."""
        model = self.model.for_ontology(ontology)
        featurizer = self.featurizer.for_ontology(ontology)
        model.embed_labels([featurizer.tokens(text) for text in model.label_texts()])
        return replace(self, model=model, ontology=ontology, featurizer=featurizer)

    @property
    def assembly(self) -> Assembly:
        return ASSEMBLIES[self.model.assembly]

    def packed(self) -> dict[str, torch.Tensor]:
        return pack(self.model.state_dict(), self.storage)

    def stored(self) -> Stored:
        weights = self.packed()
        weights_digest = digest(weights)
        settings = as_fingerprinted(asdict(self.model.config), asdict(self.decoding), self.ontology.to_json())
        text = json.dumps([weights_digest, settings, json.loads(self.tokenizer_json)], sort_keys=True)
        fingerprint = hashlib.sha256(text.encode()).hexdigest()
        record = {
            "training": self.training if self.training.get("weights") == weights_digest else {},
            "results": [result for result in self.results if result.get("fingerprint") == fingerprint],
        }
        return Stored(weights, weights_digest, fingerprint, record)

    def origin(self) -> dict[str, Any]:
        """What the record of a run that starts from these weights says of them."""
        stored = self.stored()
        return stored.record["training"] or {"weights": stored.digest}

    def write(self, folder: Path) -> Stored:
        """Write everything but the card into a new folder."""
        stored = self.stored()
        folder.mkdir()
        tokenizer = canonical(json.loads(self.tokenizer_json))
        digests = {"weights": stored.digest, "tokenizer": tokenizer_digest(tokenizer)}
        if self.conventions:
            digests["conventions"] = write_heads(self.conventions, folder)
        config = {
            "model_type": MODEL_TYPE,
            "format_version": FORMAT_VERSION,
            "package_version": __version__,
            "assembly": self.model.assembly,
            "storage": self.storage,
            "model": asdict(self.model.config),
            "encoder": asdict(self.model.shape),
            "decoding": asdict(self.decoding),
            "digests": digests,
        }
        write_json(folder / CONFIG, config)
        write_json(folder / ONTOLOGY, self.ontology.to_json(), indent=None)
        write_json(folder / RECORD, stored.record)
        (folder / TOKENIZER).write_bytes(tokenizer)
        (folder / WEIGHTS).write_bytes(save(stored.weights, {"format": "pt"}))
        return stored

    @classmethod
    def read(cls, folder: Path, name: object) -> Checkpoint:
        """``name`` is what the user called the checkpoint."""
        finish_writing(folder)
        raw = read_config(folder, name)
        for file in REQUIRED_FILES:
            if not (folder / file).is_file():
                raise TrackerError(f"the checkpoint {name} has no {file}; copy or download it again")
        with _damage(name, CONFIG):
            raw = upgraded(raw)
            require_choice("assembly", raw["assembly"], tuple(ASSEMBLIES))
            config, shape = ModelConfig(**raw["model"]), EncoderShape(**raw["encoder"])
            decoding, storage = Decoding(**raw["decoding"]), raw["storage"]
            require_choice("storage", storage, STORAGES)
            digests = dict(raw.get("digests", {}))
        with _damage(name, RECORD):
            record = read_json(folder / RECORD) if (folder / RECORD).is_file() else {"training": {}, "results": []}
            training, results = dict(record["training"]), list(map(dict, record["results"]))
        with _damage(name, ONTOLOGY):
            ontology = Ontology.from_json(read_json(folder / ONTOLOGY))
        with _damage(name, WEIGHTS):
            packed = {**_shared_tensors(raw.get(bundled.SHARED_TENSORS)), **_read_tensors(folder, name)}
            check_weights(digest(packed), digests.get("weights") or training.get("weights"), name)
            weights = unpack(packed)
            del packed
        with _damage(name, TOKENIZER):
            tokenizer = _read_tokenizer(folder / TOKENIZER, shape, digests.get("tokenizer"), name)
        with _damage(name, f"{TOKENIZER} or {ONTOLOGY}"), torch.random.fork_rng(devices=[]), Uninitialised():
            checkpoint = cls.create(config, shape, tokenizer, ontology, raw["assembly"])

        expected = {key: weight.shape for key, weight in checkpoint.model.state_dict().items()}
        found = {key: weight.shape for key, weight in weights.items()}
        wrong = sorted(key for key in {*expected, *found} if expected.get(key) != found.get(key))
        if wrong:
            raise TrackerError(
                f"the weights of {name} do not match its {CONFIG} and {ONTOLOGY} (first at {wrong[0]}); "
                "all of a checkpoint's files must come from the same save"
            )
        adopt(checkpoint.model, weights)
        with _damage(name, ONTOLOGY):
            checkpoint.set_weights(weights)
        checkpoint.decoding, checkpoint.storage = decoding, storage
        checkpoint.training, checkpoint.results, checkpoint.card = training, results, folder.absolute() / CARD
        with _damage(name, "conventions.json"):
            checkpoint.conventions = read_heads(folder, digests.get("conventions"), name)
        # Some encoders have spare embeddings, so without a digest a smaller vocabulary needs a second sign.
        doubtful = not digests and results and vocabulary_size(json.loads(tokenizer)) < shape.vocabulary
        if doubtful and not checkpoint.stored().record["results"]:
            raise foreign_tokenizer(name)
        return checkpoint


def _read_tensors(folder: Path, name: object) -> dict[str, torch.Tensor]:
    """Read, not mapped into memory: Windows cannot replace a mapped file, and a change to it would reach the model."""
    content = (folder / WEIGHTS).read_bytes()
    check_fetched(content, f"the {WEIGHTS} of {name}")
    return load(content)


def _shared_tensors(names: list[str] | None) -> dict[str, torch.Tensor]:
    base = _read_tensors(bundled.PRETRAINED / bundled.BASE, bundled.BASE) if names else {}
    return {name: base[name] for name in names or ()}


def _read_tokenizer(path: Path, shape: EncoderShape, saved: str | None, name: object) -> str:
    """A file that is byte for byte as it was saved needs no parsing here, which is a tenth of a load."""
    content = path.read_bytes()
    if tokenizer_digest(content) == saved:
        return content.decode()
    tokenizer = read_json(path)
    check_tokenizer(tokenizer, shape, saved, name)
    return json.dumps(tokenizer)


def read_config(folder: Path, name: object) -> dict[str, Any]:
    """The config of one of our checkpoints, in a format that this release opens."""
    raw = read_json(folder / CONFIG) if (folder / CONFIG).is_file() else None
    if not isinstance(raw, dict) or raw.get("model_type") != MODEL_TYPE:
        raise TrackerError(
            f"{name} is not a {MODEL_TYPE} checkpoint: it has no {CONFIG} of that model type. "
            f"Name {', '.join(bundled.BUNDLED)}, or what `{MODEL_TYPE} train` or `save_pretrained` wrote"
        )
    version = raw.get("format_version")
    if not isinstance(version, int) or version < 1:
        raise TrackerError(f"the {CONFIG} of {name} has no valid format_version")
    if version > FORMAT_VERSION:
        raise TrackerError(
            f"{name} has the newer checkpoint format {version}, and this release opens formats up to "
            f"{FORMAT_VERSION}; upgrade {MODEL_TYPE}"
        )
    return raw


@contextmanager
def _damage(name: object, file: str) -> Iterator[None]:
    try:
        yield
    except TrackerError:
        raise
    except Exception as error:  # tokenizers and safetensors raise nothing narrower
        raise TrackerError(
            f"the {file} of {name} is truncated or damaged ({type(error).__name__}: {error}); copy or download it again"
        ) from None
