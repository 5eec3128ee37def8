"""A joint Gaussian over targets, as a chain of conditional ones."""

import torch
from torch import Tensor
from torch.distributions import Distribution, Independent, MultivariateNormal, Normal

from baselines.blocks.posteriors import cholesky, solve
from benchmark.contracts import Points


def chain(mean: Tensor, factor: Tensor, target: Points) -> Distribution:
    """Each target given those before it, from each output's mean and Cholesky factor.

    `mean` is (y, tasks, points) and `factor` (y, tasks, points, points).
    """
    mask = target.mask.to(mean.dtype)
    factor = factor * mask.unsqueeze(-1) * mask.unsqueeze(-2) + (1 - mask).diag_embed()
    surprises = solve(factor, ((target.y.movedim(-1, 0) - mean) * mask).unsqueeze(-1))
    mean = mean + (factor.tril(diagonal=-1) @ surprises).squeeze(-1)
    return by_point(mean, factor.diagonal(dim1=-2, dim2=-1), like=target.y)


def gaussian_chain(mean: Tensor, covariance: Tensor, noise: Tensor, target: Points) -> Distribution:
    """The same from a covariance, to which the noise variances (y, tasks, points) are added."""
    rows = target.mask.unsqueeze(-1)
    plus = noise.where(target.mask > 0, 1)
    return chain(mean, cholesky(covariance * rows * rows.mT, plus), target)


def gaussian_process_chain(
    covariance: Tensor, noise: Tensor, mean: Tensor, context: Points, target: Points
) -> Distribution:
    """The same for a GP, from its prior over the context's slots followed by the target's.

    `covariance` is (y, tasks, slots, slots), `mean` (y, tasks, slots) and `noise` (y, tasks, 1).
    """
    parts = zip(vars(context).values(), vars(target).values(), strict=True)
    points = Points(*(torch.cat(pair, dim=1) for pair in parts))
    rows = points.mask.unsqueeze(-1)
    whole = chain(mean, cholesky(covariance * rows * rows.mT, plus=noise), points)
    mean, sd = (each[:, context.slots :].movedim(-1, 0) for each in (whole.mean, whole.stddev))
    return by_point(mean, sd, like=target.y)


def block_chain(mean: Tensor, covariance: Tensor, target: Points) -> Distribution:
    """The same from one Gaussian (tasks, points × y) over all the outputs of all the targets."""
    shape = target.y.shape[1:]
    rows = target.mask.repeat_interleave(shape[1], dim=1).unsqueeze(-1)
    factor = cholesky(covariance * rows * rows.mT, plus=1 - rows[..., 0])
    surprises = solve(factor, (target.y.flatten(1) - mean).unsqueeze(-1) * rows)
    own = factor.unflatten(1, shape).unflatten(-1, shape).diagonal(dim1=1, dim2=3).movedim(-1, 1)
    from_earlier = (factor @ surprises).unflatten(1, shape) - own @ surprises.unflatten(1, shape)
    mean = mean.unflatten(1, shape) + from_earlier[..., 0]
    return MultivariateNormal(mean, scale_tril=own, validate_args=False)


def by_point(mean: Tensor, sd: Tensor, like: Tensor) -> Distribution:
    """Independent Gaussians (tasks, points, y), from values (y, tasks, points)."""
    mean, sd = (each.movedim(0, -1).to(like.dtype) for each in (mean, sd))
    return Independent(Normal(mean, sd, validate_args=False), 1, validate_args=False)
