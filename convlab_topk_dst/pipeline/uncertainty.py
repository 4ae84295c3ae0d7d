"""The fields that ConvLab's ``VectorUncertainty`` reads."""

from __future__ import annotations

import math
from typing import Any

from ..data.acts import well_formed
from ..decoding.belief import calibrated
from ..decoding.decoder import Prediction
from ..ontology.slots import EMPTY
from ..tracking.tracker import Tracker


def uncertainty_fields(tracker: Tracker, prediction: Prediction, user_action: Any) -> dict[str, Any]:
    """A filled slot's ``inform`` is the chance that its value is right; an empty one's, that it should have one."""
    ontology, decoding = tracker.ontology, tracker.checkpoint.decoding
    chances, entropies = [], []
    for slot, key, chance, values in zip(ontology.slots, prediction.keys, prediction.chances, prediction.belief):
        sure = calibrated(chance, decoding.confidence)
        chances.append({"inform": 1 - sure if key == EMPTY else sure, "request": 0.0})
        entropy = sum(share * math.log(1 / share) for share in values.values() if share)
        entropies.append(min(entropy / math.log(max(len(slot.values) + 1, 2)), 1.0))
    probabilities = ontology.nest(chances)
    for (intent, domain, name), chance in zip(ontology.acts, prediction.reading.acts):
        by_intent = probabilities.setdefault(domain, {}).setdefault(name or "none", {})
        by_intent[intent] = calibrated(chance, decoding.act_confidence) if intent == "request" else chance
    active = {domain for _, domain, _, _ in well_formed(user_action, ontology)}
    active.update(slot.domain for slot, key in zip(ontology.slots, prediction.keys) if key != EMPTY)
    return {
        "belief_state_probs": probabilities,
        "entropy": ontology.nest(entropies),
        "active_domains": {domain: domain in active for domain in ontology.domains},
    }
