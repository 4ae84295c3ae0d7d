"""Track JSON Lines: a dialogue a line in, a line of states out."""

from __future__ import annotations

import io
import json
import os
import stat
import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Iterable, Iterator, cast

from ..data.dialogues import Exchange
from ..data.lines import arriving_dialogues
from ..data.reading import read_errors
from ..errors import TrackerError
from ..support.files import is_stream, open_stream, staged
from .options import add_model, add_schema, check_outputs, load_tracker, positive

if TYPE_CHECKING:
    from ..tracking.tracker import Tracker

_DIALOGUES_AT_ONCE = 512


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        default="-",
        help="a dialogues.json, or in each line a unified-format dialogue or a list of utterances, chat messages or "
        "[speaker, text] pairs (default: stdin)",
    )
    parser.add_argument("--output", metavar="FILE", help="(default: standard output)")
    parser.add_argument(
        "--top", metavar="N", type=positive, help="give each slot's N likeliest values, with probabilities"
    )
    parser.add_argument("--domains", metavar="D", nargs="+", help="track only these domains")
    parser.add_argument(
        "--spelling", choices=("labels", "database"), default="labels", help="whose spelling of the values to give"
    )
    add_schema(parser)
    add_model(parser)


def run(options: Namespace) -> None:
    piped = options.file == "-"
    check_outputs(options.output, inputs=(options.model, options.schema, None if piped else options.file))
    name = "standard input" if piped else options.file
    if piped and sys.stdin is None:
        raise TrackerError("standard input is closed; name a file")
    with ExitStack() as stack:
        with read_errors(name):
            stream = sys.stdin.buffer if piped else stack.enter_context(Path(name).expanduser().open("rb"))
        groups: Iterable[list[list[Exchange]]] = arriving_dialogues(cast(io.BufferedIOBase, stream), name)
        if _is_file(cast(io.BufferedIOBase, stream)):
            # Every line is checked before any is tracked, so that bad input leaves no partial output.
            groups = [[dialogue for group in groups for dialogue in group]]
        tracker = load_tracker(options, spelling=options.spelling)
        tracker.ontology.scope(options.domains)
        _write(_answers(tracker, groups, options), options.output)


def _is_file(stream: io.BufferedIOBase) -> bool:
    try:
        return stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except OSError:
        return False


def _answers(tracker: Tracker, groups: Iterable[list[list[Exchange]]], options: Namespace) -> Iterator[str]:
    describe = partial(tracker.likeliest, top=options.top) if options.top else tracker.state
    for dialogues in groups:
        for start in range(0, len(dialogues), _DIALOGUES_AT_ONCE):
            for turns in tracker.predict(dialogues[start : start + _DIALOGUES_AT_ONCE], options.domains):
                yield json.dumps(list(map(describe, turns))) + "\n"


def _write(lines: Iterable[str], output: str | None) -> None:
    """A stream gets each line at once. A file gets all of them or none."""
    if not output:
        for line in lines:
            print(line, end="", flush=True)
    elif is_stream(output):
        with open_stream(output) as stream:
            for line in lines:
                stream.write(line.encode())
                stream.flush()
    else:
        with staged(output) as draft, draft.open("wb") as file:
            file.writelines(map(str.encode, lines))
