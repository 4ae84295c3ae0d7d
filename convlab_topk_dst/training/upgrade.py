"""Start a streaming model from one of format 1, losing as little as its other shape allows."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ..legacy.listed import ListedModel
from ..legacy.streaming import StreamingModel
from ..text.types import Form


@torch.no_grad()
def take_over_listed(new: StreamingModel, old: ListedModel, *, heads: bool) -> None:
    """Fit the projections of names so that each slot gets the tag and, with ``heads``, the query that it had learnt."""
    inputs = new.described()
    _fit(new.tag_projection, inputs["tag_projection"], new.schema.slots, dict(zip(old.schema.slots, old.tags)))
    if not heads:
        return
    names = old.name_projection(old.label_vectors[: len(old.schema.names)]) + old.name_offsets
    for kind, learnt in zip(("domain", "bare_slot", "slot"), names.split(old.schema.sizes[:3])):
        layer = f"{kind}_projection"
        ours, theirs = getattr(new.schema, f"{kind}s"), getattr(old.schema, f"{kind}s")
        _fit(getattr(new, layer), inputs[layer], ours, dict(zip(theirs, learnt)))

    forms = old.pointer.form.weight
    new.pointer.form.weight.copy_(torch.cat([forms, forms[Form.EXACT].expand(Form.SPAN + 1 - len(forms), -1)]))
    # A span starts out as a faint mention of one token.
    new.spans.key.weight.copy_(old.pointer.mention_key.weight.unflatten(1, (2, -1)).mean(1))
    new.spans.key.bias.copy_((old.pointer.mention_key.bias + forms[Form.EXACT]) / 2)


def _fit(layer: nn.Linear, inputs: Tensor, labels: list[str], wanted: dict[str, Tensor]) -> None:
    """The least change to the layer that gives what is wanted for the labels that have it."""
    shared = [at for at, label in enumerate(labels) if label in wanted]
    if shared:
        missing = torch.stack([wanted[labels[at]] for at in shared]) - layer(inputs[shared])
        layer.weight += (torch.linalg.pinv(inputs[shared], rtol=1e-3) @ missing).T
