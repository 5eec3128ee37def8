"""The shipped results still describe this code, and the docs still quote them."""

import io

import numpy as np
import pandas as pd
import pytest
from support import available

from benchmark.config.cells import UNTRAINED
from benchmark.config.experiments import Column, experiment, experiment_names, targets
from benchmark.config.settings import resolve
from benchmark.models.model import restored
from benchmark.paths import PUBLISHED, SHIPPED, SOURCE_ROOT
from benchmark.report.all_experiments import verdicts_and_report
from benchmark.report.analysis.summary import shown_in
from benchmark.report.outputs import render
from benchmark.report.quotes import QUOTE, refreshed_pages
from benchmark.store import shipped_weights
from benchmark.store.manifests import SUFFIX, output_paths, published_in
from benchmark.train.building import task_of
from benchmark.train.seeding import generator

MANIFESTS = published_in(PUBLISHED)
(CURVES,) = [each for each in MANIFESTS if each.experiment == "moenp_fig4_curves"]

every_manifest = pytest.mark.parametrize("manifest", MANIFESTS, ids=lambda s: s.name)


@pytest.fixture(autouse=True)
def _beside_the_shipped_files(folder):
    """Not in the checkout itself, where a user's plug-ins would join ours."""
    (folder / "results").mkdir()
    for name in ("results/published", "figures", "docs", "README.md"):
        (folder / name).symlink_to(SOURCE_ROOT / name)


def rerun(cell):
    return f"{cell.method} on {cell.task} has changed. Rerun and publish: {cell.command('0')}"


def test_every_experiment_of_all_is_published():
    assert (
        set(targets()["all"]) <= {each.experiment for each in MANIFESTS} <= set(experiment_names())
    )


@every_manifest
def test_a_published_rows_command_still_gives_the_settings_of_its_runs(manifest):
    for row in manifest.rows:
        cell = row.cell
        available(cell.method, cell.task)
        today = resolve(cell.task, cell.method, cell.budget, cell.changes)
        for run in manifest.runs_of(row):
            assert run.cell.settings.items() <= today.settings.items(), rerun(cell)


@every_manifest
@pytest.mark.slow
def test_outputs_redraw_from_the_shipped_records(manifest):
    redrawn = render(manifest)
    for suffix, path in manifest.paths_in(PUBLISHED).items():
        if suffix.endswith(".csv"):
            pd.testing.assert_frame_equal(
                pd.read_csv(io.StringIO(redrawn[suffix])), pd.read_csv(path)
            )
        elif suffix in (".png", ".pdf"):  # their bytes depend on the version of Matplotlib
            assert redrawn[suffix][:4] == path.read_bytes()[:4]
            assert b"/Type3" not in redrawn[suffix] + path.read_bytes()
        elif suffix != SUFFIX:
            assert redrawn[suffix] == path.read_text("utf-8")


def test_no_method_scores_above_the_true_density():
    summary = pd.read_csv(output_paths("moenp_fig3", PUBLISHED)[".csv"])
    scores = summary[summary.metric == "log_likelihood"].set_index("method")
    assert scores.groupby("variant")["mean"].idxmax().tolist() == ["oracle", "oracle"]


def published_means(name, metric, **where):
    summary = pd.read_csv(output_paths(name, PUBLISHED)[".csv"], dtype={"variant": object})
    rows = shown_in(Column(metric=metric, heading="", where=where), summary.fillna({"variant": ""}))
    return rows.set_index("method")["mean"]


def test_the_gp_benchmark_is_within_its_known_bounds():
    scores = published_means("gp_benchmark", "log_likelihood", kernel="rbf")
    assert scores.idxmax() == "oracle"
    assert scores["oracle"] == pytest.approx(1.54, abs=0.03)
    assert scores[["cnp", "np", "anp", "moe_np"]].max() < 0.98  # the oracle's, with σ ≥ 0.1
    assert scores[["anp", "convcnp", "tnp"]].min() > scores["cnp"] + 0.3


@pytest.mark.parametrize("metric", ["log_likelihood", "joint_log_likelihood"])
@pytest.mark.parametrize("kernel", ["rbf", "matern", "periodic"])
def test_no_method_on_the_leaderboard_beats_the_true_gp(metric, kernel):
    scores = published_means("leaderboard", metric, kernel=kernel)
    assert scores.dropna().index.tolist() == experiment("leaderboard").methods
    assert scores.idxmax() == "oracle"


def test_the_gp_is_calibrated_and_no_learner_beats_the_bayes_gp():
    scores = published_means("leaderboard", "log_likelihood", kernel="rbf")
    assert scores.drop("oracle").idxmax() == "bayes_gp"
    assert scores["gp"] >= 1.3
    assert published_means("leaderboard", "coverage_90", kernel="rbf")["gp"] >= 0.87


def test_lbanps_measured_time_is_linear_in_the_context_and_tnps_is_not():
    small, large = (
        published_means("prediction_cost", "prediction_ms", context=n) for n in (1000, 10_000)
    )
    assert (large / small)["lbanp"] < 10 < (large / small)["tnp"]


