import pytest
from support import finished, manifest_of, smoke_run, write
from typer.testing import CliRunner

from benchmark.cli.app import app
from benchmark.config.options import parse
from benchmark.report.analysis.learning import learning_curves
from benchmark.report.figures import lines
from benchmark.report.results import results_of
from benchmark.runner.attempts import Attempt
from benchmark.store import records
from benchmark.train.supervised import log_spaced

pytestmark = pytest.mark.usefixtures("folder")


def rows_of(record):
    return records.rows_of(record.tables[records.METRICS])


def test_the_grid_starts_at_0_and_is_even_in_logarithms():
    assert sorted(log_spaced(1000, 2)) == [0, 1, 3, 10, 32, 100, 316]
    assert log_spaced(1, 5) == {0}
    assert log_spaced(1000, 0) == log_spaced(0, 5) == set()


def test_validation_on_the_way_is_on_validation_images_and_changes_no_other_score():
    watched, plain = (
        rows_of(finished(smoke_run("moe_np", task="cifar10", validations=n))) for n in (4, 0)
    )
    assert [row for row in watched if not row["metric"].startswith("validation_")] == plain
    found = {
        (int(row["step"]), row["context"]): float(row["value"])
        for row in watched
        if row["metric"] == "validation_mse"
    }
    assert {step for step, _ in found} == {5, 10, 15, 20}
    run = smoke_run("moe_np", task="cifar10")
    apart = rows_of(finished(run._replace(cell=run.cell.but(split="validation"))))
    (same,) = (
        float(row["value"])
        for row in apart
        if (row["metric"], row["order"], row["context"]) == ("mse", "random", "500")
    )
    assert found[20, "500"] == pytest.approx(same, rel=1e-6)


def test_scoring_on_the_way_does_not_change_training():
    often, never = (
        rows_of(finished(smoke_run("anp", task="gp_curves", scores_per_decade=n))) for n in (3, 0)
    )
    assert [row for row in often if row in never] == never
    steps = {int(row["step"]) for row in often if row["metric"] == "mse"}
    assert steps == {0, 1, 2, 5, 10, 20}


def test_any_panel_can_show_the_training_loss(folder):
    table = """
extends: moenp_fig8
variants: {K=3: null, K=5: null, K=7: null, K=9: null}
by: [context, step]
common: {all: {scores_per_decade: 1}}
panels:
  - {heading: Loss, lines: {training_loss: loss, mse: error}, where: {context: 50}}
  - {heading: MSE, lines: {mse: ""}, against: context}
"""
    write(folder, {"plugins/experiments/losses.yaml": table})
    manifest = manifest_of("losses", parse({"budget": "smoke", "seeds": 1}))
    (record,) = map(finished, manifest.runs)
    points = lines.points_of(results_of(manifest))
    drawn = points[points.metric == "training_loss"].set_index("x")["mean"].to_dict()
    assert drawn == pytest.approx(learning_curves(record, {})["training_loss"])
    assert points[points.line.str.endswith("error")].x.tolist() == [0, 1, 10, 20]
    assert points[points.panel == "b"].x.tolist() == [15, 25, 50, 100]


def test_a_run_on_validation_tasks_prints_its_learning_curve():
    command = "run gp_curves cnp --budget smoke --split validation"
    curve = CliRunner().invoke(app, command).output.partition("On validation tasks")[2]
    assert [line.split()[0] for line in curve.splitlines()[3:]] == ["0", "1", "10", "20"]


@pytest.mark.parametrize("stop", [10, 11])
def test_a_resumed_run_has_the_whole_curve_once(stop):
    run = smoke_run("atnp", task="gp_curves")
    whole = finished(run)
    attempt = Attempt(run, "cpu")
    for _ in range(stop):
        attempt.referee.advance()
    attempt.save()
    resumed = finished(run, force=True)
    assert resumed.tables == whole.tables
    seconds = resumed.facts["training_seconds_by_step"]
    assert (list(seconds), seconds["0"]) == (["0", "1", "10"], 0)
    assert seconds["1"] == attempt.referee.seconds_by_step["1"]
