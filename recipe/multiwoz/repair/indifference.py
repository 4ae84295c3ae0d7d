"""Label what the user does not care about."""

from __future__ import annotations

import re
from typing import Sequence

from convlab_topk_dst.data.dialogues import Exchange
from convlab_topk_dst.ontology.slots import DONTCARE, EMPTY, Ontology
from convlab_topk_dst.text.v1 import words

from .topics import topics

_CUES = {
    name: re.compile(rf"\b(?:{cue})\b")
    for name, cue in {
        "area": "areas?|location|(?:part|side|section) of (?:the )?(?:town|city)|anywhere",
        "price range": "prices?|pricing|budget|cost|cheap or expensive",
        "food": "food|cuisines?|(?:type|kind) of restaurant",
        "internet": "internet|wifi|wi fi",
        "parking": "parking",
        "stars": "stars?|rating",
        "type": "(?:type|kind|sort)(?! of (?:food|cuisine|price|area|rest))"
        "|hotel or (?:a )?guest\\w*|house or (?:a )?hotel",
        "leave at": "departure time|(?:time|when)(?: (?!arriv)\\w+){0,6} (?:leave|depart)(?! from)",
        "arrive by": "arrival time|(?:time|when)(?: (?!leave|depart)\\w+){0,6} arrive",
    }.items()
}
_INDIFFERENT = re.compile(
    r"\b(?:(?:doesnt|dont|not|wont) (?:really |particularly )?(?:matter|care|mind)|no (?:real )?preferences?"
    r"|(?:dont|not) (?:really )?have an?y? (?:\w+ ){0,2}preference|no (?:particular|specific)"
    r"|(?:not|isnt) (?:really |too |that |very )?(?:picky|particular|important|concerned|an issue)"
    r"|any (?:area|price|type|kind|part|time|cuisine|food|location)\b.*\b(?:fine|ok|okay|do|good|work)"
    r"|(?:anything|anywhere|either|any|whatever)(?: \w+)? (?:is|will|would)(?: be)? (?:fine|ok|okay|do|good|work)"
    r"|surprise me|open (?:to any|on)|whenever)"
)
_ASKS_PREFERENCE = re.compile(
    r"\b(?:prefer\w*|particular|specific|certain|in mind|matter|is there an? (?:time|area|type|price)|have an area)\b"
)
_NO = re.compile(r"(?:no|nope|not really|not particularly|i do not|i dont)(?: (?:i|just|but|any)\b.*)?$")
_CLAUSE = re.compile(r" (?:[.,?]|but|as long as|so long as|though|however)(?: |$)")


def add_dontcare(exchanges: Sequence[Exchange], labels: list[list[str]], ontology: Ontology) -> list[list[str]]:
    """An empty slot that the user waves off, by name or when asked for it, is ``dontcare`` until it gets a value."""
    repaired, domains = [list(keys) for keys in labels], topics(labels, ontology)
    for at, exchange in enumerate(exchanges):
        clauses = _CLAUSE.split(" ".join(words(exchange.user)))
        question = " ".join(re.findall(r"[^.?]*\?", " ".join(words(exchange.system))))
        named = {name for clause in clauses if _INDIFFERENT.search(clause) for name in _cued(clause)}
        waved = [f"{domains[at]}/{name}" for name in named]
        declines = _ASKS_PREFERENCE.search(question) and _NO.match(clauses[0])
        if at and not named and (declines or any(map(_INDIFFERENT.search, clauses[:2]))):
            waved = [f"{domains[at - 1]}/{name}" for name in _cued(question)]
        for label in ontology.index.keys() & waved:
            position = ontology.index[label]
            for keys in repaired[at:]:
                if keys[position] != EMPTY:
                    break
                keys[position] = DONTCARE
    return repaired


def _cued(text: str) -> list[str]:
    return [name for name, cue in _CUES.items() if cue.search(text)]
