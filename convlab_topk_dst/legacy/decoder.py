"""The legacy networks' relative mentions become numbers."""

from __future__ import annotations

from ..decoding.decoder import Decoder
from ..modeling.network import KEEP, Event
from ..runtime.reading import Reading
from ..text.types import is_relative
from .relative import resolve


class LegacyDecoder(Decoder):
    def _resolved(self, reading: Reading, before: list[str]) -> Reading:
        """With a number for each relative key. One that means none, or that an earlier exchange had, keeps the slot."""
        events, numbers = {}, set()
        for position, odds in reading.events.items():
            resolved: dict[Event, float] = {}
            for event, share in odds.items():
                if isinstance(event, str) and is_relative(event):
                    number = resolve(event, position, before, self._ontology) if event in reading.said else None
                    numbers.update([number] if number else [])
                    event = number or KEEP
                resolved[event] = resolved.get(event, 0.0) + share
            events[position] = resolved
        return reading._replace(events=events, said=reading.said | numbers, heard=reading.heard | numbers)
