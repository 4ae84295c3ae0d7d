"""Clocks and memory gauges."""

from __future__ import annotations

import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, Callable, Sequence

import psutil

from ..data.dialogues import Exchange
from ..pipeline.state import new_state, update_state
from ..tracking.tracker import Tracker


def seconds(function: Callable[..., Any], *arguments: Any) -> float:
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def import_seconds(module: str) -> float:
    """In a fresh process."""
    code = f"import time; started = time.perf_counter(); import {module}; print(time.perf_counter() - started)"
    return float(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split()[-1])


def timed_updates(tracker: Tracker, exchanges: Sequence[Exchange]) -> tuple[list[float], dict[str, Any]]:
    """The seconds of each ``update``, from text to ConvLab's state, and the last state."""
    state, times = new_state(tracker), []
    for system, user in exchanges:
        state["history"] += [["sys", system], ["user", user]]
        times.append(seconds(update_state, tracker, state, user))
    return times, state


def in_new_process(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """The function's result, and the most memory that a fresh process held while it ran, in MB."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        process, peak = psutil.Process(pool.submit(_process_id).result()), 0
        job = pool.submit(function, *arguments)
        while not job.done():
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        return job.result(), peak / 1e6


def _process_id() -> int:
    return psutil.Process().pid
