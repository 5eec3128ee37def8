"""Diagonal Gaussians from network outputs, and draws from them."""

import torch
from torch import Generator, Tensor
from torch.distributions import Normal
from torch.nn.functional import softplus


def gaussian(outputs: Tensor, min_sd: float, sd_offset: float = 0.0) -> Normal:
    """Read the last axis as means, then unconstrained standard deviations."""
    mean, raw_sd = outputs.chunk(2, dim=-1)
    # Validation would read tensors on the host, and raise on a run that has diverged.
    return Normal(mean, min_sd + softplus(raw_sd + sd_offset), validate_args=False)


def latent(outputs: Tensor) -> Normal:
    """q(z | set), whose sd starts near 0.05.

    Started at softplus(0) = 0.7, noise drowns what an untrained encoder says of the task, and
    the decoder can learn to ignore z for good.
    """
    return gaussian(outputs, min_sd=1e-3, sd_offset=-3.0)


def bounded_latent(outputs: Tensor) -> Normal:
    """q(z | set) with an sd between 0.1 and 1, as in Kim et al. (2019)."""
    mean, raw_sd = outputs.chunk(2, dim=-1)
    return Normal(mean, 0.1 + 0.9 * raw_sd.sigmoid(), validate_args=False)


def sample(normal: Normal, noise: Generator) -> Tensor:
    """One reparameterised draw. `Normal.rsample` would use the global generator."""
    return normal.loc + normal.scale * _standard_normal(normal.loc.shape, normal.loc, noise)


def sample_for_prediction(normal: Normal, count: int, noise: Generator) -> Tensor:
    """Draw (count, ..., tasks, z) from Gaussians (..., tasks, z).

    Tasks share their noise, so a prediction does not depend on the batch around it. Draws come
    in opposite pairs, which cancels most of the sampling error of the predictive mean.
    """
    *leading, _, size = normal.loc.shape
    half = _standard_normal(((count + 1) // 2, *leading, 1, size), normal.loc, noise)
    return normal.loc + normal.scale * torch.cat([half, -half])[:count]


def _standard_normal(shape: tuple[int, ...], like: Tensor, noise: Generator) -> Tensor:
    return torch.randn(shape, generator=noise, device=like.device, dtype=like.dtype)
