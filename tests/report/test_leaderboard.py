"""Bayesian optimisation, and the weights that are shipped with a table."""

import sys

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats
from support import Checkout, make_method, manifest_of

from benchmark.config.experiments import targets
from benchmark.config.options import Options
from benchmark.config.settings import resolve
from benchmark.contracts import Shapes
from benchmark.score.predicting import Predictor
from benchmark.score.search import expected_improvement, regrets
from benchmark.train.building import task_of
from benchmark.train.seeding import generator


@pytest.mark.parametrize("best", [-6.0, -0.5, 2.0])
def test_expected_improvement_is_its_integral(best):
    expected = stats.norm(0.3, 0.7).expect(lambda y: best - y, lb=best - 9, ub=best, epsabs=0)
    found = expected_improvement(*torch.tensor([0.3, 0.7, best], dtype=torch.float64))
    assert found.item() == pytest.approx(expected, rel=1e-6, abs=0)


def test_random_search_goes_down_the_shuffled_grid_and_a_gp_does_better():
    task = task_of(resolve("gp_curves", "gp", "smoke", {"searches": 4, "search_steps": 20}))
    objectives = next(task.objectives(generator("t")))
    by_chance, by_gp, by_maml = (
        regrets(Predictor(task, make_method(name, Shapes(1, 1)).float(), ("t", 0)), objectives)
        for name in ("random_search", "gp", "maml")
    )
    x, y = (each[..., 0].numpy() for each in (objectives.points.x, objectives.points.y))
    assert np.sort(x[0]) == pytest.approx(np.linspace(-2, 2, 1000), abs=1e-6)
    expected = np.minimum.accumulate(y[:, :21], axis=1) - y.min(axis=1, keepdims=True)
    assert by_chance.numpy() == pytest.approx(expected)
    assert by_gp[:, -1].median() < by_chance[:, -1].median() / 2
    assert by_maml is None


def test_bayes_opt_has_the_leaderboards_runs_and_all_has_neither():
    of_board, of_search = (
        {row.cell.method: row.cell for row in manifest_of(name, Options()).rows}
        for name in ("leaderboard", "bayes_opt")
    )
    assert of_board.pop("oracle").settings["steps"] == 100_000
    del of_board["bayes_gp"]
    assert of_board.items() < of_search.items()
    assert {"leaderboard", "bayes_opt"}.isdisjoint(targets()["all"])


@pytest.mark.parametrize("budget", ["smoke", "standard", "paper"])
def test_a_form_of_a_method_has_that_methods_settings(budget):
    rows = manifest_of("leaderboard", Options(budget=budget)).rows
    settings = {row.cell.method: row.cell.settings for row in rows}
    assert settings["tnp"]["min_sd"] == 0
    for form, plain in [("tnp_a", "tnp"), ("tnp_nd", "tnp"), ("bnp", "cnp")]:
        assert settings[plain].items() <= settings[form].items(), form


LOAD = """
import sys; sys.path.insert(0, sys.argv[1])
import npsuite
model = npsuite.load("gp_curves", "tnp", budget="smoke")
print(model, model.predict([0], [1], [0.5]).mean.item())
"""


@pytest.mark.slow
def test_published_weights_load_in_an_empty_folder(checkout, tmp_path):
    options = ["--config", "budget=smoke", "seeds=1", "methods=tnp"]
    checkout.snakemake("leaderboard", "bayes_opt", "publish", *options)
    regret = pd.read_csv(checkout.root / "results/published/bayes_opt.points.csv")
    assert regret.groupby("kernel")["mean"].is_monotonic_decreasing.tolist() == [True] * 3
    own = checkout.call(
        [sys.executable, "-c", LOAD.replace("gp_curves", "leaderboard"), str(checkout.root)]
    )
    (tmp_path / "empty").mkdir()
    shipped = Checkout(tmp_path / "empty").call([sys.executable, "-c", LOAD, str(checkout.root)])
    assert shipped == own
    assert "<TNP on gp_curves: seed 0, smoke budget, " in shipped
