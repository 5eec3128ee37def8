import io

import pandas as pd
import pytest
from scipy import stats
from support import AWKWARD, finished, manifest_of, write

from benchmark.config.options import parse
from benchmark.errors import UserError
from benchmark.report.figures import drawing as figures
from benchmark.report.outputs import render
from benchmark.report.results import results_of
from benchmark.report.tables import Table
from benchmark.store import records

pytestmark = pytest.mark.usefixtures("folder")

ERRORS = {"cnp": [1, 2, 3], "np": [5, 6.1, 7], "blind": [0.1, 0.2, 0.3]}


def write_record(run, rows, seconds=1):
    facts = {"status": "finished", "training_seconds": seconds}
    records.write(records.Record(run, facts, {records.METRICS: records.as_csv(rows)}))


def table1_of(errors, **config):
    """Table 1 from made-up records, whose errors at 50 context points are given in thousandths."""
    manifest = manifest_of("moenp_table1", parse({"methods": list(errors), "seeds": 3, **config}))
    for run in manifest.runs:
        rows = [
            {"metric": "mse", "value": errors[run.cell.method][run.seed] / 1000, "context": 50},
            {"metric": "mse", "value": 9, "context": 15},
            {"metric": "parameters", "value": 1234},
        ]
        write_record(run, [{"step": 9} | row for row in rows])
    return render(manifest)


def markdown_rows(text):
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()]
    return {row[0]: row[1:] for row in rows if row}


def test_the_csv_has_the_fixed_columns_and_unscaled_values():
    frame = pd.read_csv(io.StringIO(table1_of(ERRORS)[".csv"]))
    fixed = "method metric mean sd ci_low ci_high seeds paper paper_spread"
    assert " ".join(frame.columns[:9]) == fixed
    mse = frame[frame.metric == "mse"].set_index("method")
    found = mse.loc["cnp", ["mean", "sd", "seeds", "paper", "paper_spread", "context"]]
    assert found.tolist() == pytest.approx([0.002, 0.001, 3, 0.0023, 0.00013, 50])
    assert pd.isna(mse.paper["blind"])


def test_a_significant_winner_is_bold_and_controls_do_not_compete():
    files = table1_of(ERRORS)
    row = ["**2.000 ± 1.000**", "−0.484 to 4.484", "2.3 ± 0.13", "–", "–", "1,234", "3"]
    assert markdown_rows(files[".md"])["CNP"] == row
    assert files[".tex"].count(r"\textbf") == 1
    assert r"\textbf" not in table1_of(ERRORS | {"np": [0.9, 3, 4]})[".tex"]


@pytest.mark.parametrize(("second", "is_bold"), [(6.01, True), (9, False)])
def test_a_costly_method_has_fewer_seeds_and_is_tested_on_those(folder, second, is_bold):
    errors = {"cnp": [1, 2, 0], "np": [5, second]}
    assert (stats.ttest_rel(errors["cnp"][:2], errors["np"]).pvalue < 0.05) == is_bold
    table = "extends: moenp_table1\nseeds: 3\nmethod_seeds: {NP: 2}"
    write(folder, {"plugins/experiments/short.yaml": table})
    usual, asked = (
        manifest_of("short", parse({"methods": list(errors), "seeds": n})) for n in (None, 4)
    )
    for run in usual.runs:
        value = errors[run.cell.method][run.seed] / 1000
        write_record(run, [{"step": 9, "metric": "mse", "value": value, "context": 50}])
    rows = markdown_rows(render(usual)[".md"])
    assert [len(asked.runs_of(row)) for row in asked.rows] == [4, 4]
    assert (rows["CNP"][-1], rows["NP"][-1]) == ("3", "2")
    assert rows["CNP"][0] == ("**1.000 ± 1.000**" if is_bold else "1.000 ± 1.000")


def test_the_captions_of_one_seed_promise_no_spread_and_no_test():
    files = table1_of(ERRORS, seeds=1)
    for text in (files[".md"], files[".tex"]):
        assert "from one seed" in text.replace("\n% ", " ")
        assert "± sd" not in text
        assert "t-test" not in text
    assert "one seed" not in table1_of(ERRORS)[".md"]


def test_a_diverged_seed_is_shown():
    nan = float("nan")
    files = table1_of({"cnp": [1, nan, 3], "np": [nan, nan, nan]})
    rows = markdown_rows(files[".md"])
    assert (rows["CNP"][0], rows["CNP"][-1]) == ("2.000 ± 1.414", "2/3 seeds")
    assert (rows["NP"][0], rows["NP"][-1]) == ("diverged", "0/3 seeds")
    assert pd.read_csv(io.StringIO(files[".csv"])).diverged.tolist() == [1, 0, 3, 0]


