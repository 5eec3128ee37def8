"""The protocol of a comparison on a user's table, and `npsuite compare`."""

import re

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats
from support import Checkout

import npsuite
from benchmark.cli.own_experiments import free_name, write_experiment
from benchmark.config.settings import resolve
from benchmark.errors import UserError
from benchmark.paths import EXAMPLE_TABLE
from benchmark.report.analysis import held_out_groups
from benchmark.report.comparisons import in_words
from benchmark.score.table_rows import scores_of
from benchmark.score.tallies import rows_by_task
from benchmark.tasks.tabular.scalings import Scaling
from benchmark.train.building import task_of
from benchmark.train.referee import Referee
from benchmark.train.seeding import generator

GAPMINDER = pd.read_csv(EXAMPLE_TABLE, sep="\t")
NOISE = pd.concat(GAPMINDER.assign(country=GAPMINDER.country + copy) for copy in "abc")
NOISE["lifeExp"] = np.random.default_rng(0).normal(size=len(NOISE))
UNEXPLAINED = 0.82  # three standard errors below 1, for the 510 targets of a fold
COLUMNS = ["--group", "country", "--x", "year", "--y", "lifeExp"]


@pytest.fixture
def cell_of(tmp_path):
    def cell_of(table, method="cnp", budget="smoke", **settings):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        table.to_csv(path, index=False)
        return resolve("own_table", method, budget, {"table_file": str(path), **settings})

    return cell_of


def scores_by_group(cell):
    referee = Referee.of(cell, seed=0)
    while not referee.trainer.finished:
        referee.advance()
    referee.metrics()
    rows = pd.DataFrame(rows_by_task(referee.scorer.last)).dropna(subset="output")
    return rows.set_index("held_out_task")[["mse", "crps", "log_likelihood"]].astype(float)


def test_each_group_is_held_out_once_and_has_no_part_in_its_fold(cell_of):
    held_out = []
    for fold in range(1, 6):
        task = task_of(cell_of(GAPMINDER, held_out_fold=fold))
        names = [task.groups.names[group] for group in task.held_out]
        training, stopping, test = map(set, vars(task.division).values())
        assert (len(stopping), len(training | stopping | test)) == (
            17,
            len(training) + 17 + len(test),
        )
        assert task.output.mean == pytest.approx(
            GAPMINDER[~GAPMINDER.country.isin(names)].lifeExp.mean()
        )
        held_out += names
    assert sorted(held_out) == sorted(GAPMINDER.country.unique())


@pytest.mark.parametrize("method", ["cnp", "mixed_model"])
def test_a_held_out_groups_labels_change_no_other_groups_score(cell_of, method):
    before = scores_by_group(cell_of(GAPMINDER, method))
    changed = GAPMINDER.lifeExp.mask(GAPMINDER.country == before.index[0], 500)
    after = scores_by_group(cell_of(GAPMINDER.assign(lifeExp=changed), method))
    pd.testing.assert_frame_equal(after[1:], before[1:])
    assert after.mse.iloc[0] != before.mse.iloc[0]


@pytest.mark.parametrize("rows_seen", [128, 9])
@pytest.mark.parametrize("forecasting", [False, True])
def test_the_rows_of_one_year_stay_on_one_side(cell_of, forecasting, rows_seen):
    ragged = pd.concat([GAPMINDER] * 3).sample(frac=0.7, random_state=0)
    task = task_of(cell_of(ragged, forecasting=forecasting, rows_seen=rows_seen, batch_size=64))
    batch = task.sampler(generator("t"))()
    tests = [*task.evaluations(generator("t")), *task.stopping_evaluations(generator("t"))]
    pairs = [(each.context, each.points[:, each.context_size :]) for each in tests]
    is_earlier = []
    for context, target in [(batch.context, batch.held_out), *pairs]:
        assert context.slots <= rows_seen
        for group in range(len(context.x)):
            seen, asked = (
                {*p.x[group][p.mask[group] > 0].flatten().tolist()} for p in (context, target)
            )
            assert seen.isdisjoint(asked)
            is_earlier.append(max(seen) < min(asked))
    assert all(is_earlier) == forecasting


@pytest.mark.parametrize("method", ["tnp", "gp", "mixed_model", "context_mean"])
def test_no_method_predicts_noise_even_if_every_row_is_there_twice(cell_of, method):
    errors = scores_by_group(cell_of(pd.concat([NOISE] * 2), method, steps=150, lr=0.003)).mse
    assert UNEXPLAINED < errors.mean() < 2


