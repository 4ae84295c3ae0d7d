"""What each turn is about, as its labels tell."""

from __future__ import annotations

from convlab_topk_dst.ontology.slots import EMPTY, Ontology


def topics(labels: list[list[str]], ontology: Ontology) -> list[str]:
    """The domain whose state changed last, after each turn."""
    result, domain = [], ""
    for before, after in zip([[EMPTY] * len(ontology.slots), *labels], labels):
        changed = [slot.domain for slot, old, new in zip(ontology.slots, before, after) if new and new != old]
        domain = domain if domain in changed or not changed else changed[0]
        result.append(domain)
    return result
