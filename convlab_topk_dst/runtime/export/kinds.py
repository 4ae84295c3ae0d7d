"""The ways in which a graph multiplies by a layer's weights."""

from __future__ import annotations

from typing import NamedTuple


class Kernels(NamedTuple):
    name: str
    int8: bool
    paired: bool
    """Neighbouring weights are kept small enough for the sum of their products to fit 16 bits."""


FULL = Kernels("int8", True, False)
PAIRED = Kernels("int8 without VNNI", True, True)
FLOAT = Kernels("fp32", False, False)
