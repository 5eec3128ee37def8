"""One step of trust-region policy optimisation. Schulman et al., ICML 2015."""

from collections.abc import Callable

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.utils import parameters_to_vector

from benchmark.contracts import Settings

CONJUGATE_STEPS = 10
SHRINK, TRIES = 0.8, 15  # of the line search


class TrustRegionSettings(Settings):
    max_kl: float = Field(0.01, gt=0)
    """The most that an update may change the adapted policies, per action dimension."""
    damping: float = Field(1e-5, ge=0)
    """Added to the diagonal of the KL's Hessian."""


def trust_region_step(
    loss_and_kl: Callable[[], tuple[Tensor, Tensor]],
    parameters: list[Tensor],
    settings: TrustRegionSettings,
) -> Tensor:
    """Lower the loss within the KL's limit, or else change nothing. Returns the loss reached."""

    def gradient(value: Tensor, create_graph: bool = False) -> Tensor:
        parts = torch.autograd.grad(value, parameters, retain_graph=True, create_graph=create_graph)
        return torch.cat([part.flatten() for part in parts])

    def times_hessian(vector: Tensor) -> Tensor:
        return gradient(kl_gradient @ vector) + settings.damping * vector

    loss, kl = loss_and_kl()
    kl_gradient = gradient(kl, create_graph=True)
    direction = conjugate_gradients(times_hessian, gradient(loss))
    step = direction * (2 * settings.max_kl / (direction @ times_hessian(direction))).sqrt()
    with torch.no_grad():
        start = parameters_to_vector(parameters)
        for attempt in range(TRIES):
            assign(parameters, start - SHRINK**attempt * step)
            new_loss, new_kl = loss_and_kl()
            if new_loss < loss and new_kl < settings.max_kl:
                return new_loss
        assign(parameters, start)
    return loss.detach()


def conjugate_gradients(times_matrix: Callable[[Tensor], Tensor], target: Tensor) -> Tensor:
    """Approximately solve Ax = target, for a positive definite A."""
    x, residual, direction = torch.zeros_like(target), target, target
    for _ in range(CONJUGATE_STEPS):
        error = residual @ residual
        if error < 1e-10 * (target @ target):
            break
        product = times_matrix(direction)
        length = error / (direction @ product)
        x, residual = x + length * direction, residual - length * product
        direction = residual + (residual @ residual) / error * direction
    return x


def assign(parameters: list[Tensor], vector: Tensor) -> None:
    parts = vector.split([parameter.numel() for parameter in parameters])
    for parameter, part in zip(parameters, parts, strict=True):
        parameter.copy_(part.view_as(parameter))
