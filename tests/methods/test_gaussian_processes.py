"""The GP expert and the task `gp_curves`, against gpytorch."""

import copy
from collections import Counter
from typing import get_args

import gpytorch
import pytest
import torch
from gpytorch import kernels
from scipy import stats
from support import manifest_of
from torch.testing import assert_close

from baselines.blocks.gp import GaussianProcess, GPSettings
from benchmark.checks.miniatures import SHAPES, make_points
from benchmark.config.options import Options
from benchmark.config.settings import resolve
from benchmark.contracts import Points, Shapes
from benchmark.errors import UserError
from benchmark.score.supervised import scored_points
from benchmark.tasks.gp_curves import KERNELS
from benchmark.train.building import build, task_of
from benchmark.train.seeding import generator

every_kernel = pytest.mark.parametrize(
    "kernel", get_args(GPSettings.model_fields["kernel"].annotation)
)


class Reference(gpytorch.models.ExactGP):
    def __init__(self, x, y, kernel, noise):
        likelihood = gpytorch.likelihoods.GaussianLikelihood().double()
        likelihood.noise = noise
        super().__init__(x, y, likelihood)
        self.kernel = kernel

    def forward(self, x):
        return gpytorch.distributions.MultivariateNormal(x.new_zeros(x.shape[:-1]), self.kernel(x))

    def predict(self, x):
        posterior = self.eval().likelihood(self(x))
        return posterior.mean, posterior.variance


def perturbed(kernel, shapes=SHAPES, **settings):
    """A GP in which no two hyperparameters are equal."""
    gp = GaussianProcess(GPSettings(kernel=kernel, length_scale=1.5, **settings), shapes)
    noise = generator("hyperparameters")
    for parameter in gp.parameters():
        parameter.data += 0.3 * torch.randn(parameter.shape, generator=noise)
    return gp


@every_kernel
def test_the_exact_gp_has_gpytorchs_posterior_for_each_output(kernel):
    gp, context, target = perturbed(kernel), make_points(tasks=1), make_points(tasks=1, seed=1)
    ours = gp(context, target.x)
    x, y = context.x.expand(2, 1, -1, -1), context.y.movedim(-1, 0)
    for output in range(2):
        mean, variance = Reference(x, y, gp.kernel, gp.noise[output].flatten()).predict(target.x)
        assert_close(ours.mean[..., output], mean[output])
        assert_close(ours.variance[..., output], variance[output])


def test_the_sparse_gp_has_gpytorchs_mean_and_the_closed_form_variance():
    gp = perturbed("rbf", Shapes(3, 1), sparse=True, inducing_points=6)
    context, x = make_points(tasks=1), make_points(tasks=1, seed=1).x
    ours = gp(Points.of(context.x, context.y[..., :1]), x)
    base = kernels.ScaleKernel(kernels.RBFKernel()).double()
    base.outputscale = gp.kernel.outputscale.squeeze()
    base.base_kernel.lengthscale = gp.kernel.base_kernel.lengthscale.squeeze()
    theirs = Reference(context.x[0], context.y[0, :, 0], None, gp.noise.flatten())
    theirs.kernel = kernels.InducingPointKernel(base, gp.inducing.data, theirs.likelihood)
    with gpytorch.settings.sgpr_diagonal_correction(False):
        mean, _ = theirs.predict(x[0])
    assert_close(ours.mean.flatten(), mean, rtol=1e-3, atol=1e-4)

    # gpytorch's versions differ on the variance, so it is written out as in Titsias (2009).
    uu, uc, ux = (base(gp.inducing, to).to_dense() for to in (gp.inducing, context.x[0], x[0]))
    noise = gp.noise.flatten()
    explained = ux.T @ (uu.inverse() - (uu + uc @ uc.T / noise).inverse()) @ ux
    variance = base.outputscale - explained.diag() + noise
    assert_close(ours.variance.flatten(), variance, rtol=1e-3, atol=1e-4)


@every_kernel
@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("slots", [[0], [0] * 40, [0, 1, 1, 0, 2, 2]], ids=len)
def test_one_point_and_duplicate_inputs_work_at_the_least_noise(kernel, sparse, slots):
    settings = GPSettings(kernel=kernel, sparse=sparse, noise_sd=1.001e-3)
    gp, points = GaussianProcess(settings, Shapes(1, 2)), make_points(count=40, inputs=1)
    context = Points.of(points.x[:, slots].float(), points.y[:, : len(slots)].float())
    log_likelihood = gp(context, points.x.float()).log_prob(points.y).mean()
    log_likelihood.backward()
    assert all(
        each.isfinite().all() for each in [log_likelihood, *(p.grad for p in gp.parameters())]
    )


@pytest.fixture(scope="module")
def benchmark():
    (row,) = manifest_of("gp_benchmark", Options(methods=["oracle"])).rows
    return build(row.cell)[0]


