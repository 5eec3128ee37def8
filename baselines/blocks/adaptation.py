"""The inner loop of gradient-based meta-learning, for all tasks of a batch at once."""

from collections.abc import Callable

import torch
from pydantic import Field
from torch import Tensor

from baselines.blocks.likelihoods import squared_error
from baselines.blocks.networks import NetworkSettings
from benchmark.contracts import Points


class AdaptationSettings(NetworkSettings):
    inner_lr: float = Field(0.1, gt=0)
    """The rate of gradient descent on the context's mean squared error."""
    inner_steps: int = Field(1, ge=1, le=100)
    """Steps of that descent, in training and in testing."""


def adapt(
    model: Callable[[Tensor, list[Tensor]], Tensor],
    values: list[Tensor],
    context: Points,
    settings: AdaptationSettings,
    steps: int | None = None,
) -> list[Tensor]:
    """Fit `model(x, values)` to the context, where each value has one row per task.

    While gradients are on, the result is differentiable through the descent (second order).
    """
    meta_training = torch.is_grad_enabled()
    with torch.enable_grad():
        for _ in range(steps or settings.inner_steps):
            if not meta_training:
                values = [value.detach().requires_grad_() for value in values]
            # Tasks share no row, so the gradient of the sum holds each task's own gradient.
            error = context.mean(squared_error(model(context.x, values), context.y)).sum()
            # Scaling the error is one product; scaling its gradients would be one per weight.
            moves = torch.autograd.grad(
                -settings.inner_lr * error, values, create_graph=meta_training
            )
            values = [value + move for value, move in zip(values, moves, strict=True)]
    return values
