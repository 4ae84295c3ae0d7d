"""Numbers in words, and the things that people mention which look like values and set nothing."""

from __future__ import annotations

import string
from random import Random
from typing import Callable

from ..invented import invent

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = {2: "twenty", 3: "thirty", 4: "forty", 5: "fifty"}
_MONTHS = "January February March April May June July August September October November December"


def in_words(number: int) -> str:
    if number < 20:
        return _SMALL.split()[number]
    tens, unit = divmod(number, 10)
    if tens not in _TENS:
        return str(number)
    return f"{_TENS[tens]} {in_words(unit)}" if unit else _TENS[tens]


def _pattern(*patterns: str) -> Callable[[Random], str]:
    """In a pattern, ``#`` is a digit, ``%`` is one that is not 0, and ``?`` is a letter."""
    pools = {"#": string.digits, "%": string.digits[1:], "?": string.ascii_uppercase}
    return lambda rng: "".join(rng.choice(pools[c]) if c in pools else c for c in rng.choice(patterns))


def _date(rng: Random) -> str:
    day, number = rng.randint(1, 28), rng.randrange(12)
    month = _MONTHS.split()[number]
    nth = f"{day}{'th' if 3 < day < 21 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"
    forms = [f"the {nth}", f"the {nth} of {month}", f"{month} {nth}", f"{day} {month}", f"{month[:3]} {day}"]
    return rng.choice([*forms, f"{day}/{number + 1}", f"{day:02d}/{number + 1:02d}"])


THINGS: dict[str, Callable[[Random], str]] = {
    "digits": _pattern("%#", "%##", "%##", "%###", "1#%5", "%#30", "%####"),
    "phone": _pattern("01223 ######", "01223######", "07### ######", "07### ### ###", "+44 7### ######", "555-####"),
    "postcode": _pattern("CB% %??", "cb%%??", "CB2% %??", "??% %??", "?%# %??", "PE%# %??"),
    "ref": _pattern("??#?##??", "#??#???#", "?##??#?#", "??####", "???-###", "%#####"),
    "money": _pattern(
        "£%#", "£%0", "%0 pounds", "%5 quid", "£%.50", "£1#.30", "1#.%0 pounds", "%.%0 GBP", "$%0", "£1#0"
    ),
    "year": _pattern("19%#", "19%5", "200#", "201#", "202#", "18##"),
    "id": _pattern("TR####", "TR####", "tr####", "TR ####"),
    "date": _date,
    "street": lambda rng: invent("street", rng),
    "person": lambda rng: invent("person", rng),
}
