"""Counting the arithmetic of matrix products, convolutions and attention."""

from inspect import unwrap

import torch
from torch.utils.flop_counter import FlopCounterMode, flop_registry

aten = torch.ops.aten
FUSED_ATTENTION = {  # PyTorch counts only its kernels for GPUs
    aten._scaled_dot_product_flash_attention_for_cpu: aten._scaled_dot_product_flash_attention,
    aten._scaled_dot_product_flash_attention_for_cpu_backward: (
        aten._scaled_dot_product_flash_attention_backward
    ),
}


def flop_counter() -> FlopCounterMode:
    formulas = {ours: unwrap(flop_registry[like]) for ours, like in FUSED_ATTENTION.items()}
    return FlopCounterMode(display=False, custom_mapping=formulas)
