"""Checking that a run's hardware is there, and sharing a machine's GPUs between jobs."""

import itertools
import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NoReturn

import torch

from benchmark.errors import UserError
from benchmark.files import locked
from benchmark.paths import CACHE


def require(device: str) -> None:
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        if device == "cpu" or torch.cuda.is_available():
            return
    if not torch.version.cuda:
        cause = "It was built without CUDA: install pytorch-gpu by conda, or torch by pip."
    else:
        cause = f"It needs a driver for CUDA {torch.version.cuda}: compare that with nvidia-smi."
    details = "".join(f"\n{each.message}" for each in complaints[:1])
    raise UserError(
        f"The device is cuda, but PyTorch {torch.__version__} finds no GPU. {cause}{details}"
    )


def has_bfloat16(device: str) -> bool:
    """Whether it multiplies in bfloat16 natively. A processor that does not say is trusted to."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    cpuinfo = Path("/proc/cpuinfo")
    return not cpuinfo.exists() or "bf16" in cpuinfo.read_text()


@contextmanager
def a_card() -> Iterator[None]:
    """Work on a GPU that no other job from this folder has. With more jobs, they share evenly."""

    def is_taken() -> NoReturn:
        raise BlockingIOError

    with ExitStack() as held:
        for seat in itertools.count():
            with suppress(BlockingIOError):
                path = CACHE / "cards" / f"{os.uname().nodename}-{seat}"
                held.enter_context(locked(path, before_waiting=is_taken))
                break
        torch.cuda.set_device(seat % torch.cuda.device_count())
        yield
