import json
from collections import Counter
from pathlib import Path

import pytest
from ruamel.yaml import YAML
from support import finished, manifest_of, smoke_run, write

from benchmark.config.catalog import setting_names
from benchmark.config.options import parse
from benchmark.config.settings import resolve
from benchmark.config.task_files import Criterion, task_file, tuned_path, tuned_settings
from benchmark.config.trials import trials_of, tuning_trials
from benchmark.errors import UserError
from benchmark.paths import SHIPPED, SOURCE_ROOT
from benchmark.store import records
from benchmark.trained import load
from benchmark.workflow.plan import make_plan
from benchmark.workflow.tune import at_an_edge, tune

pytestmark = pytest.mark.usefixtures("folder")

LOWEST_ERROR = Criterion(metric="mse", best="lowest")


def chosen(task, method, reading=""):
    return tuned_settings(task, method, "standard", setting_names(task, method), reading, "")


def tuned():
    """All that is tuned, but for methods that give no density to tune by."""
    found = {(row.cell.task, row.cell.method, row.variant) for row in tuning_trials(parse({}))}
    found = {each for each in found if (SHIPPED / "runs" / each[0]).exists()}
    return found - {("cifar10", method, "for density") for method in ("maml", "cavia", "blind")}


def choose_from(method, task, metric, values, reading=""):
    trials = manifest_of("tune", parse({"methods": method, "tasks": task}))
    trials.rows = [row for row in trials.rows if row.variant == reading]
    for run, value in zip(trials.runs, values, strict=True):
        table = records.as_csv([{"metric": metric, "value": value, "context": 50}])
        records.write(records.Record(run, {}, {records.METRICS: table}))
    tune(trials)


def test_every_method_of_a_task_gets_the_same_effort_on_validation_tasks():
    trials = [(row.variant, row.cell) for row in tuning_trials(parse({}))]
    assert {cell.split for _, cell in trials} == {"validation"}
    assert len({(reading, cell.key) for reading, cell in trials}) == len(trials)
    counts = Counter((c.task, c.task_settings["steps"], c.method, under) for under, c in trials)
    efforts = {(task, steps, count) for (task, steps, *_), count in counts.items()}
    assert len(efforts) == len({cell.task for _, cell in trials})


def test_the_shipped_choices_come_from_todays_trials():
    for task, method, reading in tuned():
        path = SOURCE_ROOT / "benchmark" / tuned_path(task, method, "standard", reading)
        metric = task_file(task).tuning_under(reading).metric
        stored = YAML(typ="safe").load(path.read_text())
        tried = [{k: v for k, v in trial.items() if k != metric} for trial in stored["trials"]]
        assert tried == trials_of(task, method, reading)
        assert chosen(task, method, reading) == stored["chosen"] in tried


def test_no_shipped_choice_among_eight_trials_is_at_the_edge_of_its_range():
    for task, method, reading in tuned():
        if len(tried := trials_of(task, method, reading)) >= 8:
            assert not at_an_edge(chosen(task, method, reading), tried), (task, method, reading)


def test_a_choice_at_an_edge_is_pointed_out(capsys):
    choose_from("cnp", "mixture_curve", "log_likelihood", [0, 1, 0, 0, 0, 0, 0, 0])
    assert "edge" not in capsys.readouterr().out
    choose_from("cnp", "mixture_curve", "log_likelihood", range(8))
    assert "Its lr is at the edge" in capsys.readouterr().out


def test_a_trial_inherits_nothing_from_an_earlier_choice():
    before = tuning_trials(parse({"methods": "moe_np"}))
    choose_from("moe_np", "mixture_curve", "log_likelihood", [0, 0, 0, 0, 0, 0, 1, 0])
    assert chosen("mixture_curve", "moe_np")["gumbel_noise"]
    after = tuning_trials(parse({"methods": "moe_np"}))
    assert [row.cell.key for row in after] == [row.cell.key for row in before]


def test_a_reading_has_its_own_choice_and_an_untuned_method_keeps_the_tasks():
    choose_from("cnp", "mixture_curve", "log_likelihood", [1, *[0] * 7], "overlapping")
    choose_from("anp", "mixture_curve", "log_likelihood", [0, 1, *[0] * 6])
    cnp, anp = (resolve("mixture_curve", m, reading="overlapping") for m in ("cnp", "anp"))
    assert (cnp.settings["lr"], anp.settings["lr"]) == (0.0005, 0.001)
    assert resolve("mixture_curve", "cnp").settings["lr"] != 0.0005


