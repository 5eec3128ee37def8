import pytest
import torch
from support import smoke_run

from benchmark.cli.app import parse_assignments, parse_seeds
from benchmark.config import catalog, reader
from benchmark.config.options import parse
from benchmark.config.settings import resolve
from benchmark.config.task_files import TaskFile, Tuning, checked_task_file
from benchmark.errors import UserError
from benchmark.paths import BUDGETS
from benchmark.runner.execute import execute
from benchmark.workflow.plan import make_plan


def table1(config):
    plan = make_plan(parse(reader.parse(config, "config")), ["moenp_table1"])
    return plan.manifest("moenp_table1")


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
        ("settings: {cnp: {lr: 1e300}}", "lr=1e+300: the limit is 1e+30"),
        ("settings: {cnp: {masses: [1, 1.0e+300]}}", "the limit is 1e+30"),
        ("settings: {cnp: {width: 8192, depth: 64}}", "cnp has over 200,000,000 parameters"),
        ("{seeds: 2, seeds: 3}", "gives 'seeds' twice"),
        ("reuse: publishd", "holds no records of the standard budget"),
        ("prune: perhaps", "valid boolean"),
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
    rows = table1("settings: {all: {inner_steps: 7}, cavia: {inner_steps: 8}}").rows
    changed = {row.cell.method: row.custom for row in rows if row.custom}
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
def test_task_files_have_every_budget(task):
    assert checked_task_file(task).budgets.keys() == set(BUDGETS)


def test_unequal_tuning_is_refused():
    trials = {"all": [{"lr": 1}], "maml": [{"lr": 1}, {"lr": 2}]}
    tuning = Tuning(metric="mse", best="lowest", share_of_steps=1, methods=[], trials=trials)
    with pytest.raises(ValueError, match="same number of trials"):
        TaskFile(tuning=tuning)


@pytest.mark.parametrize(
    ("task", "method", "settings", "message"),
    [
        ("gp_curves", "atnp", {"width": 8192, "depth": 64}, "parameters"),
        ("humanoid", "pearl", {"capacity": 10**7}, "values in its buffers"),
    ],
)
def test_a_huge_expert_or_buffer_is_refused(task, method, settings, message):
    with pytest.raises(UserError, match=f"{method} has over .* {message}"):
        resolve(task, method, overrides=settings)
