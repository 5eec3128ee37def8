from collections import Counter

import pytest
import yaml

from benchmark.commands.tune import choose_settings
from benchmark.config.catalog import setting_names
from benchmark.config.options import parse
from benchmark.config.protocols import protocol, tuned_path, tuned_settings
from benchmark.errors import UserError
from benchmark.planning.trials import TUNING_SEED, tuning_trials
from benchmark.store import records
from benchmark.store.runs import Run

pytestmark = pytest.mark.usefixtures("folder")


def chosen(task, method):
    return tuned_settings(task, method, "standard", setting_names(task, method))


def choose_from(method, task, metric, values):
    trials = [
        Run(cell=cell, seed=TUNING_SEED)
        for cell in tuning_trials(parse({"methods": method}))
        if cell.task == task
    ]
    for run, value in zip(trials, values, strict=True):
        table = records.as_csv([{"metric": metric, "value": value, "context": 50}])
        records.write(records.Record(run, {}, {records.METRICS: table}))
    choose_settings(trials)


def test_every_method_of_a_task_gets_the_same_effort_on_validation_tasks():
    cells = tuning_trials(parse({}))
    assert {cell.split for cell in cells} == {"validation"}
    counts = Counter((cell.task, cell.task_settings["steps"], cell.method) for cell in cells)
    efforts = {(task, steps, count) for (task, steps, _), count in counts.items()}
    assert len(efforts) == len({cell.task for cell in cells})


def test_the_shipped_choices_come_from_todays_trials():
    for task, method in {(cell.task, cell.method) for cell in tuning_trials(parse({}))}:
        assert chosen(task, method) in protocol(task).tuning.trials_of(method)


def test_the_best_finite_trial_wins_and_overrides_the_shipped_choice():
    choose_from("cnp", "acrobot", "mse", ["nan", 1, 3, 2])
    choose_from("cnp", "mixture_curve", "log_likelihood", ["nan", 9, *range(6)])
    assert chosen("acrobot", "cnp") == {"lr": 0.003}
    assert chosen("mixture_curve", "cnp") == {"lr": 0.001}
    stored = yaml.safe_load(tuned_path("acrobot", "cnp", "standard").read_text())
    assert [trial["mse"] for trial in stored["trials"][1:]] == [1, 3, 2]


def test_nothing_is_chosen_from_diverged_or_unscored_trials(capsys):
    with pytest.raises(UserError, match="Every trial of maml diverged"):
        choose_from("maml", "acrobot", "mse", ["nan"] * 4)
    choose_from("cnp", "mixture_curve", "mse", range(8))
    assert "cnp gives no log_likelihood" in capsys.readouterr().out
    assert not tuned_path("acrobot", "maml", "standard").parents[1].exists()