def test_the_best_finite_trial_wins_and_overrides_the_shipped_choice():
    choose_from("cnp", "acrobot", "mse", ["nan", 1, 3, 2, *[4] * 4])
    choose_from("cnp", "mixture_curve", "log_likelihood", ["nan", 9, *range(6)])
    assert chosen("acrobot", "cnp") == {"lr": 0.003}
    assert chosen("mixture_curve", "cnp") == {"lr": 0.001}
    stored = YAML(typ="safe").load(tuned_path("acrobot", "cnp", "standard").read_text())
    assert [trial["mse"] for trial in stored["trials"][1:4]] == [1, 3, 2]


def test_nothing_is_chosen_from_diverged_or_unscored_trials(capsys):
    with pytest.raises(UserError, match="Every trial of maml diverged"):
        choose_from("maml", "acrobot", "mse", ["nan"] * 8)
    choose_from("cnp", "mixture_curve", "mse", range(8))
    assert "cnp gives no log_likelihood" in capsys.readouterr().out
    assert not tuned_path("acrobot", "maml", "standard").parents[1].exists()


def test_a_reading_may_choose_by_another_metric(monkeypatch):
    monkeypatch.setattr(task_file("mixture_curve").readings["piecewise"], "tuned_by", LOWEST_ERROR)
    choose_from("cnp", "mixture_curve", "mse", [2, 1, *[3] * 6], "piecewise")
    assert chosen("mixture_curve", "cnp", "piecewise") == {"lr": 0.001}


def test_tuning_can_be_limited_to_one_task():
    trials = tuning_trials(parse({"tasks": "Mixture-Curve", "methods": "+anp"}))
    assert {row.cell.task for row in trials} == {"mixture_curve"}
    assert {row.cell.method for row in trials} == {"cnp", "np", "fcrl", "moe_np", "anp"}
    with pytest.raises(UserError, match="own_table lists no trials"):
        tuning_trials(parse({"tasks": "own_table"}))
    with pytest.raises(UserError, match="limits `tune`"):
        make_plan(parse({"tasks": "acrobot"}), ["moenp_table1"])


def test_a_method_brings_its_own_trials_in_the_same_number_as_ours(folder):
    def trials_of_heads(trials):
        write(folder, {"plugins/methods/anp.trials.yaml": json.dumps({"trials": trials})})
        return tuning_trials(parse({"methods": "anp", "tasks": "mixture_curve"}))

    own = [{"lr": lr, "heads": heads} for lr in (0.001, 0.01) for heads in (1, 2, 4, 8)]
    assert [row.cell.settings["heads"] for row in trials_of_heads({"all": own})[:4]] == [1, 2, 4, 8]
    choose_from("anp", "mixture_curve", "log_likelihood", [0, 1, *[0] * 6])
    assert chosen("mixture_curve", "anp") == {"lr": 0.001, "heads": 2}
    for trials, problem in (
        ({"all": own, "mixture_curve": own * 2}, "16 trials for mixture_curve, where every .* 8"),
        ({"all": [{"haeds": 1}] * 8}, "Did you mean 'heads'"),
        ({"mixture": own}, "Did you mean 'mixture_curve'"),
    ):
        with pytest.raises(UserError, match=rf"anp\.trials\.yaml: .*{problem}"):
            trials_of_heads(trials)


def test_a_model_from_before_a_new_choice_still_loads_and_says_so():
    points = ([0.0, 1.0], [0.0, 0.8], [0.5])
    finished(smoke_run("moe_np", task="mixture_curve"))
    finished(smoke_run("moe_np", task="mixture_curve", lr=0.5))  # newer, but not what is meant
    before = load("mixture_curve", "moe_np", budget="smoke").predict(*points)
    choice = {"chosen": {"lr": 0.01, "gate_warm_up": 0.3}, "seed": 0, "steps": 1, "trials": []}
    write(Path(), {tuned_path("mixture_curve", "moe_np", "smoke"): json.dumps(choice)})
    with pytest.warns(UserWarning, match="earlier defaults: .*gate_warm_up=0.0"):
        after = load("mixture_curve", "moe_np", budget="smoke").predict(*points)
    assert after.mean == before.mean
    for other in ({"lr": 0.01}, {"width": 8}):
        with pytest.raises(UserError, match="no weights"):
            load("mixture_curve", "moe_np", budget="smoke", **other)
