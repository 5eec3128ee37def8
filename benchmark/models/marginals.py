"""What a predictive distribution says of each output alone. Tensors are (tasks, points, y)."""

import math

from torch import Tensor
from torch.distributions import Distribution, Independent, MixtureSameFamily, Normal
from torch.distributions import MultivariateNormal as JointNormal

BISECTIONS = 50


def marginal_cdf(prediction: Distribution, y: Tensor) -> Tensor:
    if isinstance(prediction, MixtureSameFamily) and prediction.event_shape:
        parts = marginal_cdf(prediction.component_distribution, y.unsqueeze(-2))
        return (prediction.mixture_distribution.probs.unsqueeze(-1) * parts).sum(dim=-2)
    if isinstance(prediction, Independent):
        return marginal_cdf(prediction.base_dist, y)
    if isinstance(prediction, JointNormal):
        return Normal(prediction.mean, prediction.stddev).cdf(y)
    return prediction.cdf(y)


def quantile_of_mixture(prediction: Distribution, level: float) -> Tensor:
    """A quantile (points, y) of the equal mixture of the tasks' predictions, by bisection."""
    mean, sd = moments_of_mixture(prediction)
    reach = sd / min(level, 1 - level) ** 0.5  # by Chebyshev's inequality
    low, high = mean - reach, mean + reach
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        is_below = marginal_cdf(prediction, middle.unsqueeze(0)).mean(dim=0) < level
        low, high = middle.where(is_below, low), high.where(is_below, middle)
    return (low + high) / 2


def moments_of_mixture(prediction: Distribution) -> tuple[Tensor, Tensor]:
    """The mean and the sd (points, y) of the equal mixture of the tasks' predictions."""
    means = prediction.mean.double()
    variance = prediction.stddev.double().square().mean(dim=0) + means.var(dim=0, correction=0)
    return means.mean(dim=0), variance.sqrt()


def log_prob_of_mixture(prediction: Distribution, y: Tensor) -> Tensor:
    """ln p (points,) of y (points, y), all its outputs together, under that mixture."""
    tasks, points, _ = prediction.mean.shape
    each = prediction.log_prob(y.expand(tasks, -1, -1)).reshape(tasks, points, -1).sum(dim=-1)
    return each.double().logsumexp(dim=0) - math.log(tasks)
