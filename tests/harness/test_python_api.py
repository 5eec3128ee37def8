"""`import npsuite`: models as users call them, and the frame of all results."""

import contextlib
import pickle
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats
from support import finished, smoke_run
from torch.distributions import Categorical, Independent, MixtureSameFamily, Normal

import npsuite
from benchmark.config.settings import resolve
from benchmark.contracts import Method, MethodSettings, Points, Shapes
from benchmark.models.model import examples_of
from benchmark.paths import SHIPPED, SOURCE_ROOT
from benchmark.train.seeding import generator

METHODS = ("atnp", "anp", "maml", "cavia")
CONTEXT_X, CONTEXT_Y, X = np.array([-1, 0, 1.5]), np.array([0.25, -0.5, 0.5]), np.linspace(-2, 2, 7)
NOISE = 0.05


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with contextlib.chdir(folder := tmp_path_factory.mktemp("models")):
        for method in METHODS:
            finished(smoke_run(method, task="gp_curves"))
    return folder


@pytest.fixture
def load(home, monkeypatch):
    monkeypatch.chdir(home)
    return lambda method: npsuite.load("gp_curves", method, budget="smoke")


def kernel(left, right):
    return (-2 * (left - right.mT) ** 2).exp()


class TrueGP(Method):
    noise = generator("unused")

    def predict(self, context, x):
        real = context.mask.unsqueeze(-1)
        cross = kernel(context.x, x) * real
        gram = kernel(context.x, context.x) * real * real.mT + NOISE**2 * torch.eye(context.slots)
        weights = torch.linalg.solve(gram, cross)
        variance = 1 + NOISE**2 - (weights * cross).sum(dim=1).unsqueeze(-1)
        return Normal(weights.mT @ context.y, variance.sqrt())


class TwoBumps(Method):
    noise = generator("unused")

    def predict(self, context, x):
        means = torch.stack([x - 1, x + 2], dim=-2)
        choice = Categorical(torch.tensor([0.3, 0.7]).expand(*x.shape[:2], 2))
        return MixtureSameFamily(choice, Independent(Normal(means, 0.5), 1))


def model_of(method, examples=None):
    shapes = Shapes(1, 1)
    return npsuite.Model(method(MethodSettings(), shapes), shapes, ("t", 0), examples=examples)


def test_a_mixtures_quantiles_and_density_are_those_of_its_parts():
    forecast, parts = model_of(TwoBumps).predict([0], [0], X), [(0.3, X - 1), (0.7, X + 2)]
    for level, found in zip([0.01, 0.3, 0.9], forecast.quantile([0.01, 0.3, 0.9]), strict=True):
        reached = sum(weight * stats.norm.cdf(found[:, 0], mean, 0.5) for weight, mean in parts)
        assert reached == pytest.approx(level, abs=1e-6)
    density = sum(weight * stats.norm.pdf(-X, mean, 0.5) for weight, mean in parts)
    assert forecast.log_prob(-X) == pytest.approx(np.log(density), rel=1e-5)


def test_samples_of_a_gp_have_its_joint_posterior():
    x, seen = torch.linspace(-1, 1, 6).view(-1, 1), torch.tensor(CONTEXT_X).float().view(-1, 1)
    weights = torch.linalg.solve(kernel(seen, seen) + NOISE**2 * torch.eye(3), kernel(seen, x))
    covariance = kernel(x, x) - kernel(x, seen) @ weights + NOISE**2 * torch.eye(6)
    forecast = model_of(TrueGP).predict(CONTEXT_X, CONTEXT_Y, x)
    state = torch.get_rng_state()
    draws = forecast.sample(4000, seed=0)[..., 0]
    assert draws.mean(axis=0) == pytest.approx(forecast.mean[:, 0], abs=0.05)
    assert np.cov(draws.T) == pytest.approx(covariance.numpy(), abs=0.06)
    assert np.array_equal(forecast.sample(2, seed=1), forecast.sample(2, seed=1))
    assert not np.array_equal(forecast.sample(2), forecast.sample(2))
    assert torch.equal(torch.get_rng_state(), state)