def gpytorch_kernel(prior, task):
    shape = {"rbf": kernels.RBFKernel, "matern": kernels.MaternKernel}.get(prior.kernel)
    kernel = kernels.ScaleKernel(shape() if shape else kernels.PeriodicKernel()).double()
    kernel.outputscale = prior.scale[task].squeeze() ** 2
    # gpytorch's periodic kernel calls the square of the length scale its length scale.
    kernel.base_kernel.lengthscale = prior.length_scale[task] ** (1 if shape else 2)
    if not shape:
        kernel.base_kernel.period_length = prior.period[task]
    return kernel


@pytest.mark.parametrize("kernel", KERNELS)
def test_curves_are_draws_from_their_gp(benchmark, kernel):
    points, prior = benchmark.draw(kernel, 60, 40, generator("curves"))
    whitened = []
    for task, (x, y) in enumerate(zip(points.x.double(), points.y.double(), strict=True)):
        covariance = gpytorch_kernel(prior, task)(x).to_dense() + 0.02**2 * torch.eye(40)
        whitened.append(torch.linalg.solve(torch.linalg.cholesky(covariance), y).detach())
    assert stats.kstest(torch.cat(whitened).flatten(), "norm").pvalue > 0.01
    laws = [(points.x, -2, 4), (prior.length_scale, 0.1, 0.5), (prior.scale, 0.1, 0.9)]
    for values, *law in [*laws, (prior.period, 0.1, 0.4)]:
        assert stats.kstest(values.flatten(), "uniform", law).pvalue > 0.001


def test_the_oracle_is_gpytorchs_posterior(benchmark):
    by_kernel = benchmark.evaluations(generator("test"))
    padded = next(build(resolve("gp_curves", "oracle", "smoke"))[0].evaluations(generator("test")))
    for evaluation in [next(by_kernel), next(by_kernel), next(by_kernel), padded]:
        ours, context = benchmark.oracle(evaluation), evaluation.context[1]
        x, y = (values[context.mask.bool()].double() for values in (context.x, context.y[:, 0]))
        theirs = Reference(x, y, gpytorch_kernel(evaluation.prior, 1), 0.02**2)
        expected = theirs.predict(evaluation.points.x[1].double())
        assert_close((ours.mean[1, :, 0], ours.variance[1, :, 0]), expected, rtol=1e-4, atol=1e-6)


def test_the_benchmark_has_the_published_sizes(benchmark):
    sizes = torch.tensor([benchmark.sizes(generator("sizes", i)) for i in range(3000)]).long()
    context, total = sizes.T
    assert context.unique().tolist() == list(range(3, 47))
    assert stats.chisquare(context.bincount()[3:]).pvalue > 0.01
    assert ((total - context).min(), total.max()) == (3, 49)
    assert (total - context).float().mean() == pytest.approx((3 + 49 - 24.5) / 2, abs=0.5)

    task = copy.copy(benchmark)
    assert task.settings.test_tasks == 3000 * 16
    task.settings = task.settings.model_copy(update={"test_tasks": 32})
    evaluations = list(task.evaluations(generator("test")))
    seen = Counter((each.conditions["kernel"], len(each.points.x)) for each in evaluations)
    assert seen == {(kernel, 16): 2 for kernel in KERNELS}
    assert not any(scored_points(task, e).mask[:, : e.context_size].any() for e in evaluations)


def test_equal_ends_fix_the_kernel_and_meta_learners_get_the_papers_data():
    fixed = {"length_scales": [0.4, 0.4], "scales": [1, 1], "training_tasks": 3}
    task = build(resolve("gp_curves", "maml", overrides=fixed))[0]
    prior = next(task.evaluations(generator("test"))).prior
    assert (prior.length_scale.unique().tolist(), prior.scale.unique().tolist()) == ([0.4], [1])
    batch = task.sampler(generator("data"))()
    assert (batch.context.mask.sum(), batch.held_out.mask.sum()) == (16 * 10, 16 * 100)
    assert len(batch.target.x.unique(dim=0)) == 3


def test_a_step_function_is_the_sign_of_its_curve_and_has_no_oracle():
    fixed = {"scales": [0.7, 0.7], "length_scales": [0.4, 0.4], "stepped": True}
    task = task_of(resolve("gp_curves", "cnp", overrides=fixed))
    points, _ = task.draw("rbf", 200, 200, generator("steps"))
    assert (points.y.abs() - 0.7).std().item() == pytest.approx(0.02, rel=0.02)
    signs = points.y.take_along_dim(points.x.argsort(dim=1), dim=1).sign()
    jumps = (signs.diff(dim=1) != 0).sum().item() / 200
    assert jumps == pytest.approx(4 / (torch.pi * 0.4), rel=0.1)  # Rice's formula
    with pytest.raises(UserError, match="no oracle"):
        resolve("gp_curves", "oracle", overrides=fixed)