def test_a_leak_would_be_seen_in_that_noise(cell_of):
    leaky = pd.concat([NOISE, NOISE.assign(year=NOISE.year + 1e-6)])
    assert scores_by_group(cell_of(leaky, "gp")).mse.mean() < UNEXPLAINED


@pytest.mark.parametrize("method", ["cnp", "gp", "mixed_model"])
def test_units_and_dates_change_no_score_but_by_their_scale(cell_of, method):
    dates = pd.Timestamp("1952-07-01") + pd.to_timedelta(365 * (GAPMINDER.year - 1952), "D")
    other = GAPMINDER.assign(lifeExp=GAPMINDER.lifeExp * 1e6 + 1e9, year=dates)
    plain, scaled = (scores_by_group(cell_of(each, method)).mean() for each in (GAPMINDER, other))
    expected = [plain.mse * 1e12, plain.crps * 1e6, plain.log_likelihood - np.log(1e6)]
    assert scaled.tolist() == pytest.approx(expected, rel=1e-3)


def test_a_category_is_an_indicator_for_each_level_of_training(cell_of):
    task = task_of(cell_of(GAPMINDER, x_columns=["year", "continent"]))
    x = task.sampler(generator("t"))().target.x
    assert (task.shapes.x, task.shapes.y) == (1 + len(task.inputs[1].levels), 1)
    assert torch.equal(x[..., 1:].sum(dim=-1), torch.ones(x.shape[:2]))


def test_intervals_and_paired_tests_are_across_groups():
    rng = np.random.default_rng(0)
    difficulty = rng.uniform(1, 9, 30)
    errors = {
        "gp": difficulty,
        "cnp": difficulty + rng.normal(0.02, 0.3, 30),
        "blind": difficulty + 0.2,
    }
    scores = pd.DataFrame(errors).melt(var_name="method", value_name="mse", ignore_index=False)
    assert stats.ttest_rel(errors["gp"], errors["cnp"]).pvalue > 0.05
    scores = scores.reset_index(names="group").assign(output="y", coverage_90=0.9)
    scores = scores.assign(fold=scores.group % 5, crps=scores.mse)
    scores.loc[scores.method == "gp", "coverage_90"] = 0.5
    outcome = held_out_groups.outcome(scores)
    assert {outcome.leader, *outcome.level} == {"gp", "cnp"}
    words = in_words(scores, {k: k for k in errors})
    assert "has the lowest CRPS, but is not clearly ahead" in words
    assert "a simple method is as good" in words
    assert "The 90% intervals of gp (50%) are too narrow." in words
    found = held_out_groups.described(pd.Series(difficulty), "mse")
    expected = np.sqrt([difficulty.mean(), *stats.ttest_1samp(difficulty, 0).confidence_interval()])
    assert [found["mean"], found["ci_low"], found["ci_high"]] == pytest.approx(expected)


@pytest.mark.slow
def test_compare_makes_a_table_and_a_figure_and_follows_the_data(folder):
    table = GAPMINDER[: 12 * 20 + 1].replace({"Albania": "=$a_b & <b>"})
    table.to_csv(name := "my data-2.csv", index=False)
    home, options = Checkout(folder), ["--methods", "context_mean", "--budget", "smoke"]
    output = home.npsuite("compare", name, *COLUMNS, *options)
    assert "Each of 20 groups is held out once" in output
    assert "Left out for want of a context or of a row to predict: 1." in output
    summary = pd.read_csv("results/smoke/my_data-2.csv").set_index("metric")
    by_group = pd.concat(map(pd.read_csv, folder.glob("results/smoke/runs/*/*/*/by_task.csv")))
    assert summary["mean"]["rmse"] == pytest.approx(by_group.mse.mean() ** 0.5)
    points = pd.read_csv("results/smoke/my_data-2.points.csv")
    shown = points.merge(GAPMINDER, left_on=["group", "x"], right_on=["country", "year"])
    assert len(shown) >= 48
    assert shown.y.tolist() == shown.lifeExp.tolist()
    assert (folder / "figures/smoke/my_data-2.pdf").exists()

    table.assign(lifeExp=table.lifeExp + 1).to_csv(name, index=False)
    status = home.npsuite("make", "my_data-2", "--dry-run", "--config", "budget=smoke")
    assert len(re.findall("rule train:", status)) == 5


