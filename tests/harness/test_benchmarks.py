"""The sawtooth, surface and image benchmarks, and the terms on which methods meet."""

import gpytorch
import numpy as np
import pytest
import torch
from support import manifest_of, write
from torch.testing import assert_close

from benchmark.cli import sweep
from benchmark.config.options import parse
from benchmark.config.rows import cell_in
from benchmark.config.settings import resolve
from benchmark.config.task_files import tuned_path
from benchmark.config.trials import tuning_trials
from benchmark.train.building import task_of
from benchmark.train.seeding import generator

BENCHMARKS = ["sawtooth_benchmark", "surface_benchmark", "image_benchmark"]
SHARP = """
from baselines.cnp import CNP, CNPSettings

class SharpSettings(CNPSettings):
    min_sd: float = 0.001

class Sharp(CNP):
    settings: SharpSettings
"""
PLAIN = "from baselines.cnp import CNP\nclass Plain(CNP): ..."


def task(name, **settings):
    return task_of(resolve(name, "cnp", "smoke", settings))


def test_a_sawtooth_has_one_slope_and_drops_by_one():
    x = torch.linspace(-2, 2, 4001, dtype=torch.float64).expand(200, -1).unsqueeze(-1)
    y = task("sawtooth").values(x, generator("t"))[..., 0]
    steps = y.diff() - y.diff().round()
    slopes = 1000 * steps[:, 0]
    assert_close(steps, steps[:, :1].expand_as(steps))
    assert (slopes.abs().min(), slopes.abs().max()) == pytest.approx((2, 4), abs=0.05)
    assert (slopes > 0).double().mean() == pytest.approx(0.5, abs=0.1)
    assert 0 <= y.min() < y.max() < 1


@pytest.mark.parametrize("name", ["sawtooth", "gp_surfaces"])
def test_the_three_tests_put_their_points_where_they_say(name):
    found = {each.conditions["test"]: each for each in task(name).evaluations(generator("t"))}
    for test, lows in {"in range": (-2, -2), "shifted": (2, 2), "extrapolation": (-2, 2)}.items():
        parts = found[test].points.x.tensor_split([found[test].context_size], dim=1)
        assert all(low <= x.min() <= x.max() <= low + 4 for x, low in zip(parts, lows, strict=True))
    assert_close(found["shifted"].points.y, found["in range"].points.y)


def test_the_surfaces_and_their_oracle_are_gpytorchs():
    surfaces = task("gp_surfaces", test_tasks=400, training_context=[30, 30])
    tests = [e for e in surfaces.evaluations(generator("t")) if e.conditions["test"] == "in range"]
    kernel = gpytorch.kernels.RBFKernel().double().initialize(lengthscale=0.125**0.5)
    x, y = (torch.cat([getattr(e.points, name) for e in tests]).double() for name in "xy")
    with torch.no_grad():
        covariance = kernel(x).to_dense() + 0.05 * torch.eye(x.shape[1])
    white = torch.linalg.solve_triangular(torch.linalg.cholesky(covariance), y, upper=False)
    assert white.std() == pytest.approx(1, abs=0.02)
    mean = covariance[:16, 30:, :30] @ torch.linalg.solve(covariance[:16, :30, :30], y[:16, :30])
    assert_close(surfaces.oracle(tests[0]).mean[:, 30:], mean, atol=1e-5, rtol=0)


def test_images_have_the_fields_sizes_and_two_tests():
    images = task("mnist_transfer", points=199)
    draws = generator("t")
    sizes, totals = np.array([images.sizes(draws) for _ in range(3000)]).T
    assert (sizes.min(), sizes.max(), (totals - sizes).min(), totals.max()) == (3, 196, 3, 199)
    batch = images.sampler(draws)()
    assert (batch.target.x.min(), batch.target.x.max()) == (-1, 1)
    assert batch.context.mask.sum() + batch.held_out.mask.sum() == batch.target.mask.sum()
    assert [e.conditions["test"] for e in images.evaluations(draws)] == ["mnist", "fashion_mnist"]


@pytest.mark.parametrize("name", BENCHMARKS)
def test_the_terms_are_equal(name):
    rows = [row for row in manifest_of(name, parse({})).rows if "min_sd" in row.cell.settings]
    assert len(rows) == 9
    assert (
        len({(str(r.cell.task_settings), r.cell.settings["min_sd"], *r.seeds) for r in rows}) == 1
    )
    assert not any(row.cell.settings.get("loss_on_context") for row in rows)
    tuned = [row.cell.method for row in tuning_trials(parse({"tasks": name}))]
    assert sorted(tuned) == sorted(3 * [row.cell.method for row in rows])


def test_tuning_takes_the_leaderboards_protocol_and_reaches_only_its_rows(folder):
    board = cell_in("leaderboard", "tnp", "standard", None, {})
    for name in ("leaderboard", "gp_curves"):
        trials = [row.cell for row in tuning_trials(parse({"tasks": name, "methods": "tnp"}))]
        assert {(c.split, c.settings["tests"], c.settings["steps"]) for c in trials} == {
            ("validation", "by_kernel", 10_000)
        }
    choice = "{chosen: {lr: 0.002}, seed: 0, steps: 1, trials: []}"
    write(folder, {tuned_path("gp_curves", "tnp", "standard", "leaderboard"): choice})
    for name, lr in {"leaderboard": 0.002, "bayes_opt": 0.002, "gp_benchmark": 0.0005}.items():
        assert cell_in(name, "tnp", "standard", None, {}).settings["lr"] == lr
    assert manifest_of("leaderboard", parse({"methods": "tnp"})).rows[0].label == "TNP (lr=0.002)"
    expected = ("gp_curves", "log_likelihood", "highest", {"kernel": "rbf"})
    assert sweep.of_experiment("leaderboard", "tnp", "standard") == (
        *expected,
        board.changes | {"lr": 0.002},
    )


@pytest.mark.slow
def test_a_one_file_method_gets_its_rows_and_keeps_its_own_floor(folder):
    user = write(folder, {"plugins/methods/sharp.py": SHARP, "plugins/methods/plain.py": PLAIN})
    options = ["--config", "budget=smoke", "seeds=1"]
    output = user.npsuite("make", "benchmarks", *options, "methods=sharp")
    assert output.count("| CNP ") == 6  # the four, their ranking and its costs
    assert [path.parts[-3] for path in user.records()] == ["sharp"] * 5
    script = "from benchmark.config.rows import cell_in\nfor m in ('sharp', 'plain'): "
    script += "print(cell_in('leaderboard', m, 'standard', None, {}).settings['min_sd'])"
    assert user.python(script).split() == ["0.001", "0.1"]


@pytest.mark.slow
def test_a_sweep_of_an_experiment_has_its_protocol_and_its_metric(folder):
    user = write(folder, {})
    output = user.npsuite(
        "sweep", "leaderboard", "cnp", "--set", "lr=1e-4,1e-2", "--budget", "smoke"
    )
    assert "The highest log_likelihood is that of cnp with lr=0.01" in output
    assert all('"by_kernel"' in path.read_text() for path in user.records())
