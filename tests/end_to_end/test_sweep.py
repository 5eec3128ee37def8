"""A grid of settings, on validation tasks."""

import json

import pandas as pd
import pytest
from support import Checkout, finished, manifest_of, write

from benchmark.cli.app import parse_assignments
from benchmark.cli.sweep import sweep
from benchmark.config.options import parse
from benchmark.errors import UserError
from benchmark.report.results import results_of
from benchmark.store import records

pytestmark = pytest.mark.usefixtures("folder")


@pytest.mark.slow
def test_a_sweep_runs_its_grid_on_validation_tasks_and_plots_it(folder):
    user, grid = Checkout(folder), ["--set", "LR=1e-4, 1e-2", "--set", "width=8,16"]
    printed = user.npsuite("sweep", "acrobot", "cnp", *grid, "--budget", "smoke")
    cells = [json.loads(path.read_text())["cell"] for path in user.records()]
    assert [cell["split"] for cell in cells] == ["validation"] * 4
    table = pd.read_csv(folder / "results/smoke/sweep_acrobot_cnp.csv").set_index("variant")["mean"]
    assert list(table.index) == [f"lr={lr} width={w}" for lr in (0.0001, 0.01) for w in (8, 16)]
    assert f"The lowest mse is that of cnp with {table.idxmin()}." in printed
    points = pd.read_csv(folder / "results/smoke/sweep_acrobot_cnp.points.csv")
    line = points[points.line == "CNP, width=16"]
    assert line.x.tolist() == [1, 2]
    assert line["mean"].tolist() == pytest.approx(table.filter(like="width=16").tolist())
    assert (folder / "figures/smoke/sweep_acrobot_cnp.pdf").read_bytes()[:4] == b"%PDF"


def test_conditions_that_are_left_open_are_averaged(folder):
    text = (
        "sweep: {task: acrobot, method: cnp, grid: {masses: [[1, 2]]}, metric: mse, best: lowest}"
    )
    write(folder, {"plugins/experiments/mine.yaml": text})
    manifest = manifest_of("mine", parse({"budget": "smoke"}))
    rows = records.rows_of(finished(*manifest.runs).tables[records.METRICS])
    errors = [float(row["value"]) for row in rows if row["metric"] == "mse"]
    assert len(errors) == 4
    summary = results_of(manifest).summary
    assert summary[["mean", "seeds"]].to_numpy().tolist() == [[pytest.approx(sum(errors) / 4), 1]]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        (["lr=0.1,fast"], "lr='fast'"),
        (["widht=8"], "Did you mean 'width'"),
        (["lr=1e-3,0.001"], "one value twice"),
        (["lr=0.1,,"], "not valid YAML"),
        (
            [f"{name}={str(list(range(1, 18)))[1:-1]}" for name in ("width", "depth")],
            "limit is 256",
        ),
    ],
)
def test_a_bad_grid_is_refused_before_anything_is_written(folder, grid, message):
    with pytest.raises(UserError, match=message):
        sweep("acrobot", "cnp", parse_assignments(grid, "[{}]"), None, "smoke", 1)
    assert not (folder / "plugins").exists()
