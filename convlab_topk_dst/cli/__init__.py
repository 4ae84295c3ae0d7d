"""The ``convlab-topk-dst`` program. A command's module imports torch only when it runs, so that help is quick."""

from __future__ import annotations

import argparse
import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Sequence

from ..errors import TrackerError
from ..version import __version__
from .options import settle_model

_COMMANDS = (
    *("demo", "chat", "track"),
    *("train", "evaluate", "publish"),
    *("simulate", "benchmark", "sweep", "compare", "convert"),
)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="convlab-topk-dst", description="Dialogue state trackers for ConvLab-3.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name in _COMMANDS:
        module = import_module(f".{name}", __name__)
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    settle_model(options)
    atexit.register(gc.freeze)  # Else Python's exit spends a fifth of a short command on searching torch for garbage.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options.run(options)
        sys.stdout.flush()
    except TrackerError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\ninterrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        _settle_output()
        return 141
    except OSError as error:  # Such as a full disk under standard output, or under a library's temporary files.
        _settle_output()
        print(f"error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}", file=sys.stderr)
        return 1
    return 0


def _settle_output() -> None:
    """Drop what standard output cannot take, or Python would try again as it exits, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
