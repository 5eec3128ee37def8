"""A Gaussian process with an RBF kernel, whose hyperparameters are integrated out by quadrature.

Rasmussen and Williams, "Gaussian Processes for Machine Learning", 2006, sections 2.2 and 5.2.
Nothing is trained. Each output has its own hyperparameters, so tensors are (y, tasks, ...).
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor
from torch.distributions import Categorical, Distribution, MixtureSameFamily, Normal

from benchmark.contracts import Method, MethodSettings, Points

TYPICAL_NOISE_SD = 0.1  # beside a length scale and a scale of 1, for data of about unit size
LOG_RATIOS = torch.linspace(-9, 3, 36, dtype=torch.float64)  # of the noise's sd to the scale
HERMITE = torch.from_numpy(np.array(np.polynomial.hermite_e.hermegauss(5)))
NEWTON_STEPS, LOG_SCALES = 4, (-8, 8)
NEGLIGIBLE = 7  # a node this far below the best, in log density
COMPONENTS = 48


class GPSettings(MethodSettings):
    hyperprior_sd: float = Field(1.5, gt=0)
    """Of the log-normal prior on each hyperparameter."""


class Spectrum(NamedTuple):
    """The context's correlations (y, tasks, length scales, ...), in their eigenvectors."""

    log_length: Tensor
    values: Tensor
    vectors: Tensor
    y: Tensor
    is_real: Tensor

    def misfit_and_volume(self, ratio: Tensor) -> tuple[Tensor, Tensor]:
        """yᵀK⁻¹y and ln|K| of Eq. 5.8, at a scale of 1 and each of these noise variances."""
        total = self.values.unsqueeze(-1) + ratio
        misfit = self.y.square().unsqueeze(-2) @ total.reciprocal()
        return misfit.squeeze(-2), (self.is_real.unsqueeze(-2) @ total.log()).squeeze(-2)


class Nodes(NamedTuple):
    """Those of the quadrature: (y, tasks, length scales, nodes)."""

    log_weight: Tensor
    variance: Tensor
    noise: Tensor


class GP(Method):
    settings: GPSettings
    label = "GP"
    log_lengths = (-6.0, 6.0)
    grids: tuple[int, ...] = (9, 9, 12)
    """Length scales in each grid, which covers what the one before it left plausible."""

    def predict(self, context: Points, x: Tensor) -> Distribution:
        """The mixture of Eq. 2.25 and 2.26 over evenly spaced quantiles of the posterior."""
        spectrum, nodes = self.posterior(context)
        shares = nodes.log_weight.flatten(2).softmax(dim=-1).cumsum(dim=-1)
        levels = (torch.arange(COMPONENTS).to(shares) + 0.5) / COMPONENTS
        chosen = torch.searchsorted(shares, levels.repeat(*shares.shape[:2], 1))
        variance, noise = (each.flatten(2).gather(-1, chosen).unsqueeze(-1) for each in nodes[1:])
        distance = torch.cdist(context.x.double(), x.double())
        mean = explained = distance.new_zeros(())
        for place, of_length in enumerate(zip(*(each.unbind(2) for each in spectrum), strict=True)):
            log_length, values, vectors, y, _ = of_length
            cross = vectors.mT @ (correlation(distance, log_length) * context.mask.unsqueeze(-1))
            is_here = (chosen // nodes.noise.shape[-1] == place).unsqueeze(-1)
            gains = is_here / (values.unsqueeze(-2) + noise / variance)
            mean = mean + (gains * y.unsqueeze(-2)) @ cross
            explained = explained + gains @ cross.square()
        sd = (variance * (1 - explained).relu() + noise).sqrt()
        mean, sd = (each.permute(1, 3, 0, 2).to(x.dtype).contiguous() for each in (mean, sd))
        choice = Categorical(logits=mean.new_zeros(COMPONENTS), validate_args=False)
        parts = Normal(mean, sd, validate_args=False)
        return MixtureSameFamily(choice.expand(mean.shape[:-1]), parts, validate_args=False)

    def posterior(self, context: Points) -> tuple[Spectrum, Nodes]:
        tasks, _, outputs = context.y.shape
        low, high = (
            context.x.new_full((outputs, tasks, 1), end).double() for end in self.log_lengths
        )
        for count in self.grids:
            spacing = (high - low) / count
            log_length = low + spacing * (torch.arange(count).to(low) + 0.5)
            nodes = self.nodes(spectrum := spectrum_of(context, log_length))
            evidence = nodes.log_weight.logsumexp(dim=-1)
            is_out = evidence < evidence.amax(dim=-1, keepdim=True) - NEGLIGIBLE
            first = log_length.masked_fill(is_out, math.inf).amin(dim=-1, keepdim=True)
            last = log_length.masked_fill(is_out, -math.inf).amax(dim=-1, keepdim=True)
            low, high = low.maximum(first - spacing), high.minimum(last + spacing)
        return spectrum, nodes

    def nodes(self, spectrum: Spectrum) -> Nodes:
        """A grid of ratios of noise to scale, each with Gauss–Hermite nodes of u = ln scale."""
        precision, log_ratio = self.settings.hyperprior_sd**-2, LOG_RATIOS.to(spectrum.y)
        misfit, volume = spectrum.misfit_and_volume((2 * log_ratio).exp())
        count = spectrum.is_real.sum(dim=-1, keepdim=True)
        offset = log_ratio - math.log(TYPICAL_NOISE_SD)
        mode = (misfit / count.clamp(min=1)).log().div(2).clamp(-4, 4)
        for _ in range(NEWTON_STEPS):
            fit = misfit * (-2 * mode).exp()
            curvature = 2 * (fit + precision)
            slope = fit - count - precision * (2 * mode + offset)
            mode = (mode + (slope / curvature).clamp(-2, 2)).clamp(*LOG_SCALES)
        z, weight = HERMITE.to(mode).view(2, -1, 1, 1, 1, 1)
        u = mode + z * curvature.rsqrt()
        variance = (2 * u).exp()
        distance = u.square() + (u + offset).square() + spectrum.log_length.unsqueeze(-1).square()
        log_density = -(misfit / variance + 2 * count * u + volume + precision * distance) / 2
        log_weight = log_density + weight.log() + (z.square() - curvature.log()) / 2
        found = log_weight, variance, variance * (2 * log_ratio).exp()
        return Nodes(*(each.movedim(0, -1).flatten(-2) for each in found))


def spectrum_of(context: Points, log_length: Tensor) -> Spectrum:
    """Padding gets the eigenvalue −1, which sets it apart."""
    x, rows = context.x.double().unsqueeze(1), context.mask.double()[:, None, :, None]
    matrix = correlation(torch.cdist(x, x), log_length) * (rows * rows.mT)
    values, vectors = torch.linalg.eigh(matrix - (1 - rows[..., 0]).diag_embed())
    y = context.y.double().movedim(-1, 0)[:, :, None, :, None] * rows
    is_real = (values > -0.5).double()
    return Spectrum(log_length, values.relu(), vectors, (vectors.mT @ y).squeeze(-1), is_real)


def correlation(distance: Tensor, log_length: Tensor) -> Tensor:
    exponent = distance.square() * (-0.5 * (-2 * log_length).exp())[..., None, None]
    return exponent.clamp_(min=-60).exp_()  # numbers that underflow take the CPU far longer
