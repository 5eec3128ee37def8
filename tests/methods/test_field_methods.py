"""BNP, TNP-A, TNP-ND and the rivals for tables, against independent answers."""

import numpy as np
import pytest
import statsmodels.api as sm
import torch
from scipy import optimize, stats
from support import make_method
from torch.testing import assert_close

from baselines import mixed_model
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


def restricted_misfit(y, design, covariance, noise):
    """−2 ln of the restricted likelihood of balanced tasks, from their whole covariance."""
    z = design[0, :, :2]
    inverse = np.linalg.inv(z @ covariance @ z.T + noise * np.eye(len(z)))
    gram = np.einsum("tpi,pq,tqj->ij", design, inverse, design)
    errors = y - design @ np.linalg.solve(gram, np.einsum("tpi,pq,tq->i", design, inverse, y))
    volume = np.linalg.slogdet(gram)[1] - len(y) * np.linalg.slogdet(inverse)[1]
    return volume + np.einsum("tp,pq,tq->", errors, inverse, errors)


@pytest.mark.parametrize("spread", [0, 2, 2000])
@pytest.mark.parametrize("seed", range(4))
def test_the_mixed_model_is_reml_also_where_a_variance_is_zero_or_huge(seed, spread):
    rng, (week, arm) = np.random.default_rng(seed), np.meshgrid(range(6), np.arange(20) % 2)
    y = 10 + 0.5 * week + 5 * arm + rng.normal(size=(20, 6)) + spread * rng.normal(size=(20, 1))
    design = np.dstack([np.ones_like(y), week, arm])

    def misfit(at):
        factor = np.array([[at[0] * (1 + spread), 0], at[1:3]])
        return restricted_misfit(y, design, factor @ factor.T, at[3] ** 2)

    best = optimize.minimize(misfit, [1, 0.1, 0.1, 1], method="Powell").fun
    assert restricted_misfit(y, design, *mixed_model.fitted(y, design)[1:]) < best + 0.01


def test_the_pooled_gp_agrees_with_one_dense_gp_over_all_tasks():
    points = lines()[:6]
    method, new, x = fitted("pooled_gp", points), lines()[6:7, :4], lines()[6:7, 4:].x
    (gp,), every = method.outputs, torch.cat([points.x.flatten(0, 1), new.x[0], x[0]])
    with torch.no_grad():
        task = torch.arange(7).repeat_interleave(8)
        features, own = gp.features(every), gp.covariance(every, every) * (task[:, None] == task)
        prior = features @ features.T + own + gp.sd["noise"] ** 2 * torch.eye(56)
        prediction = method.predict(new, x)
    # The new task's context informs only its own departure, so the mean function is known from 48.
    y, known = points.y.flatten(), prior[:48, :48].inverse()
    mean, covariance = (
        prior[48:, :48] @ known @ y,
        prior[48:, 48:] - prior[48:, :48] @ known @ prior[:48, 48:],
    )
    departure = (prior - features @ features.T)[48:, 48:]
    weights = torch.linalg.solve(departure[:4, :4], departure[:4, 4:])
    surprise = new.y.flatten() - mean[:4]
    assert_close(prediction.mean.flatten(), mean[4:] + surprise @ weights)
    error = torch.cat([-weights, torch.eye(4)])
    off_the_knots = gp.sd["curve"] ** 2 - features[52:, :64].square().sum(dim=1)
    variance = (error.T @ covariance @ error).diag() + off_the_knots.detach()
    misfit = surprise @ torch.linalg.solve(departure[:4, :4], surprise)
    assert_close(prediction.variance.flatten(), variance * (4 + misfit) / 8, rtol=1e-4, atol=0)


def test_interpolation_is_numpys_and_its_spread_is_a_random_walks():
    x = torch.arange(40.0).double().expand(200, -1).unsqueeze(-1)
    walks = Points.of(x, torch.randn(x.shape, generator=generator("y")).double().cumsum(dim=1))
    context = walks[:1, [20, 4, 12]]
    prediction = fitted("interpolation", walks).predict(context, x[:1])
    expected = np.interp(range(40), [4, 12, 20], walks.y[0, [4, 12, 20], 0])
    assert prediction.mean.flatten().numpy() == pytest.approx(expected)
    assert prediction.stddev[0, [8, 29], 0].tolist() == pytest.approx([2**0.5, 3], rel=0.1)
