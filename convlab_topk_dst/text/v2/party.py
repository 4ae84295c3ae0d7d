"""How many people a phrase such as "my wife, our two kids and I" names."""

from __future__ import annotations

import re
from typing import Iterator, NamedTuple

from ..types import Form, Mention
from .days import WEEKDAYS
from .line import COUNTED, Line, either, vocabulary

COMPANIONS = vocabulary(
    "wife husband partner spouse girlfriend boyfriend fiance fiancee date hubby missus friend mate buddy pal "
    "colleague coworker worker boss manager assistant client associate teammate classmate roommate flatmate housemate "
    "neighbour neighbor companion mother mum mom father dad parent son daughter brother sister sibling cousin aunt "
    "uncle niece nephew grandmother grandma granny gran grandfather grandpa grandad grandparent grandson "
    "granddaughter grandchild grandkid relative member twin kid child baby toddler infant boy girl teen teenager "
    "guest other half"
)
_STRANGERS = vocabulary(
    "adult person man woman lady gentleman guy senior student passenger traveller traveler diner grownup pensioner"
)
_PAIRS = vocabulary("couple pair")
_PLURALS = {
    **{f"{noun}s": noun for noun in COMPANIONS | _STRANGERS | _PAIRS},
    **{"children": "child", "grandchildren": "grandchild", "babies": "baby", "buddies": "buddy", "wives": "wife"},
    **{"people": "person", "ppl": "person", "men": "man", "women": "woman", "ladies": "lady"},
}
_COME_IN_TWOS = vocabulary("parents grandparents twins")
_NOUNS = frozenset([*COMPANIONS, *_STRANGERS, *_PAIRS, *_PLURALS])
_SELF = vocabulary("me myself i")
_OWNER = "(?:my|our|his|her|their)"
_KIND = either(
    vocabulary(
        "other more extra additional little young younger small old older elderly eldest youngest big best good close "
        "dear lovely new teenage grown adult baby twin work business school college family co step better married"
    )
)
_COUNT = r"(?:\d\d?|one|an?|another|both|a couple(?: of)?|a pair of)"
_ITEM = re.compile(
    rf" (?:(?P<self>me|myself|i)|(?P<someone>someone|somebody|him|her(?= (?:and|[.,?]|$)))"
    rf"|(?=[a-z\d])(?:(?P<count>{_COUNT})(?: of)? )?(?:(?P<owner>{_OWNER}|the) (?:(?P<count_after_owner>\d\d?|one) )?)?"
    rf"(?:{_KIND} ){{0,2}}(?P<noun>{either(_NOUNS)})(?: in laws?| of mine| from work)?"
    rf"|(?:(?<=plus )|(?<=me and )|(?<=myself and ))(?P<bare>\d\d?|one)(?! {COUNTED})(?: more)?)(?= )"
)
_JOIN = re.compile(r"(?: ,)?(?: (and|plus|(?:along |together )?with|as well as|and also))?")
_SET_PHRASE = re.compile(
    r" (?:(?P<n1>(?:just|only)(?: for)? (?:me|myself)(?! (?:, )?(?:and|plus|with|my) )|(?:by|for) myself(?! (?:, )?"
    r"(?:and|plus|with|my) )|myself only|alone|solo|on my own|a single (?:person|adult|ticket|seat))"
    r"|(?P<n2>a couple|a pair|(?:both|pair) of us|(?:us|we) both)|(?P<n3>a trio)|(?P<n6>(?:a )?half (?:a )?dozen)"
    r"|(?P<n12>(?:a|one) dozen)|(?P<n24>2 dozen))(?= )"
)
_SET_WORDS = vocabulary("just only myself alone solo own single couple pair both trio dozen")
_WORTH_READING = (_NOUNS - {"people", "other", "guest", "date"}) | {"myself", "plus"}

_MAY_LIST_PEOPLE = re.compile(r" (?:me (?:and|with|,)|and me|other people|guest|(?:(?<=^ )|(?<=[.?] ))\w+ and i) ")
_PEOPLE = (_NOUNS - {"people", "person"}) | {"me", "myself", "someone"}
_NO_NAMES = frozenset([*_SELF, *_NOUNS, *WEEKDAYS, *vocabulary("im id ill ive my our a yes no ok okay thanks please")])