def test_a_score_that_some_records_lack_is_not_taken_for_a_diverged_seed():
    manifest = manifest_of("moenp_table1", parse({"methods": "moe_np", "seeds": 3}))
    for run in manifest.runs:
        rows = [{"metric": "mse", "value": 0.001, "context": 50}]
        rows += [{"metric": "experts_in_use", "value": run.seed}] * (run.seed > 0)
        write_record(run, [{"step": 9} | row for row in rows])
    row = markdown_rows(render(manifest)[".md"])["MoE-NP"]
    assert row[-3:] == ["1.50 ± 0.71 (2 seeds)", "–", "3"]


def test_changed_settings_and_the_smoke_budget_are_announced():
    files = table1_of(ERRORS, budget="smoke", settings={"np": {"lr": "3e-4"}})
    for suffix in ".csv", ".md", ".tex":
        assert files[suffix].count("lr=0.0003") == (2 if suffix == ".csv" else 1)
        assert ("smoke" if suffix == ".csv" else "mean nothing") in files[suffix]


def test_windows_average_over_steps_and_can_change_the_ranking():
    manifest = manifest_of("atnp_table2", parse({"methods": "cnp,anp", "seeds": 2}))
    for run in manifest.runs:
        start, slope = {"cnp": (1, 0), "anp": (1.4, -4e-4)}[run.cell.method]
        rows = [
            {"step": step, "metric": "mse", "value": start + slope * step, "contexts": "3 to 49"}
            for step in (3000, 0, 1, 2, 5, 700)
        ]
        write_record(run, rows)
    files = render(manifest)
    rows = markdown_rows(files[".md"])
    assert (rows["CNP"][0], rows["ANP"][0]) == ("**1.0000 ± 0.0000**", "1.2000 ± 0.0000")
    assert (rows["CNP"][-5:-1], rows["ANP"][-5:-1]) == (list("1112"), list("2221"))
    frame = pd.read_csv(io.StringIO(files[".csv"])).query("method == 'anp' and metric == 'mse'")
    assert frame["mean"].tolist() == pytest.approx([1.398, 1.38, 1.2, 0.8])
    assert frame.paper.notna().tolist() == (frame.window == 1000).tolist()


def test_times_are_per_step_and_relative_to_cnp():
    manifest = manifest_of("atnp_table1", parse({"methods": "anp,cnp", "seeds": 1}))
    for run, seconds in zip(manifest.runs, (4.5, 1.5), strict=True):
        write_record(run, [{"step": 300, "metric": "mse", "value": 1}], seconds)
    rows = markdown_rows(render(manifest)[".md"])
    assert (rows["ANP"][::2], rows["CNP"][::2]) == (["15.0", "3.00", "1"], ["5.0", "1.00", "1"])


def test_a_table_with_nothing_to_show_says_why():
    manifest = manifest_of("atnp_fig3", parse({"methods": "maml", "seeds": 1}))
    write_record(*manifest.runs, [{"step": 9, "metric": "mse", "value": 1, "contexts": "3 to 49"}])
    with pytest.raises(UserError, match="these methods give none of them"):
        render(manifest)


def test_learning_curves_show_a_diverged_method():
    config = {"budget": "smoke", "seeds": 1, "methods": "cnp,np,oracle"}
    manifest = manifest_of("atnp_fig4", parse(config | {"settings": {"np": {"lr": 1e30}}}))
    statuses = [finished(run).facts["status"] for run in manifest.runs]
    assert statuses == ["finished", "diverged", "finished"]
    files = render(manifest)
    assert markdown_rows(files[".md"])["NP (lr=1e+30)"][-1] == "0/1 seeds"
    curve = pd.read_csv(io.StringIO(files[".points.csv"])).query("panel == 'b' and method == 'np'")
    assert (curve.step.tolist(), curve.seeds.tolist()[::3]) == ([0, 1, 10, 20], [1, 0])


def test_a_figure_shows_point_estimates_and_diverged_methods():
    settings = {"np": {"lr": 1e30}, "moe_np": {"loss": "squared_error"}}
    config = {"budget": "smoke", "seeds": 1, "methods": "np,cavia,moe_np", "settings": settings}
    manifest = manifest_of("moenp_fig3", parse(config))
    statuses = [finished(run).facts["status"] for run in manifest.runs]
    assert statuses == ["diverged", "finished", "finished"] * 2
    with figures.drawn(figures.points_of(results_of(manifest)), manifest) as figure:
        diverged, point, experts = figure.axes[:3]
    assert [text.get_text() for text in diverged.texts] == ["diverged"]
    assert len(point.lines) == len(diverged.lines) + 1 == len(experts.lines) - 1
    assert len(point.collections) == len(experts.collections) == 1  # the context, and no band


def test_a_label_stays_text():
    table = Table("t", "Title", [{"Method": "[x]"}, {"Method": AWKWARD}], "Caption")
    assert r"a\|b \*c\* \<i\> 50% \& \$x_1^2\$ \\input{x} #\~ \[d\](e)" in table.markdown()
