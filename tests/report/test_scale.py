"""Tables whose variants are lengths of training."""

import pytest
from support import finished, manifest_of, write

from benchmark.config.experiments import experiment
from benchmark.config.options import parse
from benchmark.config.settings import resolve
from benchmark.errors import UserError
from benchmark.report.figures import drawing as figures
from benchmark.report.results import results_of

pytestmark = pytest.mark.usefixtures("folder")


@pytest.mark.parametrize("budget", ["smoke", "standard"])
def test_only_the_steps_differ_from_the_readings_own_runs(budget):
    rows = manifest_of("moenp_scale", parse({"budget": budget, "methods": "moe_np"})).rows
    usual = resolve("cifar10", "moe_np", budget, reading="as released")
    assert rows[0].cell.key == usual.key
    assert {row.variant: row.cell.settings for row in rows} == {
        f"{times}×": usual.settings | {"steps": times * usual.settings["steps"]}
        for times in (1, 3, 10)
    }


def test_a_users_steps_do_not_make_the_lengths_equal():
    with pytest.raises(UserError, match="varies steps itself"):
        manifest_of("moenp_scale", parse({"settings": {"all": {"steps": 5}}}))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("times_the_steps: [0, 1]", "greater than or equal to 1"),
        ("times_the_steps: [1.5]", "valid integer"),
        ("variants: {wide: {width: 8}}", "no `variants`"),
        ("readings: [as written, as released]", "one reading"),
    ],
)
def test_bad_lengths_are_refused(folder, keys, message):
    write(folder, {"plugins/experiments/mine.yaml": f"extends: moenp_scale\n{keys}"})
    with pytest.raises(UserError, match=message):
        experiment("mine")


def test_the_figure_leads_from_the_tables_means_to_the_papers_value():
    manifest = manifest_of("moenp_scale", parse({"budget": "smoke", "methods": "cnp"}))
    for run in manifest.runs:
        finished(run)
    results = results_of(manifest)
    means = results.summary.query("metric == 'mse' and order == 'random' and context == 10")["mean"]
    with figures.drawn(figures.points_of(results), manifest) as figure:
        ours, to_the_paper = figure.axes[0].lines
    assert list(ours.get_xdata()) == [20, 60, 200]
    assert list(ours.get_ydata()) == pytest.approx(means.tolist())
    assert to_the_paper.get_xydata().ravel() == pytest.approx(
        [200, means.iloc[-1], 750_000, 0.0381]
    )
