"""Upload a checkpoint and its card to the Hugging Face Hub, in one commit. `--model all` uploads every bundled one."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..storage.bundled import BUNDLED
from .options import add_model, load_tracker


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--repo", required=True, metavar="OWNER/NAME", help="made if it does not exist; with `--model all`, just OWNER"
    )
    parser.add_argument("--private", action="store_true", help="only its owner can see the repository")
    parser.add_argument("--dry-run", action="store_true", help="list the files and show the card; upload nothing")
    add_model(parser, required=True)


def run(options: Namespace) -> None:
    if options.model == "all" and "/" not in options.repo:
        for name in BUNDLED:
            _publish(Namespace(**{**vars(options), "model": name, "repo": f"{options.repo}/convlab-dst-{name}"}))
    else:
        _publish(options)


def _publish(options: Namespace) -> None:
    from ..storage.checkpoint import CARD
    from ..storage.publishing import files_to_publish
    from ..storage.saving import read_card
    from .tables import table

    tracker = load_tracker(options)
    if not options.dry_run:
        print(f"published {tracker.push_to_hub(options.repo, private=options.private or None)}", flush=True)
        return
    with files_to_publish(tracker.checkpoint, options.repo) as files:
        print(f"would upload to {options.repo}{' (private)' * options.private}:")
        print(table([(file.name, f"{file.stat().st_size:,} bytes") for file in files]))
        print(f"\n{read_card(files[0].with_name(CARD))}")