def test_without_a_context_a_true_posterior_gives_its_prior():
    alike = {"length_scales": [0.5, 0.5], "scales": [1, 1]}
    model = model_of(TrueGP, examples_of(resolve("gp_curves", "cnp", overrides=alike)))
    prior = model.predict([], None, X)
    assert prior.mean == pytest.approx(0, abs=0.3)
    assert prior.sd == pytest.approx(1, abs=0.2)
    assert prior.quantile(0.84) == pytest.approx(1, abs=0.4)
    assert prior.sample(3).shape == (3, 7, 1)


@pytest.mark.parametrize(
    "held",
    [
        list,
        lambda values: values[::-1].copy()[::-1, None],
        lambda values: pd.Series(values, index=values, dtype="Float64"),
        lambda values: pd.DataFrame({"a": values}),
        lambda values: torch.tensor(values, dtype=torch.bfloat16, requires_grad=True),
    ],
)
def test_inputs_may_come_as_people_hold_them(held, load):
    model = load("atnp")
    expected = model.predict(CONTEXT_X, CONTEXT_Y, CONTEXT_X / 2)
    found = model.predict(held(CONTEXT_X), held(CONTEXT_Y), held(CONTEXT_X / 2))
    assert np.array_equal(found.mean, expected.mean)


def test_a_masked_point_is_left_out(load):
    model, y = load("atnp"), np.ma.masked_equal([*CONTEXT_Y, -9999], -9999)
    expected = model.predict(CONTEXT_X, CONTEXT_Y, 0.5).mean
    assert np.array_equal(model.predict([*CONTEXT_X, 0.5], y, 0.5).mean, expected)


@pytest.mark.parametrize(
    ("context_x", "message"),
    [
        (
            1.7e9 + CONTEXT_X,
            r"context_x holds 1.7e\+09, but the model was trained on about -2 to 2",
        ),
        (pd.date_range("2020", periods=3), "real numbers"),
        (["1", "two", "3"], "real numbers"),
        (pd.Series([1, None, 0], dtype="Int64"), "missing|not finite"),
        ([0, np.nan, 1], "not finite, at point 1"),
        (np.zeros(1_000_001), "the limit is 1,000,000"),
    ],
)
def test_an_unusable_context_is_refused_by_name(context_x, message, load):
    with pytest.raises(npsuite.UserError, match=message):
        load("maml").predict(context_x, CONTEXT_Y, X)


def test_far_inputs_get_a_warning_and_a_point_estimate_only_a_mean(load):
    with pytest.warns(UserWarning, match="^x holds 9") as caught:
        forecast = load("maml").predict(CONTEXT_X, CONTEXT_Y, [0, 9])
    assert caught[0].filename == __file__
    assert forecast.sd is None
    with pytest.raises(npsuite.UserError, match="point estimate"):
        forecast.sample(2)


@pytest.mark.parametrize("method", METHODS)
def test_the_callers_state_of_pytorch_does_not_matter(method, load):
    expected = load(method).predict(CONTEXT_X, CONTEXT_Y, X).mean
    torch.set_default_dtype(torch.float64)
    try:
        with torch.inference_mode(), torch.autocast("cpu"), torch.device("meta"):
            found = load(method).predict(CONTEXT_X, CONTEXT_Y, X).mean
        assert torch.get_default_dtype() == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)
    assert np.array_equal(found, expected)


def test_the_module_stays_in_evaluation_mode_and_unchanged(load):
    model, zero = load("atnp"), torch.zeros(1, 2, 1)
    model.predict(CONTEXT_X, CONTEXT_Y, X)
    model.method.predict(Points.of(zero, zero), zero)
    assert not model.method.training
    torch.testing.assert_close(model.method.state_dict(), load("atnp").method.state_dict())
    assert repr(model) == "<ATNP on gp_curves: seed 0, smoke budget>"


