"""Turn MultiWOZ's own release (2.0, 2.1 or 2.4) into a unified-format data.zip."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import TrackerError
from ..support.files import is_stream
from .options import check_outputs


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", help="the release's zip archive, its folder, or its data.json")
    parser.add_argument("--output", required=True, metavar="FILE", help="the archive to write, such as data.zip")
    parser.add_argument("--name", default="multiwoz", help="the data set's name, such as multiwoz24")
    parser.add_argument("--split", help="put every dialogue in this split (default: as the release's lists say)")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")


def run(options: Namespace) -> None:
    from ..data.multiwoz_release import convert

    source, output = Path(options.source).expanduser(), Path(options.output).expanduser()
    check_outputs(options.output)
    stream = is_stream(output)
    if (output.suffix.lower() != ".zip" and not stream) or output.resolve() == source.resolve():
        raise TrackerError(f"cannot write {output}: the output is a new archive, whose name ends in .zip")
    if output.exists() and not (options.overwrite or stream):
        raise TrackerError(f"{output} already exists; pass --overwrite to replace it")
    counts = convert(source, output, options.name, options.split)
    written = ", ".join(f"{count} {split}" for split, count in counts.items())
    print(f"wrote {output}: {written} dialogues", file=sys.stderr if stream else sys.stdout)
