"""How good a prediction is at each point. Labels are (tasks, points, y)."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.distributions import (
    Distribution,
    Independent,
    MixtureSameFamily,
    MultivariateNormal,
    Normal,
)

from benchmark.contracts import Prediction
from benchmark.train.seeding import global_stream

COVERED = (20, 40, 60, 80, 90, 95)  # per cent
DRAWS = 199  # which leave a label 200 ranks, so that each central interval holds a whole number
PAIRS_AT_ONCE = 1 << 16  # which fit a processor's cache


def mean_of(prediction: Prediction) -> Tensor:
    return prediction.mean if isinstance(prediction, Distribution) else prediction


def point_scores(prediction: Prediction, y: Tensor, by_output: bool = False) -> dict[str, Tensor]:
    """The squared error and ln p: of whole points (tasks, points), or else of each output."""
    mean = mean_of(prediction)
    if mean.shape != y.shape:
        raise ValueError(f"`predict` gave shape {tuple(mean.shape)}; y has {tuple(y.shape)}.")
    errors = (mean - y).square()
    scores = {"mse": errors if by_output else errors.mean(dim=-1)}
    if isinstance(prediction, Distribution):
        density = marginal_log_prob if by_output else log_prob
        scores["log_likelihood"] = density(prediction, y)
    return scores


def log_prob(prediction: Distribution, y: Tensor) -> Tensor:
    """Of all the outputs of a point together: (tasks, points)."""
    return prediction.log_prob(y).reshape(*y.shape[:2], -1).sum(dim=-1)


def calibration_scores(prediction: Prediction, y: Tensor) -> dict[str, Tensor]:
    """The CRPS of each output, and whether its central intervals hold its label."""
    if not isinstance(prediction, Distribution):
        return {}
    if mixture := as_gaussians(prediction):
        crps, chance_below = crps_of_gaussians(y, *mixture), marginal_cdf(prediction, y)
    else:
        try:
            crps, chance_below = from_draws(prediction, y)
        except NotImplementedError:  # a user's own distribution need not draw
            return {}
    narrowest = (2 * chance_below - 1).abs()
    return {"crps": crps} | {f"coverage_{each}": narrowest <= each / 100 for each in COVERED}


def marginal_cdf(prediction: Distribution, y: Tensor) -> Tensor:
    return marginal(
        prediction, y, "cdf", lambda log_weights, each: (log_weights.exp() * each).sum(-2)
    )


def marginal_log_prob(prediction: Distribution, y: Tensor) -> Tensor:
    return marginal(
        prediction, y, "log_prob", lambda log_weights, each: (log_weights + each).logsumexp(-2)
    )


def marginal(
    prediction: Distribution, y: Tensor, function: str, mix: Callable[[Tensor, Tensor], Tensor]
) -> Tensor:
    """A function of each output's own distribution. `mix` joins components on the axis before."""
    if isinstance(prediction, MixtureSameFamily) and prediction.event_shape:
        parts = marginal(prediction.component_distribution, y.unsqueeze(-2), function, mix)
        return mix(prediction.mixture_distribution.logits.unsqueeze(-1), parts)
    if isinstance(prediction, Independent):
        return marginal(prediction.base_dist, y, function, mix)
    if isinstance(prediction, MultivariateNormal):
        prediction = Normal(prediction.mean, prediction.stddev, validate_args=False)
    return getattr(prediction, function)(y)


def as_gaussians(prediction: Distribution) -> list[Tensor] | None:
    """The weights, means and sds (tasks, points, y, K) of each output's Gaussian components."""

    def is_gaussian(each: Distribution) -> bool:
        inner = each.base_dist if isinstance(each, Independent) else each
        return isinstance(inner, Normal | MultivariateNormal)

    if is_gaussian(prediction):
        mean, sd = prediction.mean.unsqueeze(-1), prediction.stddev.unsqueeze(-1)
        return [torch.ones_like(mean), mean, sd]
    if isinstance(prediction, MixtureSameFamily) and is_gaussian(prediction.component_distribution):
        weights, parts = prediction.mixture_distribution.probs, prediction.component_distribution
        if prediction.event_shape:
            return torch.broadcast_tensors(weights.unsqueeze(-2), parts.mean.mT, parts.stddev.mT)
        return torch.broadcast_tensors(weights, parts.mean, parts.stddev)
    return None


def crps_of_gaussians(y: Tensor, weights: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
    """E|Y − y| − E|Y − Y'| / 2, in the closed form of Grimit et al. (QJRMS, 2006)."""
    count = mean.shape[-1]
    error = (weights * mean_absolute(mean - y.unsqueeze(-1), sd)).sum(dim=-1)
    with_itself = (weights.square() * sd).sum(dim=-1) / math.sqrt(math.pi)
    first, second = torch.triu_indices(count, count, offset=1, device=y.device)
    rows = (each.reshape(-1, count).T.contiguous() for each in (weights, mean, sd.square()))
    blocks = (each.split(max(1, PAIRS_AT_ONCE // max(1, len(first))), dim=1) for each in rows)
    with_others = [
        (w[first] * w[second] * mean_absolute(m[first] - m[second], (v[first] + v[second]).sqrt()))
        .sum(dim=0)
        for w, m, v in zip(*blocks, strict=True)
    ]  # fmt: skip
    return error - with_itself - torch.cat(with_others).view_as(error)


def mean_absolute(mean: Tensor, sd: Tensor) -> Tensor:
    """E|X| of a Gaussian X."""
    z = mean / (math.sqrt(2) * sd)
    return mean * z.erf() + math.sqrt(2 / math.pi) * sd * (-z.square()).exp()


def from_draws(prediction: Distribution, y: Tensor) -> tuple[Tensor, Tensor]:
    """Unbiased estimates of the CRPS, and of the chance of lying below y."""
    with global_stream("draws"):
        draws = prediction.sample(torch.Size([DRAWS]))
    crps = (draws - y).abs().mean(dim=0) - (draws - draws.roll(1, dims=0)).abs().mean(dim=0) / 2
    return crps, ((draws < y).sum(dim=0) + 0.5) / (DRAWS + 1)
