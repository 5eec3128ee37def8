"""`gp` and `bayes_gp`, against plain quadrature on a dense grid."""

import numpy as np
import pytest
import torch
from scipy import special, stats
from support import make_method

from benchmark.config.settings import resolve
from benchmark.contracts import Points, Shapes
from benchmark.errors import UserError


def rbf(left, right, length):
    return np.exp(-((left[:, None] - right) ** 2) / 2 / length**2)


def by_quadrature(x, y, count, lengths, scales, noises):
    """The mean, sd, log density and CDF at the later points. Each axis is (values, log weights)."""
    variance, noise = (each.reshape(-1, 1, 1) ** 2 for each in np.meshgrid(scales[0], noises[0]))
    log_prior, found = np.add(*np.meshgrid(scales[1], noises[1])).ravel(), []
    for length, log_weight in zip(*lengths, strict=True):
        covariance = variance * rbf(x[:count], x[:count], length) + noise * np.eye(count)
        cross, inverse = variance * rbf(x[:count], x[count:], length), np.linalg.inv(covariance)
        evidence = -(inverse @ y[:count] @ y[:count] + np.linalg.slogdet(covariance)[1]) / 2
        spread = (variance + noise)[:, 0] - (cross * (inverse @ cross)).sum(axis=1)
        mean = np.einsum("nc,nct->nt", inverse @ y[:count], cross)
        found.append((evidence + log_prior + log_weight, mean, spread))
    log_weights, means, spreads = map(np.concatenate, zip(*found, strict=True))
    weights, spreads = special.softmax(log_weights), spreads.clip(1e-12)
    mean = weights @ means
    density = weights @ stats.norm.pdf(y[count:], means, np.sqrt(spreads))
    below = weights @ stats.norm.cdf(y[count:], means, np.sqrt(spreads))
    return mean, np.sqrt(weights @ (spreads + means**2) - mean**2), np.log(density), below


def log_normal(median, count):
    z = np.linspace(-3.5, 3.5, count)
    return median * np.exp(1.5 * z), -(z**2) / 2


def uniform(low, high, count):
    return low + (high - low) * (np.arange(count) + 0.5) / count, np.zeros(count)


GRIDS = {
    "gp": (log_normal(1, 90), log_normal(1, 30), log_normal(0.1, 30)),
    "bayes_gp": (uniform(0.1, 0.6, 100), uniform(0.1, 1, 60), (np.array([0.02]), np.zeros(1))),
}


@pytest.mark.parametrize("count", [1, 3, 8, 20])
@pytest.mark.parametrize("name", GRIDS)
def test_the_prediction_is_that_of_a_dense_grid(name, count):
    rng = np.random.default_rng(count)
    x = rng.uniform(-2, 2, count + 20)
    y = rng.multivariate_normal(0 * x, 0.7**2 * rbf(x, x, 0.4) + 0.02**2 * np.eye(len(x)))
    mean, sd, density, below = by_quadrature(x, y, count, *GRIDS[name])

    points = Points.of(*(torch.tensor(each).view(1, -1, 1) for each in (x, y)))
    found = make_method(name, Shapes(1, 1)).predict(points[:, :count], points.x[:, count:])
    assert np.abs((found.mean.flatten().numpy() - mean) / sd).max() < 0.15
    # The tolerances are those of 48 components, each of which stands for 2% of the posterior.
    assert found.log_prob(points.y[:, count:]).mean() == pytest.approx(density.mean(), abs=0.06)
    assert found.cdf(points.y[:, count:]).flatten().numpy() == pytest.approx(below, abs=0.04)


def test_the_bayes_gp_refuses_curves_of_other_ranges():
    with pytest.raises(UserError, match="usual ranges"):
        resolve("gp_curves", "bayes_gp", "smoke", {"length_scales": [1, 2]})
