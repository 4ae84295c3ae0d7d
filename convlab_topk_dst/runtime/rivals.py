"""One run of words seldom gives two slots their values, though the network may think that it suits both."""

from __future__ import annotations

import numpy as np

_RIVALRY = 0.4
"""At 1, two slots that are equally sure of the same words would each get one half. Below it they both take them, as a
billing and a delivery address may, and only a slot that is clearly less sure gives way."""
_NEGLIGIBLE_LOG_ODDS, _LARGEST_LOG_ODDS = -12.0, 30.0


def with_rivals(events: np.ndarray, first_pointed: int) -> np.ndarray:
    """A slot's odds on a mention or a span are divided by 1 + RIVALRY * the sum of the other slots' odds on it.

    ``events`` are logits, [..., S, events], with the mentions and spans from ``first_pointed`` on. Copies may be void,
    so they play no part.
    """
    slots = events.shape[-2]
    unpointed = np.concatenate([events[..., :1], events[..., 1 + slots : first_pointed]], -1)
    largest = unpointed.max(-1, keepdims=True)
    rest = largest + np.log(np.exp(unpointed - largest).sum(-1, keepdims=True))
    log_weights = events[..., first_pointed:] - rest
    wanted = np.flatnonzero(log_weights.max(tuple(range(events.ndim - 1))) > _NEGLIGIBLE_LOG_ODDS)
    weights = np.exp(log_weights[..., wanted].clip(-_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS), dtype=np.float64)
    odds = weights / (1 + (weights.sum(-1, keepdims=True) - weights))
    result = events.copy()
    result[..., first_pointed + wanted] -= np.log1p(_RIVALRY * (odds.sum(-2, keepdims=True) - odds))
    return result
