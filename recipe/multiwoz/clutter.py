"""Typing mistakes and web addresses, which look like unknown names and change nothing."""

from __future__ import annotations

import re
from dataclasses import replace
from random import Random

from convlab_topk_dst.data.dialogues import Dialogue

_WITH_ADDRESS, _MISTYPED = 0.1, 0.4
_ADDRESSES = ("www.{}.com", "https://{}.org/{}", "{}.co.uk", "{}@{}.net", "{}.{}@mail.com", "{}.de/{}/7")
_ASIDES = (
    *("I found you on {}.", "See {}", "My email is {}", "Send the details to {} please.", "{}", "It is like on {}"),
    *("Here is the link: {}", "I read about it at {}.", "The website is {}", "You can reach me at {}", "({})"),
)
_ORDINARY_WORD = re.compile(r"\b[a-z]{5,}\b")


def cluttered(dialogue: Dialogue, random: Random) -> Dialogue:
    domains = (slots for state in dialogue.states for slots in (state or {}).values())
    labels = " ".join(value for slots in domains for value in slots.values())
    exchanges = []
    for exchange in dialogue.exchanges:
        user = exchange.user
        words = [word for word in _ORDINARY_WORD.findall(user) if word[:4] not in labels.lower()]
        if words and random.random() < _MISTYPED:
            word = random.choice(words)
            user = user.replace(word, _mistyped(word, random), 1)
        if words and random.random() < _WITH_ADDRESS:
            address = random.choice(_ADDRESSES).format(*random.choices(words, k=2))
            user = " ".join(random.sample([user, random.choice(_ASIDES).format(address)], 2))
        exchanges.append(exchange._replace(user=user))
    return replace(dialogue, exchanges=exchanges)


def _mistyped(word: str, random: Random) -> str:
    """With two letters swapped, one left out, or one doubled."""
    at = random.randrange(1, len(word) - 1)
    one, other = word[at], word[at + 1]
    return word[:at] + random.choice((other + one, other, one + one + other)) + word[at + 2 :]
