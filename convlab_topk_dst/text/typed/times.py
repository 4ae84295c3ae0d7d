"""Times of day that ``v2`` does not offer."""

from __future__ import annotations

import re
from typing import Iterator

from ..types import Form, Mention
from ..v2.line import Line

_AFTER_MIDNIGHT = re.compile(r" (?:12[:.](?P<minute>[0-5]\d)|half (?:past )?12)(?= (?![ap] ?m ))")


def time_readings(line: Line) -> Iterator[Mention]:
    for match in _AFTER_MIDNIGHT.finditer(line.text):
        yield Mention(*line.run(*match.span()), f"00:{match['minute'] or 30}", Form.ALTERNATIVE)
