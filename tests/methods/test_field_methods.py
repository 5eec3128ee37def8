"""The fitted GP, BNP, TNP-A, TNP-ND and the rivals for tables, against independent answers."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
import torch
from scipy import optimize, stats
from support import make_method
from torch.testing import assert_close

from baselines.tnp_a import TNPA
from benchmark.checks import methods
from benchmark.checks.miniatures import SmallMethod, make_points
from benchmark.contracts import Batch, Points, Shapes
from benchmark.train.seeding import generator


def test_tnp_a_in_turn_is_tnp_a_with_a_growing_context_for_its_first_target():
    method, context, target = make_method("tnp_a"), make_points(), make_points(seed=1)
    chain, alone = method.predict_in_turn(context, target), method.predict(context, target.x)
    assert_close(chain.log_prob(target.y)[:, 0], alone.log_prob(target.y)[:, 0])
    assert (chain.mean[:, 1:] != alone.mean[:, 1:]).all()


def test_the_contract_catches_a_joint_density_that_sees_its_own_label():
    class Leaky(TNPA):
        def predict_in_turn(self, context, target):
            return super().predict_in_turn(
                context, Points(target.x, target.y.roll(-1, 1), target.mask)
            )

    with pytest.raises(AssertionError, match="sees too much"):
        methods.check_a_joint_density_sees_only_the_labels_before_each_target(SmallMethod(Leaky))


def test_tnp_nds_chain_is_its_multivariate_gaussian():
    method, context, target = make_method("tnp_nd", min_sd=0.5), make_points(), make_points(seed=1)
    tokens = method.encode(context.pairs, target.x, context.mask.unsqueeze(1))
    factor = method.factor(tokens, target.mask.unsqueeze(1))
    joint = torch.distributions.MultivariateNormal(
        method.head(tokens).movedim(-1, 0), scale_tril=factor
    )
    found = method.predict_in_turn(context, target).log_prob(target.y).sum(dim=1)
    assert_close(found, joint.log_prob(target.y.movedim(-1, 0)).sum(dim=0))
    one = target[:, :1]
    assert_close(method.predict(context, one.x).stddev, method.predict_in_turn(context, one).stddev)


def test_bnps_bootstrap_keeps_the_inputs_and_is_drawn_from_real_points_only():
    method, points = make_method("bnp").eval(), make_points().masked(torch.arange(12) % 2 == 0)
    drawn = method.bootstrap(points, draws=200)
    assert_close(drawn.x[0, :6].sort(dim=0).values, points.x[0, ::2].sort(dim=0).values)
    counts = method.resampled_slots(drawn, 200)[:, ::3].flatten().bincount()
    assert len(counts) == 6
    assert stats.chisquare(counts).pvalue > 0.001
    assert drawn.y[::3, :6].std(dim=0).min() > 0


def rbf(left, right, length_scale, scale):
    return scale**2 * np.exp(-((left[:, None] - right) ** 2) / 2 / length_scale**2)


@pytest.mark.parametrize("seed", range(4))
def test_the_gp_finds_the_hyperparameters_that_scipy_does(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-2, 2, 40)
    y = rng.multivariate_normal(0 * x, rbf(x, x, 0.4, 0.7) + 0.05**2 * np.eye(40))

    def covariance(values, count=30):
        return rbf(x[:count], x[:count], *values[:2]) + values[2] ** 2 * np.eye(count)

    def loss(logs):
        prior = stats.norm(np.log([1, 1, 0.1]), 1.5).logpdf(logs).sum()
        return -prior - stats.multivariate_normal(cov=covariance(np.exp(logs))).logpdf(y[:30])

    method = make_method("gp", Shapes(1, 1))
    points = Points.of(*(torch.tensor(each).view(1, -1, 1) for each in (x, y)))
    length_scale, variance, noise = (each.item() for each in method.fitted(points[:, :30]))
    ours = [length_scale, math.sqrt(variance), math.sqrt(noise)]
    assert loss(np.log(ours)) < optimize.minimize(loss, np.log([0.4, 0.7, 0.05])).fun + 0.15
    whole, given = (
        stats.multivariate_normal(cov=covariance(ours, n)).logpdf(y[:n]) for n in (40, 30)
    )
    chain = method.predict_in_turn(points[:, :30], points[:, 30:])
    assert chain.log_prob(points.y[:, 30:]).sum() == pytest.approx(whole - given)
    assert_close(method.predict(points[:, :30], points.x[:, 30:31]).stddev, chain.stddev[:, :1])


def lines(tasks=40, count=8):
    def normal(*shape):
        return torch.randn(shape, generator=noise, dtype=torch.float64)

    noise = generator("lines")
    x = normal(tasks, count, 2)
    y = 1 + normal(tasks, 1, 1) + (2 + normal(tasks, 1, 1) / 2) * x[..., :1] - x[..., 1:]
    return Points.of(x, y + normal(tasks, count, 1) / 3)


def fitted(name, points):
    method = make_method(name, Shapes(points.x.shape[-1], 1))
    method.update(Batch(points, points, points[:, :0]), None)
    return method


def test_the_mixed_model_predicts_as_statsmodels_does_even_with_a_redundant_input():
    points = lines()
    design = sm.add_constant(points.x.flatten(0, 1).numpy())
    theirs = sm.MixedLM(
        points.y.flatten().numpy(), design, np.arange(40).repeat(8), design[:, :2]
    ).fit()
    redundant = Points.of(points.x[..., [0, 1, 1]], points.y)
    ours = fitted("mixed_model", redundant).predict(redundant, redundant.x)
    assert ours.mean.flatten().numpy() == pytest.approx(theirs.fittedvalues, abs=2e-3)


def test_the_context_means_intervals_are_right_for_constant_tasks():
    y = torch.randn(2000, 1, 1, generator=(noise := generator("y"))) + torch.randn(
        2000, 6, 1, generator=noise
    )
    points = Points.of(0 * y.double(), y.double())
    prediction = fitted("context_mean", points).predict(points[:, :2], points.x[:, 2:])
    assert ((points.y[:, 2:] - prediction.mean) / prediction.stddev).std() == pytest.approx(
        1, abs=0.03
    )
