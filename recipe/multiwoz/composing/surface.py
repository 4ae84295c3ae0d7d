"""Mending the grammar around filled holes, and varying case and punctuation as people do."""

from __future__ import annotations

import re
from random import Random

from .grammar import JOINT

_ARTICLE = re.compile(rf"\b([Aa])n? +{JOINT}[ {JOINT}]*(?=(\S+))")
_DOUBLED = re.compile(rf"\b(on|at|for|in|to|from|with|the) +{JOINT}[ {JOINT}]*(?=\1 )", re.I)
_VOWEL = re.compile(r"(?!eu|uni|one\b|uk)[aeiou]|8|1[18]\b", re.I)
_ONE = re.compile(
    rf"{JOINT}(1|one) ((?:more |extra |train )?)"
    r"(people|(?:night|day|star|ticket|seat|guest|adult|passenger|person|diner|traveller|friend|kid|other)s)\b"
)
_POLITE = re.compile(r"\b(?:please|pls|plz|thanks|if)\b", re.I)
_QUESTION = re.compile(
    r"(?:^|[.?!] )(?:(?:can|could|would|will|do|does|is|are|have|may) (?:you|i|we|it|there|they|that)|what|which|how)"
    r"\b[^.?!,]*$",
    re.I,
)


def mend(text: str) -> str:
    if JOINT in text:
        text = _DOUBLED.sub("", text)
        text = _ARTICLE.sub(lambda match: f"{match[1]}{'n' if _VOWEL.match(match[2]) else ''} {JOINT}", text)
        text = _ONE.sub(
            lambda match: f"{match[1]} {match[2]}{'person' if match[3] == 'people' else match[3][:-1]}", text
        )
    text = " ".join(text.replace(JOINT, "").split())
    return re.sub(r" (?=[,.?!](?!\.))|,(?= ?[,.?!](?!\.))|(?<=m\.)\.(?!\.)", "", text).strip(" ,")


def capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]


def vary(rng: Random, text: str, start: str = "", end: str = "") -> str:
    body = text.rstrip(".?!") or text
    mark = text[len(body) :]
    if not mark and body[-1:].isalnum() and rng.random() < 0.45:
        mark = "?" if _QUESTION.search(body) else "."
    elif rng.random() < 0.25:
        mark = ""
    if end and not _POLITE.search(body):
        body += end if end.startswith(",") else f" {end}"
    text = f"{start} {body}{mark}".strip()
    chance = rng.random()
    return (
        text.lower() if chance < 0.3 else text.upper() if chance < 0.31 else capitalise(text) if chance < 0.8 else text
    )
