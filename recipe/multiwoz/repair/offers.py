"""Label the venue that the user takes up, and drop the one that they give up."""

from __future__ import annotations

import re
from typing import Mapping, Sequence

from convlab_topk_dst.data.dialogues import Exchange
from convlab_topk_dst.ontology.slots import DONTCARE, EMPTY, Ontology
from convlab_topk_dst.runtime.turns import Turn
from convlab_topk_dst.text.types import Form
from convlab_topk_dst.text.v1 import words

from .topics import topics

_TAKES_UP = re.compile(
    r"\b(?:address|phone|post ?code|postal|zip|entrance|admission|fee|book|reserve|reservation|table|their|rating"
    r"|(?:is|does|do|are) (?:it|that|this|they)|what (?:area|type|kind|is the price)|how much|price range \?"
    r"|(?:that|it|this|thatd|thatll) (?:will|would|should|be|works)|sounds|try (?:it|that)|go with)\b"
)
_PROPOSES = re.compile(r"\b(?:how about|what about|work|okay|ok|sound|try|interest\w*|book|reserv\w+|suit)\b[^.?]*\?$")
_YES = re.compile(r"(?:yes|yeah|yep|sure|perfect)\b")
_DECLINES = re.compile(r"\b(?:no|not|dont|wont) (?:\w+ ){0,4}(?:book|reserv|table)\w*")
_MOVES_ON = re.compile(r"\b(?:looking|find|trains?|taxi|cab|places? to|all (?:i|for|the)|everything|good ?bye|bye)\b")
_ANOTHER = re.compile(r"\b(?:another|different|other) (?:\w+ ){0,2}?(?:hotel|guest ?house|restaurant|place|one)s?\b")
_DOUBTS = re.compile(r"\b(?:another|different|other|rather|prefer|how about|what about (?!the)|anything|any that)\b")


def accept_offers(
    exchanges: Sequence[Exchange], turns: Sequence[Turn], labels: list[list[str]], ontology: Ontology
) -> list[list[str]]:
    """A venue is the user's once they ask about it, book it or say yes to it. Thanks for it are not enough.

    It stays so until they ask for another, make a wish that it fails, or the labels name a new one.
    """
    repaired, domains = [list(keys) for keys in labels], topics(labels, ontology)
    empty = [EMPTY] * len(ontology.slots)
    for label, venues in ontology.venues.items():
        position, domain = ontology.index[label], label.split("/")[0]
        name = offer = EMPTY
        heard: set[str] = set()
        for at, (exchange, turn, before, after) in enumerate(zip(exchanges, turns, [empty, *labels], labels)):
            topical = at > 0 and domains[at - 1] == domain
            offered, named = (_venues(turn, venues, topical, user) for user in (False, True))
            heard |= offered
            offer = (
                next(iter(offered))
                if len(offered) == 1
                else offer
                if topical and domains[at] == domain and not offered
                else EMPTY
            )
            changed = {slot.label: new for slot, old, new in zip(ontology.slots, before, after) if new != old}
            booked = any(changed_label.startswith(f"{domain}/book") for changed_label in changed)
            user = " ".join(words(exchange.user))

            if label in changed and (after[position] in venues or name == before[position]):
                name = after[position]
            elif len(named) == 1 and named <= heard and not named & {*changed.values()}:
                [name] = named
            elif offer not in (EMPTY, name, *after) and not named and not _fails(venues[offer], changed):
                if booked or _takes_up(" ".join(words(exchange.system)) if offered else "", user):
                    name = offer
            elif name in venues and not named and (_fails(venues[name], changed) or topical and _ANOTHER.search(user)):
                name = offer = EMPTY
            if not offered or _DOUBTS.search(user) or _fails(venues.get(offer, {}), changed):
                offer = EMPTY
            repaired[at][position] = name
    return repaired


def _venues(turn: Turn, venues: Mapping[str, object], topical: bool, user: bool) -> set[str]:
    """Those that one speaker names. Failing a whole name, a part counts while its domain is the topic."""
    found = [m for m in turn.mentions if m.key in venues and (m.first >= turn.user_start) == user]
    found = [m for m in found if m.last > m.first or len(m.key) > 5]  # "The Place" and "Ask" are common words
    whole = {m.key for m in found if m.form in (Form.EXACT, Form.TYPO)}
    return whole or {m.key for m in found if m.form == Form.PART and topical}


def _fails(venue: Mapping[str, str], wishes: Mapping[str, str]) -> bool:
    return any(key not in (EMPTY, DONTCARE, "no", venue.get(label, key)) for label, key in wishes.items())


def _takes_up(system: str, user: str) -> bool:
    """Only the sentences before the user turns to something else count."""
    moves_on = _MOVES_ON.search(user)
    text = re.sub(r"[^.,?]*$", "", user[: moves_on.start()]) if moves_on else user
    agrees = _PROPOSES.search(system) and _YES.match(user)
    return not _DOUBTS.search(text) and bool(agrees or _TAKES_UP.search(_DECLINES.sub("", text)))
