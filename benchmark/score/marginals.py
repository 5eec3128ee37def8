"""What a predictive distribution says of each output alone. Tensors are (tasks, points, y)."""

import math
from collections.abc import Callable

from torch import Tensor
from torch.distributions import Distribution

from benchmark.score.point_scores import log_prob, marginal_cdf

BISECTIONS = 50


def quantile(prediction: Distribution, level: float) -> Tensor:
    mean, sd = prediction.mean.double(), prediction.stddev.double()
    return bisected(lambda y: marginal_cdf(prediction, y), mean, sd, level)


def quantile_of_mixture(prediction: Distribution, level: float) -> Tensor:
    """A quantile (points, y) of the equal mixture of the tasks' predictions."""

    def cdf(y: Tensor) -> Tensor:
        return marginal_cdf(prediction, y.unsqueeze(0)).mean(dim=0)

    return bisected(cdf, *moments_of_mixture(prediction), level)


def bisected(cdf: Callable[[Tensor], Tensor], mean: Tensor, sd: Tensor, level: float) -> Tensor:
    reach = sd / min(level, 1 - level) ** 0.5  # by Chebyshev's inequality
    low, high = mean - reach, mean + reach
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        is_below = cdf(middle) < level
        low, high = middle.where(is_below, low), high.where(is_below, middle)
    return (low + high) / 2


def moments_of_mixture(prediction: Distribution) -> tuple[Tensor, Tensor]:
    """The mean and the sd (points, y) of the equal mixture of the tasks' predictions."""
    means = prediction.mean.double()
    variance = prediction.stddev.double().square().mean(dim=0) + means.var(dim=0, correction=0)
    return means.mean(dim=0), variance.sqrt()


def log_prob_of_mixture(prediction: Distribution, y: Tensor) -> Tensor:
    """ln p (points,) of y (points, y), all its outputs together, under that mixture."""
    tasks = len(prediction.mean)
    each = log_prob(prediction, y.expand(tasks, -1, -1))
    return each.double().logsumexp(dim=0) - math.log(tasks)
