"""Matrix products by oneDNN, on the processors where PyTorch's usual library is slow.

MKL leaves out AVX-512 on AMD's processors, and so has half of oneDNN's speed there.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

# oneDNN compiles and keeps a kernel for each shape, so it gets only large and round ones.
FEWEST_ROWS, ROUND = 1024, 256
SWITCH: Any = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]


def by_fastest_library(product: Callable[[Tensor], Tensor], inputs: Tensor) -> Tensor:
    """`product(inputs)`, where that is one matrix product. Its gradient takes the same library."""
    rows = inputs.shape[:-1].numel()
    if rows < FEWEST_ROWS or rows % ROUND or not (inputs.is_cpu and onednn_is_faster()):
        return product(inputs)
    return by_onednn(product, inputs)


def by_onednn(product: Callable[[Tensor], Tensor], inputs: Tensor) -> Tensor:
    usual = SWITCH.fp32_precision

    def begin(*_: object) -> None:
        SWITCH.fp32_precision = "bf16"  # PyTorch calls oneDNN only when it allows it to round

    def end(*_: object) -> None:
        SWITCH.fp32_precision = usual

    begin()
    try:
        outputs = product(inputs)
    finally:
        end()
    if outputs.grad_fn is not None:
        outputs.grad_fn.register_prehook(begin)
        outputs.grad_fn.register_hook(end)
    return outputs


@cache
def onednn_is_faster() -> bool:
    """True on AMD's processors with AVX-512, once a product shows that oneDNN does not round."""
    cpuinfo = Path("/proc/cpuinfo")
    described = cpuinfo.read_text() if cpuinfo.exists() else ""
    if not ("AuthenticAMD" in described and "avx512f" in described):
        return False
    with torch.autocast("cpu", enabled=False):
        finest = torch.full((FEWEST_ROWS, 128), 1 + 2**-23, dtype=torch.float32, device="cpu")
        return by_onednn(torch.eye(128).to(finest).__rmatmul__, finest).equal(finest)
