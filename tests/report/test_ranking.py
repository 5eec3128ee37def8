"""The ranking across benchmarks."""

import math

import numpy as np
import pandas as pd
import pytest
from support import finished, manifest_of, write

from benchmark.config.claims import CONTROLS
from benchmark.config.experiments import experiment
from benchmark.config.options import parse
from benchmark.errors import UserError
from benchmark.report import rankings
from benchmark.report.analysis import ranks
from benchmark.report.excerpts import Excerpt
from benchmark.report.figures.drawing import figure_files
from benchmark.report.results import results_of
from benchmark.workflow.plan import make_plan
from benchmark.workflow.trainings import trainings_of

pytestmark = pytest.mark.usefixtures("folder")
SMOKE = {"budget": "smoke", "seeds": 1}


def table_of(scores, times):
    manifest = manifest_of("ranking", parse(SMOKE | {"methods": list(scores)}))
    rows = [
        ("Curves", method, seed, "log_likelihood", value)
        for method, values in scores.items()
        for seed, value in enumerate(values)
    ]
    rows += [("Costs", method, 0, "prediction_ms", time) for method, time in times.items()]
    for run in manifest.runs:
        finished(run)
    ranking = manifest.spec.ranking
    summary = ranks.summarise(pd.DataFrame(rows, columns=ranks.SCORES), manifest, ranking)
    return {row["Method"]: row for row in rankings.table(summary, manifest, ranking, "").rows}


def test_ranks_tie_where_seeds_cannot_tell_and_only_a_faster_winner_is_named():
    scores = {"cnp": [0.3, 0.31, 0.29], "bnp": [1.0, 1.2], "np": [1.12, 1.08, 1.1], "gp": [3.0]}
    found = table_of(scores | {"tnp_a": [9, math.nan]}, {"cnp": 3, "bnp": 4, "np": 2, "gp": 3.5})
    assert {k: (row["Curves"], row["Faster and better"]) for k, row in found.items()} == {
        "GP": ("1", "none"),
        "BNP": ("2=", "GP"),
        "NP": ("2=", "none"),
        "CNP": ("3", "NP"),  # two seeds of BNP cannot show that it is better too
        "TNP-A": ("diverged", "–"),
    }
    assert list(found) == ["GP", "BNP", "NP", "CNP", "TNP-A"]


def test_methods_that_differ_only_by_rounding_share_a_rank():
    prior = np.array([-0.176351, -0.176353, -0.176355])
    found = table_of({"cnp": prior, "np": prior + 1e-6, "bnp": prior + 1e-3}, {})
    assert {k: row["Curves"] for k, row in found.items()} == {"BNP": "1", "CNP": "2=", "NP": "2="}


@pytest.mark.parametrize("budget", ["smoke", "standard"])
def test_its_runs_are_those_of_its_benchmarks(budget):
    options = parse({"budget": budget, "methods": "+cavia"})
    whole = manifest_of("ranking", options)
    for variant, name in whole.spec.ranking.parts.items():
        own = {r.name for r in manifest_of(name, options).runs if r.cell.method not in CONTROLS}
        assert {run.name for run in whole.part(variant).runs} == own


def test_its_costs_are_of_the_leaderboards_models_and_it_can_be_excerpted():
    manifest = manifest_of("ranking", parse(SMOKE | {"methods": "np,bnp"}))
    for run in manifest.runs:
        finished(run)
    means = results_of(manifest).summary.set_index(["method", "metric"])["mean"].sort_index()
    board, costs = (results_of(manifest.part(name)).summary for name in ("Curves", "Costs"))
    assert means["np", "parameters"].item() == board[board.metric == "parameters"]["mean"].iloc[0]
    flops = costs[costs.metric == "update_flops"]["mean"].iloc[0]
    assert means["np", "training_flops"].item() == 20 * flops > 0
    excerpt = Excerpt(["bnp"], ["Curves"], {"bnp": "Ours"}, {})
    assert excerpt.table(manifest).rows == [{"Method": "Ours", "Curves": "1="}]
    assert figure_files(excerpt.results(manifest))[".pdf"].startswith(b"%PDF")


def test_all_its_times_are_measured_again_for_a_new_method(folder):
    for run in manifest_of("ranking", parse(SMOKE | {"methods": "np"})).runs:
        finished(run)
    (folder / "results").rename(folder / "lab")
    manifest = manifest_of("ranking", parse(SMOKE | {"methods": "np,bnp", "reuse": "lab"}))
    reused = {row.place for row in manifest.rows if manifest.reused_in(row)}
    assert reused == {("Curves", "np")}


def test_on_a_gpu_its_costs_are_still_measured_on_the_cpu_and_alone():
    plan = make_plan(parse({"budget": "smoke", "methods": "cnp", "device": "cuda"}), ["ranking"])
    found = {
        (each.run.cell.task, each.device, each.is_timed, each.shows_time)
        for each in trainings_of(plan, is_forced=False).values()
    }
    assert found >= {("timed_curves", "cpu", True, True), ("sawtooth", "cuda", False, False)}


@pytest.mark.parametrize(
    ("name", "problem"),
    [("mine", "a ranking itself"), ("atnp_table1", "variants"), ("nothing", "nothing")],
)
def test_what_cannot_be_ranked_is_refused(folder, name, problem):
    text = f"extends: ranking\nranking: {{of: {{Mine: {name}}}}}"
    write(folder, {"plugins/experiments/mine.yaml": text})
    with pytest.raises(UserError, match=problem):
        experiment("mine")


def test_its_experiments_may_be_spelled_freely(folder):
    text = "extends: ranking\nranking: {of: {Curves: LEADERBOARD}, costs: Prediction-Cost}"
    write(folder, {"plugins/experiments/mine.yaml": text})
    assert experiment("mine").ranking == experiment("ranking").ranking


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ("context: 31", "context of 31, .* measures 10, 30"),
        ("costs: gp_benchmark", "gp_benchmark measures none"),
        ("of: {Costs: leaderboard}", "Costs cannot be the heading"),
    ],
)
def test_costs_that_would_be_missing_are_refused_before_any_run(folder, keys, problem):
    write(folder, {"plugins/experiments/mine.yaml": f"extends: ranking\nranking: {{{keys}}}"})
    with pytest.raises(UserError, match=problem):
        manifest_of("mine", parse(SMOKE | {"methods": "cnp"}))
