"""Multi-layer perceptrons, and the sizes that all methods share."""

from itertools import pairwise

import torch
from pydantic import Field
from torch import Tensor, nn

from baselines.blocks.products import by_fastest_library
from benchmark.contracts import MethodSettings

CACHED_ROWS = 1024  # whose activations fit a processor's cache


class NetworkSettings(MethodSettings):
    width: int = Field(128, ge=1, le=8192)
    """Units per hidden layer of the network that predicts y."""
    depth: int = Field(3, ge=1, le=64)
    """Hidden layers of that network."""


class MLP(nn.Module):
    """Linear layers of the given sizes with a ReLU between them, on the last axis."""

    def __init__(self, *sizes: int, last_bias: bool = True) -> None:
        super().__init__()
        *hidden, last = pairwise(sizes)
        self.hidden = nn.ModuleList(nn.Linear(*size) for size in hidden)
        self.last = nn.Linear(*last, bias=last_bias)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(end_dim=-2)  # on more axes, an in-place ReLU costs extra copies
        for layer in self.hidden:
            rows = by_fastest_library(layer, rows).relu_()
        return by_fastest_library(self.last, rows).unflatten(0, inputs.shape[:-1])


class ConditionedMLP(nn.Module):
    """An MLP on [x, z], with its first layer split so that each x and each z passes it once."""

    def __init__(self, x: int, z: int, *sizes: int, last_bias: bool = True) -> None:
        super().__init__()
        self.split = (x, z)
        self.first = nn.Linear(x + z, sizes[0])
        self.rest = MLP(*sizes, last_bias=last_bias)

    def forward(self, x: Tensor, z: Tensor, added: Tensor | None = None) -> Tensor:
        """x (tasks, points, x) and z (..., tasks, z) give (..., tasks, points, outputs).

        Anything `added` (..., tasks, width) joins the first layer.
        """
        x_weight, z_weight = self.first.weight.split(self.split, dim=1)
        per_point = nn.functional.linear(x, x_weight)
        per_task = nn.functional.linear(z, z_weight, self.first.bias).unsqueeze(-2)
        if added is not None:
            per_task = per_task + added.unsqueeze(-2)
        has_draws = per_task.ndim > 3 and x.shape[:-2] == z.shape[-2:-1]
        if has_draws and x.is_cpu and not torch.is_grad_enabled():
            return self.in_blocks(per_point, per_task)
        return self.from_parts(per_point, per_task)

    def from_parts(self, per_point: Tensor, per_task: Tensor) -> Tensor:
        return self.rest((per_point + per_task).relu_())

    def in_blocks(self, per_point: Tensor, per_task: Tensor) -> Tensor:
        """The same, a few points at a time. With many draws of z it is faster, and far smaller."""
        points = max(1, CACHED_ROWS // per_task.shape[:-3].numel())
        tasks = max(1, points // max(1, per_point.shape[1]))
        outputs = [
            torch.cat([self.from_parts(block, of_z) for block in of_x.split(points, dim=1)], dim=-2)
            for of_x, of_z in zip(per_point.split(tasks), per_task.split(tasks, -3), strict=True)
        ]
        return torch.cat(outputs, dim=-3)
