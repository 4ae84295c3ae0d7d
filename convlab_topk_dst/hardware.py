"""The device and the number format to compute in."""

from __future__ import annotations

import platform

import torch

from .errors import TrackerError
from .settings import require_choice

PRECISIONS = ("auto", "fp32", "bf16")


def pick_device(name: str | torch.device | None) -> torch.device:
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise TrackerError(f"cannot use the device {name!r}: {str(error).splitlines()[0]}") from None
    return device


def pick_dtype(precision: str, device: torch.device) -> torch.dtype:
    """``auto`` is bf16 where the hardware has instructions for it; emulated, it is slower than fp32."""
    require_choice("precision", precision, PRECISIONS)
    if precision == "auto" and device.type == "cuda":
        precision = "bf16" if torch.cuda.get_device_capability(device)[0] >= 8 else "fp32"
    elif precision == "auto":
        native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)  # missing before torch 2.5
        precision = "bf16" if device.type == "cpu" and native() else "fp32"
    return torch.bfloat16 if precision == "bf16" else torch.float32


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    from cpuinfo import get_cpu_info

    return f"{get_cpu_info().get('brand_raw', platform.machine())}, {torch.get_num_threads()} threads"
