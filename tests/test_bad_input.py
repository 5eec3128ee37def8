import pytest
import torch
import yaml
from support import smoke_run

from benchmark import catalog
from benchmark.cli import parse_assignments, parse_seeds
from benchmark.errors import UserError
from benchmark.paths import BUDGETS
from benchmark.protocols import ALL, Tuning, protocol
from benchmark.resolving import resolve, setting_names
from benchmark.running.runner import execute
from benchmark.workflow.options import parse
from benchmark.workflow.planning import make_plan


def table1(config):
    plan = make_plan(parse(yaml.safe_load(config)))
    plan.check("moenp_table1")
    return plan.selections["moenp_table1"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("seed: 2", "Unknown config key 'seed'. Did you mean 'seeds'?"),
        ("budget: smok", "Did you mean 'smoke'?"),
        ("device: gpu", "Choose from: cpu, cuda."),
        ("seeds: 0", "seeds=0: Input should be greater than or equal to 1"),
        ("seeds: 1001", "less than or equal to 1000"),
        ("seeds: 2.5", "valid integer"),
        ("seeds: yes", "valid integer"),
        ("seeds: [0, 1]", "valid integer"),
        ("methods: cnp,cavi", "Unknown method 'cavi'. Did you mean 'cavia'?"),
        ("methods: ''", "methods is empty"),
        ("methods: oracle", "oracle cannot do acrobot: the task has no oracle."),
        ("settings: 3", "`name: value` pairs"),
        ("settings: {cnp: 3}", "`name: value` pairs"),
        ("settings: {mamll: {lr: 1}}", "Did you mean 'maml'?"),
        ("settings: {cnp: {lr: 1}, CNP: {lr: 2}}", "'cnp' is given twice"),
        ("settings: {cnp: {widht: 1}}", "Did you mean 'width'?"),
        ("settings: {cnp: {1: 1}}", "Unknown setting for cnp '1'"),
        ("settings: {all: {stepz: 1}}", "Did you mean 'steps'?"),
        ("{methods: cnp, settings: {maml: {iner_lr: 1}}}", "Did you mean 'inner_lr'?"),
        ("settings: {cnp: {lr: fast}}", "cnp setting lr='fast': Input should be a valid number"),
        ("settings: {cnp: {lr: -1}}", "greater than 0"),
        ("settings: {cnp: {lr: .nan}}", "finite"),
        ("settings: {cnp: {width: true}}", "valid integer"),
        ("settings: {cnp: {loss: mse}}", "'gaussian' or 'squared_error'"),
        ("settings: {cnp: {masses: [2, 1]}}", "masses must be [low, high]"),
        ("settings: {cnp: {points: 50}}", "high < points"),
    ],
)
def test_a_bad_option_is_named_in_two_lines(config, message):
    with pytest.raises(UserError) as caught:
        table1(config)
    assert message in str(caught.value)
    assert len(str(caught.value).splitlines()) <= 2


@pytest.mark.parametrize(
    "config",
    [
        "{methods: 'CNP, MoE-NP', settings: {MoE-NP: {lr: 1e-3, steps: 1e3}}}",
        "{methods: [CNP, moe_np, cnp], settings: {moe_np: {LR: '0.001', steps: 1000.0}, cnp: }}",
        "{Methods: 'cnp moenp,', budget: Standard, settings: {moe_np: {lr: 1.0e-3, steps: 1_000}}}",
    ],
)
def test_options_mean_what_the_user_meant(config):
    clean = "{methods: [cnp, moe_np], settings: {moe_np: {lr: 0.001, steps: 1000}}}"
    assert table1(config) == table1(clean)


def test_settings_for_all_reach_each_method_that_has_them():
    entries = table1("settings: {all: {inner_steps: 7}, cavia: {inner_steps: 8}}").entries
    changed = {entry.cell.method: entry.custom for entry in entries if entry.custom}
    assert changed == {"maml": {"inner_steps": 7}, "cavia": {"inner_steps": 8}}


def test_seeds_and_assignments_on_the_command_line():
    assert parse_seeds("4, 0-2,2") == [0, 1, 2, 4]
    assert parse_assignments(["masses = [0.4, 1.6]"]) == {"masses": [0.4, 1.6]}
    for bad in "", "-1", "3-1", "a", "0-99999999999":
        with pytest.raises(UserError, match="--seed"):
            parse_seeds(bad)
    for bad in ["lr"], ["lr="], ["masses=[1,"], ["lr=1", "lr=2"]:
        with pytest.raises(UserError, match="--set"):
            parse_assignments(bad)


def test_a_missing_package_is_named(monkeypatch):
    monkeypatch.setattr(catalog.method_class("cnp"), "requires", ("not_installed",))
    with pytest.raises(UserError, match="cnp needs not_installed"):
        resolve("acrobot", "cnp")


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_without_a_gpu_stops_before_training(folder):
    with pytest.raises(UserError, match="finds no GPU"):
        list(execute([smoke_run()], "cuda"))
    assert not list(folder.iterdir())


@pytest.mark.parametrize("task", catalog.task_names())
def test_task_files_name_only_real_budgets_methods_and_settings(task):
    assert protocol(task).budgets.keys() == set(BUDGETS)
    for layer in [protocol(task).common, *protocol(task).budgets.values()]:
        for method, settings in layer.items():
            methods = catalog.method_names(catalog.package_for(task)) if method == ALL else [method]
            assert settings.keys() <= {name for m in methods for name in setting_names(task, m)}


def test_unequal_tuning_is_refused():
    trials = {"all": [{"lr": 1}], "maml": [{"lr": 1}, {"lr": 2}]}
    with pytest.raises(ValueError, match="same number of trials"):
        Tuning(metric="mse", best="lowest", share_of_steps=1, methods=[], trials=trials)