def test_an_edited_comparison_is_never_replaced(folder):
    first = {"table": {"file": "a.csv", "group": "g", "x": ["x"], "y": ["y"]}, "methods": ["gp"]}
    second = first | {"methods": ["cnp"]}
    write_experiment("mine", first)
    write_experiment("mine", second)
    path = folder / "plugins/experiments/mine.yaml"
    path.write_text(edited := path.read_text().replace("seeds: 1", "seeds: 3"))
    write_experiment("mine", second)
    with pytest.raises(UserError, match="has been edited"):
        write_experiment("mine", first)
    assert path.read_text() == edited


@pytest.mark.parametrize("name", ["table1", "report", "../up", "-x", "a b", ""])
def test_a_name_that_cannot_be_a_target_is_refused(folder, name):
    with pytest.raises(UserError, match="--name"):
        free_name(name, "comparison")


@pytest.mark.parametrize("by_fold", [[0.9, 0.9, 2, 2, 2], 1 + 1e-6 * np.arange(1, 6)])
def test_a_lead_is_not_clear_if_two_folds_contradict_it_or_it_is_rounding(by_fold):
    fold = np.arange(200) % 5
    errors = pd.DataFrame({"a": 1.0, "b": np.take(by_fold, fold)}).assign(fold=fold)
    assert stats.ttest_rel(errors.a, errors.b).pvalue < 1e-6
    scores = errors.reset_index(names="group").melt(
        ["group", "fold"], var_name="method", value_name="mse"
    )
    assert held_out_groups.outcome(scores) == ("a", ["b"])


@pytest.mark.parametrize("method", ["cnp", "pooled_gp"])
def test_a_backtest_learns_from_no_later_row(cell_of, method):
    def predictions(table):
        referee = Referee.of(cell_of(table, method, after="1987"), seed=0)
        while not referee.trainer.finished:
            referee.advance()
        referee.metrics()
        return pd.DataFrame(referee.scorer.example()).drop(columns="y")

    found = predictions(GAPMINDER)
    assert found.is_context.tolist() == (found.x <= 1987).tolist()
    changed = GAPMINDER.assign(lifeExp=GAPMINDER.lifeExp.mask(GAPMINDER.year > 1987, -1))
    pd.testing.assert_frame_equal(predictions(changed), found)


def test_forecasts_of_growth_are_calibrated_and_the_pooled_gp_learns_its_shape():
    rng, (g, x) = np.random.default_rng(0), np.divmod(np.arange(600), 10)
    growth = 10 * np.tanh(x - 5) + (x * rng.normal(size=60)[g]) / 3 + rng.normal(0, 0.2, 600)
    table, methods = (
        pd.DataFrame({"g": g, "x": x, "y": growth}),
        ["pooled_gp", "interpolation", "context_mean"],
    )
    found = npsuite.compare(table, "g", "x", "y", methods, forecast=True)
    assert found.method.tolist() == methods
    assert found.coverage_90.between(0.8, 0.99).all()
    assert found.rmse[0] < found.rmse[1:].min() / 5
    assert "Pooled GP has the lowest CRPS, and is clearly ahead" in found.attrs["summary"]


def test_scores_in_a_tables_units_are_those_of_a_log_normal():
    output = Scaling(name="y", kind="number", mean=1, sd=0.5, offset=1e-9, is_positive=True)
    rows, truth = (
        pd.DataFrame([{"mean": 0.2, "sd": 1.0, "q05": -1, "q95": 1}]),
        stats.lognorm(0.5, scale=np.exp(1.1)),
    )
    found = scores_of(rows, np.array([4.0]), output).iloc[0]
    grid = np.linspace(0, 60, 60_000)
    crps = np.sum((truth.cdf(grid) - (grid >= 4)) ** 2) * grid[1]
    expected = [(truth.mean() - 4) ** 2, truth.logpdf(4), crps]
    assert found[["mse", "log_likelihood", "crps"]].tolist() == pytest.approx(expected, rel=2e-3)


def test_a_vague_prediction_of_a_logarithm_has_its_mean_inside_its_interval():
    scaling = Scaling(name="y", kind="number", sd=2, offset=0.0)
    mean, _ = scaling.moments(np.zeros(2), np.array([0.25, 4]))
    assert mean[0] == pytest.approx(np.exp(0.5**2 / 2))
    assert 1 < mean[1] < scaling.restored(np.array(1.645 * 4))
