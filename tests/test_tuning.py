from collections import Counter

import pytest
import yaml

from benchmark.errors import UserError
from benchmark.protocols import protocol, tuned_path, tuned_settings
from benchmark.running import records
from benchmark.workflow.options import parse
from benchmark.workflow.planning import tuning_trials
from benchmark.workflow.tuning import choose_settings

pytestmark = pytest.mark.usefixtures("folder")


def choose_from(method, task, metric, values):
    trials = [run for run in tuning_trials(parse({"methods": method})) if run.cell.task == task]
    for run, value in zip(trials, values, strict=True):
        table = records.as_csv([{"metric": metric, "value": value, "context": 50}])
        records.write(records.Record(run, {}, {records.METRICS: table}))
    choose_settings(trials)


def test_every_method_of_a_task_gets_the_same_effort_on_validation_tasks():
    cells = [run.cell for run in tuning_trials(parse({}))]
    assert {cell.split for cell in cells} == {"validation"}
    counts = Counter((cell.task, cell.task_settings["steps"], cell.method) for cell in cells)
    efforts = {(task, steps, count) for (task, steps, _), count in counts.items()}
    assert len(efforts) == len({cell.task for cell in cells})


def test_the_shipped_choices_come_from_todays_trials():
    for task, method in {(run.cell.task, run.cell.method) for run in tuning_trials(parse({}))}:
        assert tuned_settings(task, method, "standard") in protocol(task).tuning.trials_of(method)


def test_the_best_finite_trial_wins_and_overrides_the_shipped_choice():
    choose_from("cnp", "acrobot", "mse", ["nan", 1, 3, 2])
    choose_from("cnp", "mixture_curve", "log_likelihood", ["nan", 9, *range(6)])
    assert tuned_settings("acrobot", "cnp", "standard") == {"lr": 0.003}
    assert tuned_settings("mixture_curve", "cnp", "standard") == {"lr": 0.001}
    stored = yaml.safe_load(tuned_path("acrobot", "cnp", "standard").read_text())
    assert [trial["mse"] for trial in stored["trials"][1:]] == [1, 3, 2]


def test_nothing_is_chosen_from_diverged_or_unscored_trials(capsys):
    with pytest.raises(UserError, match="Every trial of maml diverged"):
        choose_from("maml", "acrobot", "mse", ["nan"] * 4)
    choose_from("cnp", "mixture_curve", "mse", range(8))
    assert "cnp gives no log_likelihood" in capsys.readouterr().out
    assert not tuned_path("acrobot", "maml", "standard").parents[1].exists()
