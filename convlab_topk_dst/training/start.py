"""The weights that training starts from: a pretrained encoder's, or another checkpoint's."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Sequence

import torch
from torch import Tensor

from ..errors import TrackerError
from ..modeling.config import EncoderShape, ModelConfig
from ..modeling.general import GeneralModel
from ..modeling.layers.attention import Cache
from ..modeling.paper import PaperModel
from ..ontology.slots import Ontology
from ..runtime.turns import Turn
from ..storage.checkpoint import Checkpoint
from ..support.hub_errors import hub_errors

_EMBEDDINGS = {"words": "word_embeddings", "positions": "position_embeddings", "segments": "token_type_embeddings"}
_LAYER = {
    "output": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
}


def from_encoder(config: ModelConfig, ontology: Ontology) -> Checkpoint:
    shape, tokenizer_json, weights = load_encoder(config.encoder)
    checkpoint = Checkpoint.create(config, shape, tokenizer_json, ontology)
    checkpoint.set_weights({**_fresh_weights(checkpoint, weights), **weights})
    if isinstance(checkpoint.model, PaperModel):
        checkpoint.model.label_vectors = _cls_vectors(checkpoint)
    return checkpoint


def from_checkpoint(source: Checkpoint, config: ModelConfig, ontology: Ontology, inherit: str = "all") -> Checkpoint:
    """Take over every weight of ``source`` that fits, or its encoder's. Slots, domains and acts are matched by name."""
    old = source.model
    checkpoint = Checkpoint.create(config, old.shape, source.tokenizer_json, ontology)
    theirs = {name: weight for name, weight in old.state_dict().items() if inherit == "all" or in_encoder(name)}
    weights = _fresh_weights(checkpoint, theirs)
    axes, old_axes = checkpoint.model.labelled_axes(), old.labelled_axes()
    for name in weights.keys() & theirs.keys():
        labelled = len(axes.get(name, ()))
        if weights[name].shape[labelled:] != theirs[name].shape[labelled:]:
            continue
        if labelled:
            shared = [[label for label in new if label in had] for new, had in zip(axes[name], old_axes[name])]
            weights[name][_grid(axes[name], shared)] = theirs[name][_grid(old_axes[name], shared)]
        else:
            weights[name] = theirs[name]
    if "label_vectors" in weights:
        weights["label_vectors"] = from_encoder(config, ontology).model.state_dict()["label_vectors"]
    checkpoint.set_weights(weights)
    return checkpoint


def in_encoder(name: str) -> bool:
    """Whether the encoded tokens depend on this weight."""
    return name.startswith(("encoder.", "hints.embedding."))


def _fresh_weights(checkpoint: Checkpoint, encoder: dict[str, Tensor]) -> dict[str, Tensor]:
    """Random weights. The general network's are scaled so that what a slot reads has the same RMS as its name: with
    torch's defaults, the reader's output is tiny, and only the pointer learns for many steps.
    """
    model = checkpoint.model
    weights = model.state_dict()
    if isinstance(model, GeneralModel):
        gains = encoder[f"encoder.layers.{model.shape.layers - 1}.output_norm.weight"]
        half_rms = gains.square().mean().sqrt() / 2
        for name, layer in model.reader.named_modules(prefix="reader"):
            if isinstance(layer, torch.nn.Linear):
                reads_tokens = name.endswith((".key", ".domain_key", ".value"))
                weights[f"{name}.weight"] *= 3**0.5 / (half_rms if reads_tokens else 1)
    return weights


def _grid(axes: tuple[list[str], ...], chosen: list[list[str]]) -> tuple[Tensor, ...]:
    places = [torch.tensor([axis.index(x) for x in labels], dtype=torch.long) for axis, labels in zip(axes, chosen)]
    return torch.meshgrid(*places, indexing="ij")


def load_encoder(name: str) -> tuple[EncoderShape, str, dict[str, Tensor]]:
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    with hub_errors(name):
        if not Path(name).is_dir() and name.startswith((".", "/", "~")):
            raise TrackerError(f"the encoder {name} does not exist")
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        absolute = getattr(config, "position_embedding_type", "absolute") == "absolute"
        if config.model_type != "bert" or config.hidden_act != "gelu" or config.type_vocab_size != 2 or not absolute:
            raise TrackerError(f"the encoder {name} is not a plain BERT; use one such as BERT, MiniLM or e5")
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        theirs = AutoModel.from_pretrained(name, use_safetensors=True).float().state_dict()

    weights = {f"encoder.{ours}.weight": theirs[f"embeddings.{key}.weight"] for ours, key in _EMBEDDINGS.items()}
    for kind in ("weight", "bias"):
        weights[f"encoder.norm.{kind}"] = theirs[f"embeddings.LayerNorm.{kind}"]
        for number in range(config.num_hidden_layers):
            ours, layer = f"encoder.layers.{number}", f"encoder.layer.{number}"
            parts = [theirs[f"{layer}.attention.self.{part}.{kind}"] for part in ("query", "key", "value")]
            weights[f"{ours}.query_key_value.{kind}"] = torch.cat(parts)
            weights.update({f"{ours}.{new}.{kind}": theirs[f"{layer}.{old}.{kind}"] for new, old in _LAYER.items()})
    shape = EncoderShape(
        vocabulary=config.vocab_size,
        hidden=config.hidden_size,
        layers=config.num_hidden_layers,
        heads=config.num_attention_heads,
        feed_forward=config.intermediate_size,
        positions=config.max_position_embeddings,
        epsilon=config.layer_norm_eps,
        cls=tokenizer.cls_token_id,
        sep=tokenizer.sep_token_id,
        unknown=tokenizer.unk_token_id,
    )
    described = {**json.loads(tokenizer.backend_tokenizer.to_str()), "truncation": None, "padding": None}
    return shape, json.dumps(described), weights


def _cls_vectors(checkpoint: Checkpoint) -> Tensor:
    """The papers' frozen second BERT is the encoder before training."""
    return torch.stack([tokens[0] for tokens in _encoded(checkpoint, checkpoint.model.schema.texts)])


@torch.no_grad()
def _encoded(checkpoint: Checkpoint, texts: Sequence[str]) -> list[Tensor]:
    model, featurizer = checkpoint.model.eval(), checkpoint.featurizer
    room = model.shape.positions - 2
    rows = [[model.shape.cls, *featurizer.tokens(text)[:room], model.shape.sep] for text in texts]
    encoded: list[Tensor] = []
    for start in range(0, len(rows), 64):
        batch = featurizer.batch([[Turn(tokens, len(tokens), [])] for tokens in rows[start : start + 64]])
        encoded.extend(model.encoder(batch, batch.token_turns, Cache()))
    return [hidden[: len(tokens)] for hidden, tokens in zip(encoded, rows)]
