"""What importing the package changes in its process. It imports no other library, since it must come before them."""

from __future__ import annotations

import multiprocessing
import os
import sys


def prepare_process() -> None:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime reads it once, as it is imported.
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_use_one_thread)
    if multiprocessing.parent_process() and multiprocessing.get_start_method(allow_none=True) == "fork":
        _use_one_thread()


def _use_one_thread() -> None:
    """A forked process lacks the threads of torch's pool, and would wait for them for ever."""
    set_num_threads = getattr(sys.modules.get("torch"), "set_num_threads", None)
    if set_num_threads:
        set_num_threads(1)
