"""How far an update is from what its matrix products must cost."""

from functools import partial
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from baselines.blocks.products import SWITCH, by_fastest_library
from benchmark.score.flops import FUSED_ATTENTION, aten, flop_counter
from benchmark.speed.timing import Result, Work, duration, side_by_side

MATRIX_SIZE = 1024
PRODUCTS = {aten.mm, aten.addmm, aten.bmm, aten.convolution, aten.convolution_backward}


class Products(TorchDispatchMode):
    """Records matrix products and the library of each, to time them without the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[tuple[str, Any, Any, Any]] = []

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func.overloadpacket in PRODUCTS | FUSED_ATTENTION.keys():
            self.calls.append((SWITCH.fp32_precision, func, args, kwargs or {}))
        return func(*args, **kwargs or {})

    @torch.no_grad()
    def repeat(self) -> None:
        usual = SWITCH.fp32_precision
        try:
            for library, func, args, kwargs in self.calls:
                SWITCH.fp32_precision = library
                func(*args, **kwargs)
        finally:
            SWITCH.fp32_precision = usual


def over_floor(work: str, update: Work, target: float | None = 1.5) -> Result:
    """The floor is the update's matrix-product FLOPs at the best rate of one large product."""
    with flop_counter() as counter, Products() as products:
        update()
    left, right, product = torch.rand(3, MATRIX_SIZE, MATRIX_SIZE)
    large = partial(by_fastest_library, partial(torch.mm, mat2=right, out=product), left)
    ours, bare, one_product = side_by_side(update, products.repeat, large)
    rate = 2 * MATRIX_SIZE**3 / one_product
    floor = counter.get_total_flops() / rate
    return Result(
        work,
        duration(ours),
        f"the floor at {rate / 1e9:.0f} GFLOP/s, {duration(floor)}",
        f"{ours / floor:.2f}× the floor; its products alone, {bare / floor:.2f}×",
        f"{target}× at most" if target else "",
    )
