"""Multi-layer perceptrons, and the sizes that all methods share."""

from itertools import pairwise

from pydantic import Field
from torch import Tensor, nn

from benchmark.contracts import MethodSettings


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
            rows = layer(rows).relu_()
        return self.last(rows).unflatten(0, inputs.shape[:-1])


class ConditionedMLP(nn.Module):
    """An MLP on [x, z], with its first layer split so that each x and each z passes it once."""

    def __init__(self, x: int, z: int, *sizes: int, last_bias: bool = True) -> None:
        super().__init__()
        self.split = (x, z)
        self.first = nn.Linear(x + z, sizes[0])
        self.rest = MLP(*sizes, last_bias=last_bias)

    def forward(self, x: Tensor, z: Tensor) -> Tensor:
        """x (tasks, points, x) and z (..., tasks, z) give (..., tasks, points, outputs)."""
        x_weight, z_weight = self.first.weight.split(self.split, dim=1)
        per_point = nn.functional.linear(x, x_weight)
        per_task = nn.functional.linear(z, z_weight, self.first.bias)
        return self.rest((per_point + per_task.unsqueeze(-2)).relu_())
