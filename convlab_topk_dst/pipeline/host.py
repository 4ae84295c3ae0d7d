"""Say what is missing of ConvLab before its own imports fail or start a download."""

from __future__ import annotations

import io
import logging
import warnings
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Iterator

from ..errors import TrackerError

_INSTALL = (
    "pip install --no-deps convlab==3.0.1 && "
    "pip install boto3 fuzzywuzzy nltk requests sentence-transformers tensorboardX"
)
_DATA_FILES = (
    "data/multiwoz/db",
    "data/multiwoz/goal/new_goal_model.pkl",
    "data/multiwoz/value_dict.json",
    "data/multiwoz/value_set.json",
    "data/unified_datasets/multiwoz21/preprocess.py",
)


class MissingHostError(TrackerError, ImportError):
    """ConvLab, or a file that it needs, is not there."""


@contextmanager
def convlab_imports(*, data_files: bool = False) -> Iterator[None]:
    """Wraps imports from ConvLab. Its rule policies, templates and evaluator also need ``data_files``."""
    try:
        import convlab

        root = Path(convlab.__file__).parent.parent
        missing = [name for name in _DATA_FILES if data_files and not (root / name).exists()]
        if missing:
            raise MissingHostError(
                f"ConvLab's data files are missing from {root}: {', '.join(missing)}. Only its git checkout has "
                "them: run `git clone https://github.com/ConvLab/ConvLab-3` and put that folder on PYTHONPATH"
            )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="fuzzywuzzy")
            yield
    except ModuleNotFoundError as error:
        raise MissingHostError(
            f"this needs ConvLab, and {error.name} is missing; install it with `{_INSTALL}`"
        ) from None


@contextmanager
def quietly() -> Iterator[None]:
    """ConvLab's parts print and warn as they are built."""
    level = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        logging.disable(level)
