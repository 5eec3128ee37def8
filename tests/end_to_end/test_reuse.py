"""Shipped records that stand in for runs, and runs that are verified against them."""

import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import Checkout, available, finished, smoke_run, write

from benchmark.config.options import parse
from benchmark.config.settings import resolve
from benchmark.errors import UserError
from benchmark.paths import PUBLISHED, SOURCE_ROOT
from benchmark.report.analysis.statistics import chance_of_difference
from benchmark.store import records
from benchmark.store.manifests import published_in
from benchmark.store.runs import Run
from benchmark.workflow.plan import make_plan
from benchmark.workflow.verify import verify

pytestmark = pytest.mark.usefixtures("folder")


def planned(name, **config):
    return make_plan(parse({"reuse": "published", **config}), [name]).manifests[name]


def reused(name, **config):
    manifest = planned(name, **config)
    return {row.cell.method: [run.seed for run in manifest.reused_in(row)] for row in manifest.rows}


def own_record(method, seed, shipped_seed, scale=1.0):
    """A run of the user's, which happens to score like a shipped one."""
    (table,) = (s for s in published_in(PUBLISHED) if s.experiment == "moenp_table1")
    (row,) = (row for row in table.rows if row.cell.method == method)
    shipped = records.read(table.runs_of(row)[shipped_seed])
    rows = records.rows_of(shipped.tables[records.METRICS])
    scaled = records.as_csv([row | {"value": scale * float(row["value"])} for row in rows])
    run = Run(cell=resolve("acrobot", method), seed=seed)
    records.write(records.Record(run, shipped.facts, {records.METRICS: scaled}))


def test_only_matching_runs_are_reused_and_the_users_own_come_first():
    own_record("np", seed=1, shipped_seed=0)
    found = reused("moenp_table1", methods="cnp,np,maml,anp", seeds=7, settings={"maml": {"lr": 1}})
    assert found == {"cnp": [0, 1, 2, 3, 4], "np": [0, 2, 3, 4], "maml": [], "anp": []}
    assert reused("moenp_table1", methods="cnp", budget="paper") == {"cnp": []}
    assert reused("moenp_table1", methods="cnp", reuse="none") == {"cnp": []}


@pytest.mark.parametrize("shipped", published_in(PUBLISHED), ids=lambda s: s.name)
def test_a_published_experiment_needs_no_training(shipped):
    for run in shipped.runs:
        available(run.cell.method, run.cell.task)
    runs = planned(shipped.experiment, budget=shipped.budget).runs
    assert [run.name for run in runs] == [run.name for run in shipped.runs]
    assert all(run.origin == PUBLISHED and run.record_path.exists() for run in runs)


def test_times_from_two_machines_are_never_mixed():
    assert reused("atnp_table1", methods="cnp") == {"cnp": [0, 1, 2, 3, 4]}
    assert reused("atnp_table1", methods="cnp,np") == {"cnp": [], "np": []}


def test_reused_image_runs_need_no_data_set():
    manifest = planned("moenp_fig5")
    assert [run.origin for run in manifest.runs] == [PUBLISHED] * 12


@pytest.mark.slow
def test_a_table_is_merged_from_the_folders_of_a_lab(folder, monkeypatch):
    for name, runs in {"a b": [("cnp", 0), ("np", 0)], "c": [("np", 0), ("np", 1)]}.items():
        (folder / name).mkdir()
        monkeypatch.chdir(folder / name)
        for method, seed in runs:
            finished(smoke_run(method, seed))
    me = write(folder / "me", {"mine.yaml": "{budget: smoke, methods: [cnp, np]}"})
    me.npsuite(
        "make", "table1", "--configfile", "mine.yaml", "--config", "reuse=../a b/results,../c"
    )
    assert [path.parts[-3:-1][0] for path in me.records()] == ["cnp"]
    table = (me.root / "results/smoke/moenp_table1.md").read_text()
    assert "from ../a b/results/smoke: CNP in 1 seed, NP in 1 seed." in table
    assert "from ../c/results/smoke: NP in 1 seed." in table
    summary = pd.read_csv(me.root / "results/smoke/moenp_table1.csv").query("metric == 'mse'")
    assert summary.reused_seeds.tolist() == [1, 2]


@pytest.mark.slow
def test_a_clone_without_symbolic_links_has_the_shipped_records(tmp_path):
    checkout = Checkout.copy_to(tmp_path / "clone")
    shutil.copytree(SOURCE_ROOT / "results/published", checkout.root / "results/published")
    for name in ("benchmark/published", "benchmark/workflow/Snakefile", "profiles"):
        target = (checkout.root / name).readlink()
        (checkout.root / name).unlink()
        (checkout.root / name).write_text(str(target))
    words = ["table1", "--cores", "1", "--config", "reuse=published", "methods=cnp"]
    assert "All runs are reused" in checkout.npsuite("make", *words)
    shutil.rmtree(checkout.root / "results/published")
    assert "has no shipped records" in checkout.snakemake(*words, succeeds=False)


def test_verify_passes_other_seeds_of_the_same_cell_and_fails_a_shifted_one(capsys):
    with pytest.raises(UserError, match="nothing to verify"):
        verify(parse({}))
    own_record("cnp", seed=17, shipped_seed=2)
    own_record("cavia", seed=0, shipped_seed=1, scale=1.02)
    verify(parse({}))
    assert "All 2 cells agree" in capsys.readouterr().out
    own_record("maml", seed=0, shipped_seed=0, scale=1.5)
    with pytest.raises(UserError, match="1 of 3 cells differ"):
        verify(parse({}))
    (line,) = (line for line in capsys.readouterr().out.splitlines() if "DIFFERS" in line)
    assert "MAML" in line
    table = pd.read_csv(SOURCE_ROOT / "results/published/moenp_table1.csv")
    mse = table.query("method == 'maml' and metric == 'mse'")["mean"].item()
    assert "×10³" in line
    assert f" {1000 * mse:.4g} ± " in line
    verify(parse({"methods": "cnp"}))


@pytest.mark.slow
def test_the_verify_target_exits_non_zero_on_a_mismatch(folder):
    own_record("maml", seed=0, shipped_seed=0, scale=1.5)
    assert "DIFFERS" in Checkout(folder).npsuite("make", "verify", succeeds=False)


def test_the_chance_of_a_difference_is_students():
    first, second = (pd.Series(v) for v in ([1.0, 1.4], [2.0, 1.7, 2.4, 2.1]))
    assert chance_of_difference(first, second) == pytest.approx(
        stats.ttest_ind(first, second).pvalue
    )
    assert chance_of_difference(pd.Series([1.00001]), pd.Series([1.0] * 3)) > 0.5
    assert chance_of_difference(pd.Series([1.01]), pd.Series([1.0] * 3)) < 0.001
    assert chance_of_difference(pd.Series([np.nan, 2]), second) == 0
