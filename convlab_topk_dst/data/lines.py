"""Unlabelled dialogues from a file or a pipe: JSON Lines, or one JSON list such as a ``dialogues.json``."""

from __future__ import annotations

import codecs
import io
import json
import re
from itertools import chain
from typing import Any, Iterator

from ..errors import TrackerError
from .dialogues import Exchange, is_dialogue, read_exchanges
from .reading import check_size, check_text, json_errors, text_errors

_BLOCK_BYTES = 1 << 20
_GAP = re.compile(r"[\s\ufeff]*")


def arriving_dialogues(stream: io.BufferedIOBase, name: object) -> Iterator[list[list[Exchange]]]:
    """The dialogues in groups, each as soon as it has arrived. Those before a bad line come before its error."""
    group: list[list[Exchange]] = []
    try:
        for item in _values(_arriving_lines(stream, name), name):
            if item:
                group.extend(_dialogues(*item))
            elif group:
                yield group
                group = []
    except TrackerError:
        if group:
            yield group
        raise


def _dialogues(where: str, raw: Any) -> list[list[Exchange]]:
    if isinstance(raw, list) and raw and is_dialogue(raw[0]) and not all(map(_is_pair, raw)):
        return [read_exchanges(dialogue, f"dialogue {number} at {where}") for number, dialogue in enumerate(raw, 1)]
    return [read_exchanges(raw, where)]


def _is_pair(raw: Any) -> bool:
    """Any one word counts as a speaker here, so that an unknown speaker is refused and not taken for an utterance."""
    return isinstance(raw, list) and len(raw) == 2 and isinstance(raw[0], str) and raw[0].strip().isidentifier()


def _values(blocks: Iterator[list[str]], name: object) -> Iterator[tuple[str, Any] | None]:
    """Each JSON value after where it stands, and ``None`` whenever no more has arrived."""
    number, started = 0, False
    for lines in blocks:
        for at, line in enumerate(lines):
            number += 1
            if _GAP.fullmatch(line):
                continue
            where = f"line {number} of {name}"
            with json_errors(where):
                try:
                    value = json.loads(line.lstrip("\ufeff"))
                except json.JSONDecodeError as error:
                    if started or error.pos < len(error.doc.rstrip()):
                        raise
                    # The first value goes on past its line, so this is indented JSON, which is read whole.
                    rest = [*[""] * (number - 1), *lines[at:], *chain.from_iterable(blocks)]
                    yield from _spread_values("\n".join(rest), name)
                    yield None
                    return
            started = True
            yield where, value
        yield None
    if not started:
        raise TrackerError(f"{name} is empty")


def _spread_values(text: str, name: object) -> Iterator[tuple[str, Any]]:
    check_size(len(text), name)
    decoder, counted, end, number = json.JSONDecoder(), 0, 0, 1
    while (gap := _GAP.match(text, end)) and (start := gap.end()) < len(text):
        number, counted = number + text.count("\n", counted, start), start
        where = f"line {number} of {name}"
        with json_errors(f"what starts at {where}"):
            value, end = decoder.raw_decode(text, start)
        yield where, value


def _arriving_lines(stream: io.BufferedIOBase, name: object) -> Iterator[list[str]]:
    block = b""
    while len(block) < 4 and (more := stream.read1(_BLOCK_BYTES)):  # The first four bytes tell the encoding.
        block += more
    check_text(block, name)
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(json.detect_encoding(block))(), translate=True)
    unfinished, before = io.StringIO(), 0
    while True:
        with text_errors(name, before):
            first, *lines = decoder.decode(block, final=not block).split("\n")
        unfinished.write(first)
        check_size(unfinished.tell(), f"a line of {name}")
        if not block:
            yield [unfinished.getvalue(), *lines]
            return
        if lines:
            yield [unfinished.getvalue(), *lines[:-1]]
            unfinished = io.StringIO()
            unfinished.write(lines[-1])
        before, block = before + len(block), stream.read1(_BLOCK_BYTES)
