"""Whether a name's last 's belongs to it. A span ends with a whole word, so the network cannot say."""

from __future__ import annotations

import re

from .v2.days import WEEKDAYS
from .v2.line import vocabulary

_POSSESSIVE = re.compile(r"(?<=\w)['’]s (?P<next>[a-z]+|\d+(?:st|nd|rd|th))\b")
_NOT_OWNED = frozenset(WEEKDAYS) | vocabulary(
    "a about across after afterwards again also an and any around as at because before both but by can could did do "
    "does during first for from had has have he here i if in instead is it its just like may might must near next now "
    "of off ok okay on one or over please pls plz right seems she should since so sounds still thanks that the then "
    "there they this till to today tomorrow tonight too until was we were when where which while will with works "
    "would yeah yes you "
    "bar cafe guesthouse hotel pub restaurant"
)
"""What follows a whole name, as in "Luigi's at eight" and "Luigi's restaurant"."""


def without_possessive(text: str, start: int, end: int) -> str:
    """``text[start:end]``, which in "Emma's birthday" is "Emma"."""
    possessive = _POSSESSIVE.match(text, end - 2)
    return text[start : end - 2 if possessive and possessive["next"] not in _NOT_OWNED else end]
