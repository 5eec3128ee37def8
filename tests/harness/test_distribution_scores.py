"""The CRPS, coverage and the joint log-likelihood, against closed forms and SciPy."""

import math

import numpy as np
import pytest
import torch
from scipy import integrate, stats
from support import finished, smoke_run, write
from torch import distributions as td

import npsuite
from baselines.oracle import Oracle
from benchmark.cli.rescore import rescore
from benchmark.config.options import parse
from benchmark.config.settings import resolve
from benchmark.contracts import (
    Evaluation,
    Method,
    MethodSettings,
    Points,
    Shapes,
    Task,
    TaskSettings,
)
from benchmark.score.point_scores import calibration_scores, point_scores
from benchmark.score.supervised import Scorer
from benchmark.store import records
from benchmark.tasks.gp_curves import NOISE_SD
from benchmark.train.building import task_of
from benchmark.train.seeding import generator


def random(*shape, seed=0):
    return torch.randn(shape, generator=generator("scores", seed), dtype=torch.float64)


def crps_by_quadrature(cdf, y):
    below = integrate.quad(lambda t: cdf(t) ** 2, -60, y, limit=200)[0]
    return below + integrate.quad(lambda t: (1 - cdf(t)) ** 2, y, 60, limit=200)[0]


def mixture(tasks=2, points=2, components=3, outputs=2):
    mean, sd = (
        2 * random(tasks, points, components, outputs),
        random(tasks, points, components, outputs, seed=1).exp(),
    )
    choice = td.Categorical(logits=random(tasks, points, components, seed=2))
    return td.MixtureSameFamily(choice, td.Independent(td.Normal(mean, sd), 1))


def test_the_crps_of_a_gaussian_at_its_mean():
    prediction = td.Normal(torch.zeros(1, 1, 1), 3.0)
    crps = calibration_scores(prediction, prediction.mean)["crps"].item()
    assert crps == pytest.approx(3 * (math.sqrt(2) - 1) / math.sqrt(math.pi))


def test_each_output_of_a_mixture_has_the_crps_and_density_of_its_own_marginal():
    prediction, y = mixture(), random(2, 2, 2, seed=3)
    crps = calibration_scores(prediction, y)["crps"]
    density = point_scores(prediction, y, by_output=True)["log_likelihood"]
    parts = prediction.component_distribution
    for task, point, output in np.ndindex(y.shape):
        weights = prediction.mixture_distribution.probs[task, point].numpy()
        own = stats.norm(parts.mean[task, point, :, output], parts.stddev[task, point, :, output])
        label = y[task, point, output].item()
        expected = crps_by_quadrature(lambda t, w=weights, own=own: w @ own.cdf(t), label)
        assert crps[task, point, output] == pytest.approx(expected, rel=1e-5)
        assert density[task, point, output] == pytest.approx(math.log(weights @ own.pdf(label)))


@pytest.mark.parametrize(
    "prediction",
    [mixture(tasks=100, points=100), td.StudentT(4.0, random(100, 100, 2), 2.0)],
    ids=["mixture", "without a CDF"],
)
def test_a_true_distribution_covers_its_own_draws_as_often_as_it_says(prediction):
    torch.manual_seed(0)
    scores = calibration_scores(prediction, prediction.sample())
    for level in (20, 60, 90, 95):
        assert scores[f"coverage_{level}"].double().mean() == pytest.approx(level / 100, abs=0.012)


def test_coverage_is_that_of_the_mixture_and_not_of_a_gaussian_with_its_sd():
    choice = td.Categorical(torch.tensor([[[0.99, 0.01]]]))
    prediction = td.MixtureSameFamily(
        choice, td.Independent(td.Normal(torch.tensor([[[[0.0], [100]]]]), 1), 1)
    )
    assert prediction.stddev > 9
    assert not calibration_scores(prediction, torch.full((1, 1, 1), 3.0))["coverage_90"]


def test_the_crps_of_another_family_is_estimated_without_bias():
    prediction, y = td.Laplace(torch.zeros(50, 50, 1), 2.0), torch.ones(50, 50, 1)
    expected = crps_by_quadrature(stats.laplace(scale=2).cdf, 1)
    assert calibration_scores(prediction, y)["crps"].mean() == pytest.approx(expected, rel=0.01)