def test_convcnp_learns_the_sawtooth():
    assert published_means("sawtooth_benchmark", "log_likelihood", test="in range")["convcnp"] >= 1


@pytest.mark.parametrize("name", ["sawtooth_benchmark", "surface_benchmark"])
def test_equivariant_methods_lose_nothing_to_a_shift(name):
    usual, shifted = (
        published_means(name, "log_likelihood", test=test) for test in ("in range", "shifted")
    )
    assert ((usual - shifted)[["convcnp", "convgnp", "te_tnp"]] < 0.1).all()


@pytest.mark.parametrize("metric", ["log_likelihood", "joint_log_likelihood"])
def test_nothing_beats_the_gp_that_the_surfaces_are_drawn_from(metric):
    scores = published_means("surface_benchmark", metric, test="in range")
    assert scores.max() == pytest.approx(scores["oracle"], abs=1e-3)


def test_the_transformers_are_near_the_values_reported_for_them():
    for value in experiment("leaderboard").paper:
        ours = published_means("leaderboard", value.metric, **value.where)[value.method]
        assert ours == pytest.approx(value.mean, abs=0.05 if value.method == "tnp" else 0.08)


def test_every_model_of_the_leaderboard_is_shipped_within_12_mb():
    weights = {*SHIPPED.glob("weights/*/*/*")} - {*SHIPPED.glob("weights/cifar10/*/*")}
    models = set(experiment("leaderboard").methods) - {"oracle"}
    assert {path.parent.name for path in weights} == models
    assert sum(path.stat().st_size for path in weights) <= 12e6


def test_the_models_of_cifar_10_that_were_run_are_shipped_within_3_mb():
    weights = list(SHIPPED.glob("weights/cifar10/*/*"))
    assert {path.parent.name for path in weights} == {run.cell.method for run in CURVES.runs}
    assert sum(path.stat().st_size for path in weights) <= 3e6


def test_the_shipped_cnp_completes_a_picture():
    (path,) = SHIPPED.glob("weights/cifar10/cnp/*")
    cell = resolve("cifar10", "cnp", "paper", {"loss": "squared_error"})
    model = restored(cell, 0, shipped_weights.load(path), examples=None)
    x = np.indices((32, 32)).reshape(2, -1).T / 31
    y = 0.2 + 0.6 * x[:, [0, 0, 0]]  # dark above and light below
    seen = np.random.default_rng(0).permutation(len(x))[:100]
    assert np.square(model.predict(x[seen], y[seen], x).mean - y).mean() < 0.1 * y.var()


def test_a_row_that_was_not_run_shows_the_papers_value_in_a_table_by_step():
    rows = [row.model_copy(update={"needs": UNTRAINED}) for row in CURVES.rows]
    assert "0.0117" in render(CURVES.but(rows=rows))[".md"]


def test_meta_learners_gain_by_adapting_and_beat_predicting_zero():
    task = task_of(resolve("gp_curves", "maml"))
    curves = list(task.evaluations(generator("gp_curves", "test")))[1]
    assert curves.conditions == experiment("atnp_fig4").where
    of_zero = curves.points.y[:, curves.context_size :].square().mean().item()
    before, after = (published_means("atnp_fig4", name) for name in ("mse_before_adapting", "mse"))
    assert all(after[name] < 0.8 * min(before[name], of_zero) for name in ("maml", "reptile"))


@pytest.mark.slow
def test_the_verdicts_and_the_report_are_those_of_the_shipped_records():
    for path, text in verdicts_and_report(MANIFESTS, PUBLISHED).items():
        if path.suffix == ".csv":
            found, shipped = pd.read_csv(io.StringIO(text)), pd.read_csv(path)
            pd.testing.assert_frame_equal(found, shipped, rtol=1e-4)
        else:
            assert text == path.read_text("utf-8"), path


def test_the_leaderboard_is_not_said_to_fall_short_of_its_steps():
    report = (SHIPPED / "report.html").read_text("utf-8")
    section = report.partition('id="leaderboard"')[2].partition("Provenance")[0]
    assert "0.9 softplus" in section
    assert all("ATNP paper" in item for item in section.split("<li>") if "fewer" in item)


def test_the_docs_quote_the_published_tables():
    quotes = QUOTE.findall((SOURCE_ROOT / "docs/results/benchmarks.md").read_text("utf-8"))
    assert [quote[1] for quote in quotes] == ["leaderboard.md"]
    assert not refreshed_pages({})


def test_the_mixtures_figure_has_every_panel_although_its_records_are_of_two_ages():
    points = pd.read_csv(output_paths("moenp_fig3", PUBLISHED)[".points.csv"])
    assert points.groupby("variant").method.nunique().tolist() == [4, 4]


def test_figure_5_shows_the_experts_of_every_seed():
    points = pd.read_csv(output_paths("moenp_fig5", PUBLISHED)[".points.csv"])
    maps = points.dropna(subset="expert").groupby("variant").seed.unique()
    assert [list(seeds) for seeds in maps] == [[0, 1, 2]] * 4