class _People(NamedTuple):
    start: int
    end: int
    size: int
    """0 if it does not say, as "my friends" does not."""
    noun: str
    related: bool
    """Whether these people are named by their tie to the speaker, who may then be coming too."""


def party_sizes(line: Line, text: str) -> Iterator[Mention]:
    if not _SET_WORDS.isdisjoint(line.texts):
        for match in _SET_PHRASE.finditer(line.text):
            yield Mention(*line.run(*match.span()), str(match.lastgroup)[1:], Form.SUM)
    if not _WORTH_READING.isdisjoint(line.texts) or _MAY_LIST_PEOPLE.search(line.text):
        line = _with_names_as_someone(line, text)
        for items in _lists(line):
            yield from _totals(line, items)


def _with_names_as_someone(line: Line, text: str) -> Line:
    """A capitalised word in a list of people is a name, as in "me, Anna and Tom" and "Tom and I"."""
    words = list(line.words)
    listing = False
    for at, word in enumerate(line.words):
        before = line.at(at - 1)
        opens = line.at(at + 1) == "and" and (before in ("", ".", "?") or (before == "for" and line.at(at + 2) != "i"))
        capitalised = (opens or (listing and before in ("and", ","))) and text[word.start : word.end].istitle()
        if capitalised and word.text not in _NO_NAMES and line.at(at + 1) not in _NOUNS:
            words[at] = word = word._replace(text="someone")
        listing = word.text in _PEOPLE or (listing and word.text in ("and", ","))
    return Line(words)


def _lists(line: Line) -> Iterator[list[_People]]:
    """The runs of items with nothing between them but a joining word or a comma."""
    items: list[_People] = []
    for match in _ITEM.finditer(line.text):
        item = _item(match)
        if items and not _continues(line, items, item):
            yield items
            items = []
        items.append(item)
    if items:
        yield items


def _continues(line: Line, items: list[_People], item: _People) -> bool:
    previous = items[-1]
    join = _JOIN.fullmatch(line.text, previous.end, item.start)
    if not join or (item.noun in _SELF and any(earlier.noun in _SELF for earlier in items)):
        return False
    if item.noun == "i":
        # It mostly opens the next clause: "for 4 people and I need parking".
        return join[1] == "and" and any(earlier.related or earlier.noun == "someone" for earlier in items)
    # A total comes before its parts: "5 people, 2 adults and 3 kids". "Find me a friend" lists nobody.
    stands_apart = (previous.noun == "person" and len(items) == 1) or (previous.noun in _SELF and not join[0])
    return bool(join[1]) or not stands_apart or (previous.noun in _SELF and item.related)


def _item(match: re.Match[str]) -> _People:
    if match["self"] or match["someone"]:
        return _People(*match.span(), 1, match["self"] or "someone", False)
    if match["bare"]:
        return _People(*match.span(), _count(match["bare"]), "other", True)
    typed, count = match["noun"], match["count_after_owner"] or match["count"]
    noun = _PLURALS.get(typed, typed)
    size = _count(count) if count else 2 if typed in _COME_IN_TWOS else int(typed == noun)
    if not (count or match["owner"]) and noun in ("other", "half", "date", "guest", "member", *_PAIRS):
        size = 0
    related = match["owner"] not in (None, "the") or noun in COMPANIONS or " other " in match[0]
    return _People(*match.span(), size * (2 if noun in _PAIRS else 1), noun, related)


def _count(words: str) -> int:
    return int(words) if words.isdecimal() else 1 if words in ("a", "an", "one", "another") else 2


def _totals(line: Line, items: list[_People]) -> Iterator[Mention]:
    if not all(item.size for item in items):
        return
    first, last = line.run(items[0].start, items[-1].end)
    total = sum(item.size for item in items)
    speaker = any(item.noun in _SELF for item in items)
    if not speaker and all(item.noun == "someone" for item in items):
        return
    phrase = line.text[items[0].start : items[-1].end + 1]
    owned = re.search(f" {_OWNER} ", phrase)
    if len(items) > 1 or owned or (items[0].noun in _PAIRS and total > 2):
        yield Mention(first, last, str(total), Form.SUM)
    brought = line.at(first - 1) in ("with", "bringing", "bring", "taking", "take", "plus", "meeting")
    joins = " with me " in line.text or " joining " in line.text or " join me " in line.text
    if not speaker and any(item.related for item in items) and (owned or brought or joins):
        yield Mention(first, last, str(total + 1), Form.SUM)
