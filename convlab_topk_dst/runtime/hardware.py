"""The device and the number format to compute in."""

from __future__ import annotations

import platform
import re
from contextlib import nullcontext
from pathlib import Path
from typing import Any, ContextManager

import torch

from ..errors import TrackerError
from ..support.settings import require_choice
from . import kernels
from .export.kinds import FLOAT, Kernels

PRECISIONS = ("auto", "fp32", "bf16", "int8")


def pick_device(name: str | torch.device | None) -> torch.device:
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise TrackerError(f"cannot use the device {name!r}: {str(error).splitlines()[0]}") from None
    return device


def pick_precision(precision: str, device: torch.device, *, training: bool = False) -> str:
    """``auto`` is the fastest that the hardware has instructions for. Training has no int8."""
    require_choice("precision", precision, PRECISIONS)
    has_graphs = device.type == "cpu" and kernels.installed()
    if precision == "int8" and not has_graphs:
        raise TrackerError("precision int8 needs the CPU, and the packages onnx and onnxruntime; use auto or fp32")
    if precision != "auto":
        return precision
    if device.type == "cuda":
        return "bf16" if torch.cuda.get_device_capability(device)[0] >= 8 else "fp32"
    if has_graphs and not training:
        return "int8" if kernels.int8_is_faster() else "fp32"
    cpu = _cpu_capabilities() if device.type == "cpu" else {}
    # Without AMX, Intel's bf16 instructions are slower than its fp32 ones.
    if cpu.get("amx_bf16") or (cpu.get("avx512_bf16") and "intel" not in cpu.get("cpu_name", "").lower()):
        return "bf16"
    return "fp32"


def pick_kernels(precision: str, device: torch.device) -> Kernels | None:
    """How ONNX Runtime is to run the network, or ``None`` for torch. Where int8 pays, fp32 stays on torch."""
    if precision == "int8":
        return kernels.int8_kernels()
    if precision == "fp32" and device.type == "cpu" and kernels.installed() and not kernels.int8_is_faster():
        return FLOAT
    return None


def attention_kernels(device: torch.device) -> ContextManager[Any]:
    """Without cuDNN's, which recent torch prefers on Hopper. It builds a plan for each shape, and each turn has one."""
    if device.type != "cuda" or not hasattr(torch.backends.cuda, "enable_cudnn_sdp"):
        return nullcontext()
    from torch.nn.attention import SDPBackend, sdpa_kernel

    return sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH])


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"{_cpu_name()}, {torch.get_num_threads()} threads"


def _cpu_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpuinfo.read_text() if cpuinfo.exists() else "")
    return named[1] if named else _cpu_capabilities().get("cpu_name") or platform.processor() or platform.machine()


def _cpu_capabilities() -> dict[str, Any]:
    """Older releases of torch cannot tell."""
    return getattr(torch.cpu, "get_capabilities", dict)()
