"""Process-wide settings under which every run is computed."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
import torch

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def configure(threads: int = 1) -> None:
    torch.set_num_threads(threads)  # more would sum in another order, and so change the last bits
    np.finfo(np.float32), np.finfo(np.float64)  # cached now, or NumPy warns of the next line
    torch.set_flush_denormal(True)  # a saturated gate makes denormals, and CPUs crawl on them
    torch.distributions.Distribution.set_default_validate_args(False)  # NaN is a result here
    cudnn: Any = torch.backends.cudnn
    cudnn.conv.fp32_precision = cudnn.rnn.fp32_precision = "ieee"  # by default it rounds to TF32
    cudnn.deterministic = True
    if platform.libc_ver()[0] == "glibc":
        # By default each update hands its activations back to the kernel and faults them in again.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 32 << 20)
        mallopt(M_TRIM_THRESHOLD, 256 << 20)


@contextmanager
def plain_torch() -> Iterator[None]:
    """PyTorch as it starts, whatever modes and defaults a calling program has chosen."""
    callers_dtype, is_on_cpu = torch.get_default_dtype(), torch.get_default_device().type == "cpu"
    torch.set_default_dtype(torch.float32)
    try:
        with (
            torch.inference_mode(False),
            torch.enable_grad(),
            torch.autocast("cpu", enabled=False),
            nullcontext() if is_on_cpu else torch.device("cpu"),  # it slows every operation
        ):
            yield
    finally:
        torch.set_default_dtype(callers_dtype)
