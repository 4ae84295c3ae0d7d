"""What ONNX Runtime's int8 products are good for on this CPU."""

from __future__ import annotations

import os
import platform
import warnings
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec

import numpy as np

from ..support.settings import require_choice
from .export.kinds import FULL, PAIRED, Kernels
from .graph_store import stored
from .session import Session

SETTING = "CONVLAB_TOPK_DST_CPU"
_PROBE_SHAPE = 8, 64


def installed() -> bool:
    """And able to load, which on Windows it is not without the Visual C++ runtime."""
    if not all(map(find_spec, ("onnx", "onnxruntime"))):
        return False
    try:
        import_module("onnxruntime")
    except (ImportError, OSError) as error:
        warnings.warn(f"onnxruntime does not load ({error}), so tracking on the CPU is slower", stacklevel=1)
        return False
    return True


def int8_is_faster() -> bool:
    """On 64-bit Arm and with AVX2, one instruction multiplies more int8 values than floats."""
    if _forced() != "auto":
        return _forced() != "no-int8"
    if platform.machine().lower() in ("arm64", "aarch64"):
        return True
    core = "_core" if int(np.__version__.split(".")[0]) > 1 else "core"
    return bool(getattr(import_module(f"numpy.{core}._multiarray_umath"), "__cpu_features__", {}).get("AVX2"))


def int8_kernels() -> Kernels:
    return FULL if _forced() != "no-vnni" and _sums_are_exact() else PAIRED


def _forced() -> str:
    choice = os.environ.get(SETTING) or "auto"
    require_choice(SETTING, choice, ("auto", "no-vnni", "no-int8"))
    return choice


@lru_cache(maxsize=None)
def _sums_are_exact() -> bool:
    """Tried on the largest int8 values, as a CPU's flags do not tell which kernels a release of ONNX Runtime picks."""
    session, (rows, width) = Session(stored(["probe"], _probe), 1), _PROBE_SHAPE
    sums = [session({"rows": np.ones((count, width), np.float32)})["sums"] for count in (1, rows)]
    return all(np.allclose(result, width, rtol=1e-4) for result in sums)


def _probe() -> bytes:
    import torch

    from .export.graph import Graph, Value, Varying
    from .export.products import int8_product

    graph, width = Graph(FULL), _PROBE_SHAPE[1]
    rows = Value("rows", (Varying(1, 2), width), torch.float32)
    graph.input(rows)
    return graph.serialized({"sums": int8_product(graph, rows, torch.ones(width, width))})
