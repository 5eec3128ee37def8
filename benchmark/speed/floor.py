"""How far an update is from what its matrix products must cost."""

from inspect import unwrap
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import FlopCounterMode, flop_registry

from benchmark.speed.timing import Result, Work, duration, side_by_side

MATRIX_SIZE = 1024
aten = torch.ops.aten
FUSED_ATTENTION = {  # PyTorch counts only its kernels for GPUs
    aten._scaled_dot_product_flash_attention_for_cpu: aten._scaled_dot_product_flash_attention,
    aten._scaled_dot_product_flash_attention_for_cpu_backward: (
        aten._scaled_dot_product_flash_attention_backward
    ),
}
PRODUCTS = {aten.mm, aten.addmm, aten.bmm, aten.convolution, aten.convolution_backward}


class Products(TorchDispatchMode):
    """Records matrix products, to time them without the rest of an update."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[tuple[Any, Any, Any]] = []

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func.overloadpacket in PRODUCTS | FUSED_ATTENTION.keys():
            self.calls.append((func, args, kwargs or {}))
        return func(*args, **kwargs or {})

    @torch.no_grad()
    def repeat(self) -> None:
        for func, args, kwargs in self.calls:
            func(*args, **kwargs)


def over_floor(work: str, update: Work, target: float | None = 1.5) -> Result:
    """The floor is the update's matrix-product FLOPs at the rate of one large product."""
    formulas = {ours: unwrap(flop_registry[like]) for ours, like in FUSED_ATTENTION.items()}
    with FlopCounterMode(display=False, custom_mapping=formulas) as counter, Products() as products:
        update()
    left, right, product = torch.rand(3, MATRIX_SIZE, MATRIX_SIZE)
    ours, bare, one_product = side_by_side(
        update, products.repeat, lambda: torch.mm(left, right, out=product)
    )
    rate = 2 * MATRIX_SIZE**3 / one_product
    floor = counter.get_total_flops() / rate
    return Result(
        work,
        duration(ours),
        f"the floor at {rate / 1e9:.0f} GFLOP/s, {duration(floor)}",
        f"{ours / floor:.2f}× the floor; its products alone, {bare / floor:.2f}×",
        f"{target}× at most" if target else "",
    )
