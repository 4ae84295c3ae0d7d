"""Carry a user's edits of a model card over to a newly made one.

A card ends in a comment with a digest of each block as it was made. A block is a field of the metadata or a paragraph.
"""

from __future__ import annotations

import hashlib
import re
from difflib import SequenceMatcher, get_close_matches

_DIGESTS = re.compile(r"\n*<!-- Edits to this card are kept\. Its blocks were made as: ([0-9a-f ]*) -->\n?")
_METADATA = re.compile(r"\A---\n.*?\n---\n+", re.DOTALL)
_SIGNATURE = "made with `convlab-topk-dst`"
_FROM_THE_RECORD = (
    *("base_model:", "datasets:", "model-index:", "- Architecture:", "agent = PipelineAgent(", "Without ConvLab,"),
    *("In percent,", "None were measured", "| data |", "| | run"),
)
"""In a card from before the digests, the blocks that start so are taken as unedited."""


def with_digests(card: str) -> str:
    digests = " ".join(map(_digest, _blocks(card)))
    return f"{card.rstrip()}\n\n<!-- Edits to this card are kept. Its blocks were made as: {digests} -->\n"


def is_ours(card: str) -> bool:
    return bool(_DIGESTS.search(card)) or _SIGNATURE in card


def keep_edits(new_card: str, old_card: str) -> str:
    """``new_card``, with what was changed, added or deleted in ``old_card``. Its own edits come first."""
    new, comment = _blocks(new_card), _DIGESTS.search(new_card)
    if not comment or not old_card.strip():
        return new_card
    new_edits = [block for block in new if _digest(block) not in comment[1].split()]
    if not is_ours(old_card):
        return new_card if new_edits else old_card

    old, old_comment = _blocks(old_card), _DIGESTS.search(old_card)
    made = old_comment[1].split() if old_comment else _guess_digests(old, new)
    places = _places(made, list(map(_digest, new)))
    for change, start, end, old_start, old_end in reversed(_changes(made, list(map(_digest, old)))):
        first = places[start].start
        last = places[end - 1].stop if end > start else first
        if change != "equal" and not any(block in new_edits for block in new[first:last]):
            new[first:last] = [block for block in old[old_start:old_end] if not get_close_matches(block, new_edits)]
    return "".join(new).rstrip() + comment[0]


def _guess_digests(old: list[str], new: list[str]) -> list[str]:
    """For a card from before the digests. A block that resembles a new one counts as an edit of it."""
    made = []
    for block in old:
        made += [block] if block.startswith(_FROM_THE_RECORD) else get_close_matches(block, new, n=1)
    return list(map(_digest, made))


def _places(made: list[str], new: list[str]) -> list[range]:
    """For each block as it was made, and then for the end, where the new card has its counterpart, if it has one."""
    places = []
    for _, start, end, new_start, new_end in _changes(made, new):
        for place in range(new_start, new_start + end - start):
            places.append(range(min(place, new_end), min(place + 1, new_end)))
    return [*places, range(len(new), len(new))]


def _changes(before: list[str], after: list[str]) -> list[tuple[str, int, int, int, int]]:
    return list(SequenceMatcher(None, before, after, autojunk=False).get_opcodes())


def _blocks(card: str) -> list[str]:
    """Each with the line ends that follow it."""
    card = _DIGESTS.sub("\n\n", card).rstrip() + "\n\n"
    found = _METADATA.match(card)
    metadata = found[0] if found else ""
    fields, paragraphs = re.split(r"(?m)^(?=\w|---)", metadata), re.split(r"(?<=\n\n)(?!\n)", card[len(metadata) :])
    return [block for block in (*fields, *paragraphs) if block]


def _digest(block: str) -> str:
    return hashlib.sha256(block.strip().encode("utf-8", "replace")).hexdigest()[:6]
