"""Noisy surfaces over 2-D inputs, drawn from one Gaussian process with an RBF kernel."""

import math

import torch
from torch import Generator, Tensor
from torch.distributions import Independent, Normal

from baselines.blocks.posteriors import cholesky, exact_posterior
from benchmark.contracts import Evaluation, Prediction, Shapes
from benchmark.tasks._synthetic import Synthetic

LENGTH_SCALE = 0.25 * math.sqrt(2)
NOISE_VARIANCE = 0.05


class GPSurfaces(Synthetic):
    shapes = Shapes(x=2, y=1)

    def values(self, x: Tensor, generator: Generator) -> Tensor:
        factor = cholesky(covariance(x, x), plus=x.new_full((1,), NOISE_VARIANCE))
        return factor @ torch.empty_like(x[..., :1]).normal_(generator=generator)

    def oracle(self, evaluation: Evaluation) -> Prediction:
        """The posterior of that GP. It has no secret, so a learner can reach this one."""
        context, x = evaluation.context, evaluation.points.x.double()
        k_ct = covariance(context.x.double(), x)
        mean, variance = exact_posterior(
            k_cc=k_ct[..., : context.slots],
            k_ct=k_ct,
            k_tt=x.new_ones(1),
            noise=x.new_full((1,), NOISE_VARIANCE),
            y=context.y[..., 0].double(),
            mask=context.mask.double(),
        )
        return Independent(Normal(mean.unsqueeze(-1), variance.sqrt().unsqueeze(-1)), 1)


def covariance(left: Tensor, right: Tensor) -> Tensor:
    return (torch.cdist(left, right).square() / (-2 * LENGTH_SCALE**2)).exp()