def test_many_targets_are_predicted_a_few_at_a_time(load, monkeypatch):
    model, x = load("anp"), np.linspace(-2, 2, 10_000)
    sizes, predict = [], model.method.predict
    monkeypatch.setattr(
        model.method, "predict", lambda c, x: sizes.append(x.numel()) or predict(c, x)
    )
    many, few = (model.predict(CONTEXT_X, CONTEXT_Y, each) for each in (x, x[-5:]))
    assert max(sizes) == 4096
    assert many.log_prob(x)[-5:] == pytest.approx(few.log_prob(x[-5:]), rel=1e-4)


def test_a_pickled_model_predicts_in_another_process_and_folder(load, tmp_path):
    model = load("atnp")
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).predict([], [], 1).sd.item())"
    command, sent = [sys.executable, "-c", script], pickle.dumps(model)
    found = subprocess.check_output(command, input=sent, cwd=tmp_path)
    assert float(found) == pytest.approx(model.predict([], [], 1).sd.item(), rel=1e-4)


def test_results_has_every_run_and_needs_no_pytorch(home):
    script = (
        "import npsuite, sys; npsuite.results().to_pickle('all'); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=home, check=True)
    frame = pd.read_pickle(home / "all")
    runs = frame.drop_duplicates(["origin", "key", "seed"]).origin.value_counts()
    assert dict(runs) == {"published": len([*SHIPPED.glob("runs/*/*/seed*")]), "own": len(METHODS)}
    table = pd.read_csv(SHIPPED / "moenp_table1.csv").set_index(["method", "metric"])
    shown = frame[frame.tables.str.contains(r"\bmoenp_table1\b")]
    means = shown.query("metric == 'mse' and context == 50").groupby("method").value.mean()
    assert dict(means) == pytest.approx(dict(table["mean"][:, "mse"]))


def test_the_guide_runs_in_an_empty_folder(folder, capsys):
    guide = (SOURCE_ROOT / "docs/reference/python.md").read_text("utf-8")
    first, second = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)
    assert len(first.replace("\n\n", "\n").splitlines()) <= 10
    exec(first + second, names := {})
    assert len(names["plt"].gca().lines) == 5
    names["plt"].close()
    assert (folder / "samples.png").exists()
    assert "moe_np" in capsys.readouterr().out


def test_more_context_than_in_training_does_a_shipped_model_no_harm(folder):
    model, rng = npsuite.load("gp_curves", "convcnp"), np.random.default_rng(0)
    x = np.linspace(-1.9, 1.9, 200)
    y, found = 0.5 * np.sin(3 * x) + rng.normal(0, 0.02, 200), []
    for seen in (rng.uniform(-2, 2, 30), rng.uniform(-2, 2, 1000)):
        forecast = model.predict(seen, 0.5 * np.sin(3 * seen) + rng.normal(0, 0.02, len(seen)), x)
        found.append(forecast.log_prob(y).mean())
    low, high = forecast.quantile([0.05, 0.95])[..., 0]
    assert ((low < y) & (y < high)).mean() > 0.85
    assert found[1] > found[0]


def test_a_batch_of_tasks_is_predicted_as_each_alone():
    model, rng = npsuite.load("gp_curves", "tnp"), np.random.default_rng(0)
    context_x, context_y, x, y = rng.uniform(-1, 1, (4, 3, 5, 1))
    batch, alone = (
        model.predict(context_x, context_y, x),
        model.predict(context_x[1], context_y[1], x[1]),
    )
    assert batch.mean.shape == batch.sd.shape == (3, 5, 1)
    assert batch.sd[1] == pytest.approx(alone.sd)
    assert batch.quantile([0.1, 0.9])[:, 1] == pytest.approx(alone.quantile([0.1, 0.9]))
    assert batch.log_prob(y)[1] == pytest.approx(alone.log_prob(y[1]))
    assert batch.sample(2, seed=0).shape == (2, 3, 5, 1)
    with pytest.raises(npsuite.UserError, match="same number of tasks"):
        model.predict(context_x, context_y, x[:2])
