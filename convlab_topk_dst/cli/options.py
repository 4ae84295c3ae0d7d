"""The options that several commands share."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import TrackerError
from ..support.files import check_writable

if TYPE_CHECKING:
    from ..tracking.tracker import Tracker

_COMPANIONS = (
    *("data.zip", "dialogues.json", "ontology.json", "*[dD][bB].*"),
    *("config.json", "tokenizer.json", "model.safetensors", "record.json", "conventions.*"),
)
"""The files that are read with a data set or a checkpoint."""


def add_model(parser: ArgumentParser, required: bool = False) -> None:
    group = parser.add_argument_group("model")
    names = f"topk{'' if required else ' (the default)'}, ddsa, general, a folder, or OWNER/NAME on the Hub"
    group.add_argument("--model", required=required, help=names)
    group.add_argument("--revision", help="a Hub model's branch, tag or commit")
    group.add_argument("--cache-dir", metavar="DIR", help="where Hub models are kept")
    group.add_argument("--device", help="such as cpu or cuda:1 (default: CUDA when present)")
    group.add_argument("--precision", choices=("auto", "fp32", "bf16", "int8"), default="auto", help="auto is fastest")
    add_today(group)
    group.add_argument(
        "--conventions", default="2.4", metavar="VERSION", help="label as MultiWOZ 2.4 (the default), 2.1 or 2.0 does"
    )


def add_today(parser: Any) -> None:
    parser.add_argument(
        "--today", metavar="DATE", help='read "tomorrow" and dates from this day, such as 2027-03-01, or now'
    )


def add_schema(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--schema", metavar="FILE", help="a JSON Schema, a tool or a ConvLab ontology, for the model general to track"
    )


def settle_model(options: Namespace) -> None:
    """Its default depends on whether there is a schema."""
    if getattr(options, "model", "") is None:
        options.model = "general" if getattr(options, "schema", None) else "topk"


def model_options(options: Namespace) -> dict[str, Any]:
    names = "revision", "cache_dir", "device", "precision", "today", "conventions", "schema"
    return {name: getattr(options, name) for name in names if name in options}


def load_tracker(options: Namespace, **more: Any) -> Tracker:
    from ..tracking.tracker import Tracker

    return Tracker.from_pretrained(options.model, **model_options(options), **more)


def add_data(parser: ArgumentParser, split: str | None = None) -> None:
    parser.add_argument(
        "--data",
        required=True,
        help="a unified-format data.zip, its folder, a dialogues.json, a saved Dataset, or a Hub name",
    )
    if split:
        parser.add_argument("--split", default=split, help=f"(default: {split})")


def add_settings(parser: ArgumentParser) -> None:
    parser.add_argument("--epochs", metavar="N", help="may be a fraction (default: chosen from the size of the data)")
    parser.add_argument(
        "--set",
        metavar="NAME=VALUE",
        type=_setting,
        nargs="+",
        action="extend",
        default=[],
        help="change settings, such as seed=1 learning_rate=1e-3 k=1 encoder=NAME",
    )
    parser.add_argument("--init-from", metavar="MODEL", help="start from this checkpoint's weights")


def changed_settings(options: Namespace) -> dict[str, str]:
    return {**dict(options.set), **({} if options.epochs is None else {"epochs": options.epochs})}


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name.strip().replace("-", "_"), value


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def check_outputs(*outputs: str | None, inputs: tuple[str | None, ...] = ()) -> None:
    """Refuse, before any work is done, a file that cannot be written or that would replace another of the command's."""
    taken = {Path(name).expanduser().resolve() for name in inputs if name}
    for folder in [path if path.is_dir() else path.parent for path in taken]:
        taken.update(file for name in _COMPANIONS for file in (*folder.glob(name), *folder.glob(f"data/{name}")))
    for name in filter(None, outputs):
        path = Path(name).expanduser().resolve()
        if path in taken:
            raise TrackerError(f"cannot write {name}: the command also reads or writes it")
        if path.is_dir():
            raise TrackerError(f"cannot write {name}: it is a folder")
        if any(parent.is_file() for parent in path.parents):
            raise TrackerError(f"cannot write {name}: a file stands where its folder would be")
        check_writable(name)
        taken.add(path)
