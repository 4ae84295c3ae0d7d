"""Track JSON Lines: a dialogue a line in, a line of states out."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from .options import add_model, check_outputs, load_tracker

_DIALOGUES_AT_ONCE = 512


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        default="-",
        help="each line a unified-format dialogue, or a list of utterances with the user's first (default: stdin)",
    )
    parser.add_argument("--output", metavar="FILE", help="(default: standard output)")
    add_model(parser)


def run(options: Namespace) -> None:
    from ..data.dialogues import parse_dialogue
    from ..data.reading import parse_json_lines, read_bytes, read_stream
    from ..support.files import write_text

    piped = options.file == "-"
    check_outputs(options.output, inputs=(options.model,) if piped else (options.model, options.file))
    name = "standard input" if piped else options.file
    content = read_stream(sys.stdin.buffer, name) if piped else read_bytes(Path(name).expanduser())
    # Every line is checked before any is tracked, so that bad input leaves no partial output.
    dialogues = [parse_dialogue(raw, where).exchanges for where, raw in parse_json_lines(content, name)]
    tracker = load_tracker(options)
    lines = (
        json.dumps([tracker.ontology.state(turn.keys) for turn in turns]) + "\n"
        for start in range(0, len(dialogues), _DIALOGUES_AT_ONCE)
        for turns in tracker.predict(dialogues[start : start + _DIALOGUES_AT_ONCE])
    )
    if options.output:
        write_text(options.output, "".join(lines))
    else:
        sys.stdout.writelines(lines)
