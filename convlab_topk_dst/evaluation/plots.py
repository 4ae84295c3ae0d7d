"""Plots of estimates with their intervals."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Mapping

from matplotlib.figure import Figure

from ..errors import TrackerError
from ..support.files import staged
from .significance import Estimate


def plot_estimates(
    target: str | os.PathLike[str], estimates: Mapping[str, Estimate], axis: str, zero: bool = False
) -> None:
    """One row for each estimate, in percent. The file's ending picks its format."""
    figure = Figure(figsize=(8, 1.2 + 0.25 * len(estimates)), layout="constrained")
    if Path(target).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise TrackerError(f"cannot write {target}: a plot's name ends in .png, .svg or .pdf")
    plot, rows = figure.subplots(), range(len(estimates))
    values, lows, highs = ([100 * share for share in column] for column in zip(*estimates.values()))
    plot.hlines(rows, lows, highs, color="#7aa6c2", linewidth=2)
    plot.plot(values, rows, "o", color="#17496b")
    if zero:
        plot.axvline(0, color="#888888", linewidth=1)
    plot.set_yticks(rows, list(estimates), parse_math=False)
    plot.set_ylim(len(estimates) - 0.5, -0.5)
    plot.set_xlabel(f"{axis}, with 95% intervals", parse_math=False)
    plot.grid(axis="x", color="#e5e5e5")
    with staged(target) as draft:
        figure.savefig(draft, dpi=130)
