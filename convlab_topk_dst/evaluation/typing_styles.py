"""The same dialogues, as people type or say them."""

from __future__ import annotations

import random
import re
from dataclasses import replace
from typing import Callable

from ..data.dialogues import Exchange
from .scoring import Evaluation
from .speech import as_recognised

_TIME = re.compile(r"\b([01]?\d|2[0-3]):([0-5]\d)\b(?! ?[ap]\.?m\b)", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w:.])(1[0-2]|\d)(?!\w|[:.]\d)")
_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")


def _twelve_hour(match: re.Match[str]) -> str:
    hour, minutes = int(match[1]), "" if match[2] == "00" else f":{match[2]}"
    return f"{hour % 12 or 12}{minutes} {'PM' if hour >= 12 else 'AM'}"


def _from_a_phone(text: str) -> str:
    curled = re.sub(r'"([^"]*)"', r"“\1”", text).replace("'", "’")
    return re.sub(r"([.!?]) ", r"\1 🙂 ", curled) + " 👍🏽" * bool(text)


STYLES: dict[str, Callable[[str], str]] = {
    "capitals": str.upper,
    "no punctuation": lambda text: re.sub(r"(?<!\d)[^\w\s]|[^\w\s](?!\d)", "", text.replace("-", " ")),
    "times as 7 PM": lambda text: _TIME.sub(_twelve_hour, text),
    "times as 19.30": lambda text: _TIME.sub(r"\1.\2", text),
    "number words": lambda text: _NUMBER.sub(lambda match: _WORDS[int(match[1])], text),
    "curly quotes and emoji": _from_a_phone,
    "speech recogniser": lambda text: as_recognised(text, random.Random(text.encode(errors="replace"))),
}


def score_styles(plain: Evaluation) -> dict[str, float]:
    """The joint goal accuracy, by exact match, with both speakers' text rewritten in each style."""
    scores = {}
    for name, style in STYLES.items():
        typed = [
            replace(dialogue, exchanges=[Exchange(*map(style, exchange)) for exchange in dialogue.exchanges])
            for dialogue in plain.dialogues
        ]
        scores[name] = plain.on(typed).comparison.scores()["joint_goal_accuracy_exact"]
    return scores