class Shifts(Task):
    """y is a standard normal shift for each task, plus standard normal noise."""

    shapes, scores_context = Shapes(1, 1), False

    def __init__(self, **extras):
        super().__init__(TaskSettings(jointly_scored=3))
        y = (random(5, 1, 1) + random(5, 7, 1, seed=1)).float()
        self.points = Points.of(torch.zeros_like(y), y).masked(torch.arange(7) != 4)
        self.extras = extras

    def evaluations(self, generator):
        yield Evaluation(self.points, 2, **self.extras)


class Bayes(Method):
    def predict(self, context, x):
        count = context.mask.sum(dim=1)[:, None, None]
        mean = context.mask.unsqueeze(1) @ context.y / (count + 1)
        return td.Normal(mean.expand(-1, x.shape[1], -1), (1 + 1 / (count + 1)).sqrt())


def last_scores(task, method):
    method.noise = generator("noise")
    rows = Scorer(task, method, ("t", 0)).scores(is_last=True)
    return {row["metric"]: row["value"] for row in rows}


def test_autoregressive_use_of_exact_marginals_gives_the_exact_joint_of_the_first_tasks():
    task = Shifts()
    y = task.points.y[:3, [0, 1, 2, 3, 5, 6], 0].numpy()
    whole, given = (stats.multivariate_normal(cov=np.eye(n) + 1).logpdf(y[:, :n]) for n in (6, 2))
    scores = last_scores(task, Bayes(MethodSettings(), task.shapes))
    assert scores["joint_log_likelihood"] == pytest.approx((whole - given).mean() / 4, rel=1e-5)


def test_scores_in_an_outputs_own_units():
    method = Bayes(MethodSettings(), Shifts.shapes)
    plain, scaled = (last_scores(Shifts(output_units=u), method) for u in (None, {"mass": 10.0}))
    assert scaled["mse"] == pytest.approx(100 * plain["mse"])
    assert scaled["crps"] == pytest.approx(10 * plain["crps"])
    assert scaled["coverage_60"] == plain["coverage_60"]
    for name in ("log_likelihood", "joint_log_likelihood"):
        assert scaled[name] == pytest.approx(plain[name] - math.log(10))


def test_the_oracles_joint_is_the_true_gps():
    given = {"tests": "by_kernel", "fewest_targets": 3, "training_context": [3, 46]}
    task = task_of(resolve("gp_curves", "oracle", "smoke", given))
    curves = next(task.evaluations(generator("t", "test")))
    task.evaluations = lambda _: iter([curves])
    x, y, size = curves.points.x.double(), curves.points.y[..., 0].double(), curves.context_size
    covariance = curves.prior.covariance(x, x) + NOISE_SD**2 * torch.eye(x.shape[1])
    whole, given = (
        td.MultivariateNormal(0 * y[:, :n], covariance[:, :n, :n]).log_prob(y[:, :n])
        for n in (x.shape[1], size)
    )
    joint = last_scores(task, Oracle(MethodSettings(), task.shapes))["joint_log_likelihood"]
    assert joint == pytest.approx((whole - given).mean().item() / (x.shape[1] - size), rel=1e-5)


def test_the_scores_of_each_task_average_to_the_records(folder):
    finished(smoke_run("np", task="gp_curves"))
    query = "origin == 'own' and contexts == '10 only'"
    tasks, means = npsuite.results(by_task=True).query(query), npsuite.results().query(query)
    assert tasks.held_out_task.tolist() == ["0", "1", "2", "3"]
    for metric in ("mse", "log_likelihood", "crps", "coverage_90", "joint_log_likelihood"):
        (recorded,) = means.query("last_step and metric == @metric").value
        assert tasks[metric].mean() == pytest.approx(recorded, rel=1e-5)


def test_a_record_that_lacks_a_score_gets_it_from_its_weights(folder, capsys):
    table = "{extends: atnp_fig4, methods: [cnp], seeds: 1}"
    run = smoke_run(task="gp_curves")
    whole = finished(run)
    rows = records.rows_of(whole.tables[records.METRICS])
    without = records.as_csv([row for row in rows if row["metric"] != "crps"])
    records.write(records.Record(run, whole.facts, {records.METRICS: without}))
    write(folder, {"plugins/experiments/rescored.yaml": table})
    rescore("rescored", parse({"budget": "smoke"}))
    assert "added crps." in capsys.readouterr().out
    again = records.read(run)
    assert again.facts["training_seconds"] == whole.facts["training_seconds"]
    assert sorted(again.tables[records.METRICS].split("\n")) == sorted(
        whole.tables[records.METRICS].split("\n")
    )
