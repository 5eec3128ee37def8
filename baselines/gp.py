"""A plain Gaussian process with an RBF kernel, fitted anew to each context. Nothing is trained.

Rasmussen and Williams, "Gaussian Processes for Machine Learning", 2006, sections 2.2 and 5.4.
"""

import math
from collections.abc import Callable

import torch
from pydantic import Field
from torch import Tensor
from torch.distributions import Distribution

from baselines.blocks.chains import by_point, gaussian_process_chain
from baselines.blocks.posteriors import exact_posterior
from benchmark.contracts import Method, MethodSettings, Points

TYPICAL = {"length_scale": 1.0, "scale": 1.0, "noise_sd": 0.1}  # for data of about unit size
REACH = 6.0  # of the search, in natural logarithms either side of those
GRID, ROUNDS = 7, 4


class GPSettings(MethodSettings):
    hyperprior_sd: float = Field(1.5, gt=0)
    """Of the log-normal prior on each hyperparameter. A large one gives maximum likelihood."""


class GP(Method):
    """Each output has its own hyperparameters. It computes in float64, on (y, tasks, ...)."""

    settings: GPSettings
    label = "GP"

    def predict(self, context: Points, x: Tensor) -> Distribution:
        length_scale, variance, noise = self.fitted(context)
        k_cc, k_ct = (
            covariance(context.x, each, length_scale, variance) for each in (context.x, x)
        )
        y, mask = context.y.double().movedim(-1, 0), context.mask.double()
        mean, spread = exact_posterior(k_cc, k_ct, variance, noise, y, mask)
        return by_point(mean, spread.sqrt(), like=x)

    def predict_in_turn(self, context: Points, target: Points) -> Distribution:
        length_scale, variance, noise = self.fitted(context)
        x = torch.cat([context.x, target.x], dim=1)
        prior = covariance(x, x, length_scale, variance)
        return gaussian_process_chain(
            prior, noise, prior.new_zeros(prior.shape[:-1]), context, target
        )

    def fitted(self, context: Points) -> tuple[Tensor, Tensor, Tensor]:
        """The most probable length scale, variance and noise variance, each (y, tasks, 1)."""
        tasks, _, outputs = context.y.shape

        def profile(candidates: Tensor) -> Tensor:
            found = [self.given_length_scale(context, each)[1] for each in candidates.unbind(-2)]
            return torch.stack(found, dim=-1)

        log_length, _ = maximised(profile, context.x.new_zeros(outputs, tasks, 1).double())
        log_sds, _ = self.given_length_scale(context, log_length)
        return TYPICAL["length_scale"] * log_length.exp(), *variances(log_sds)

    def given_length_scale(self, context: Points, log_length: Tensor) -> tuple[Tensor, Tensor]:
        """The best scale and noise, and the log posterior there. All are relative to TYPICAL."""
        rows = context.mask.double().unsqueeze(-1)
        length_scale = TYPICAL["length_scale"] * log_length.exp()
        correlation = covariance(context.x, context.x, length_scale, rows.new_ones(1, 1, 1))
        # In its eigenvectors Eq. 5.8 is a sum, and cheap for any scale and noise. Padding gets the
        # eigenvalue -1, which sets it apart.
        padding = (1 - rows).squeeze(-1).diag_embed()
        values, vectors = torch.linalg.eigh(correlation * rows * rows.mT - padding)
        y = context.y.double().movedim(-1, 0).unsqueeze(-1) * rows
        squares, is_real = (vectors.mT @ y).square().mT, (values > -0.5).unsqueeze(-2)

        def log_posterior(log_sds: Tensor) -> Tensor:
            variance, noise = variances(log_sds)
            total = variance * values.relu().unsqueeze(-2) + noise
            misfit = ((squares / total + total.log()) * is_real).sum(dim=-1)
            distance = log_sds.square().sum(dim=-1) + log_length.square()
            return -(misfit + distance / self.settings.hyperprior_sd**2) / 2

        return maximised(log_posterior, log_length.new_zeros(*log_length.shape[:2], 2))


def variances(log_sds: Tensor) -> tuple[Tensor, Tensor]:
    scale, noise_sd = log_sds.exp().chunk(2, dim=-1)
    return (TYPICAL["scale"] * scale).square(), (TYPICAL["noise_sd"] * noise_sd).square()


def covariance(left: Tensor, right: Tensor, length_scale: Tensor, variance: Tensor) -> Tensor:
    distance = torch.cdist(left.double(), right.double())
    return variance.unsqueeze(-1) * (-(distance / length_scale.unsqueeze(-1)).square() / 2).exp()


def maximised(function: Callable[[Tensor], Tensor], centre: Tensor) -> tuple[Tensor, Tensor]:
    """The best point (..., d) and value, by ever finer grids. It is given (..., candidates, d)."""
    axis = torch.linspace(-1, 1, GRID, dtype=centre.dtype, device=centre.device)
    offsets = torch.cartesian_prod(*[axis] * centre.shape[-1]).view(-1, centre.shape[-1])
    for level in range(ROUNDS):
        candidates = centre.unsqueeze(-2) + REACH * math.pow(2 / (GRID - 1), level) * offsets
        best, place = function(candidates).max(dim=-1)
        centre = candidates.take_along_dim(place[..., None, None], dim=-2).squeeze(-2)
    return centre, best
