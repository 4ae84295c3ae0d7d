"""The head that finds a user's requests, thanks, byes and bare domain informs."""

from __future__ import annotations

from torch import Tensor, nn

from ..batch import Batch


class ActHead(nn.Module):
    """An exchange has an act if any of its tokens shows it.

    An act's score is the sum of its parts' (intent, domain, slot, and the act itself), so that asking for
    a hotel's postcode learns from asking for a restaurant's.
    """

    SHIFT, MOST = -8.0, 30.0  # Acts are rare, and the exponential must not overflow.

    def __init__(self, *, hidden: int, width: int, parts: int) -> None:
        super().__init__()
        self.first = nn.Linear(hidden, width)
        self.parts = nn.Linear(width, parts)

    def forward(self, hidden: Tensor, batch: Batch, act_parts: Tensor) -> Tensor:
        """[B, L, hidden] and [parts, A] give logits, [B, T, A]."""
        by_token = (self.parts(nn.functional.gelu(self.first(hidden))) @ act_parts.to(hidden.dtype)).float()
        in_turn = (batch.token_turns[:, None] == batch.turns[:, None]) & (batch.segments[:, None] == 1)
        return ((in_turn.float() @ (by_token + self.SHIFT).clamp(max=self.MOST).exp()).float() + 1e-12).log()
