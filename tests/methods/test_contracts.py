"""The checks of `npsuite check`, on all that is shipped. A new file joins them by itself."""

import pytest
from support import RL_TASKS, SUPERVISED_TASKS, available

from benchmark.checks import NotApplicableError, agents, checks_in, methods, rl_tasks, tables, tasks
from benchmark.checks.inspection import assert_capturable, assert_imports_only_contracts
from benchmark.checks.miniatures import SmallAgent, SmallMethod
from benchmark.config import catalog
from benchmark.config.experiments import experiment, experiment_names
from benchmark.config.settings import resolve
from benchmark.paths import PUBLISHED, SOURCE_ROOT
from benchmark.store.manifests import published_in
from benchmark.train.building import build, task_of
from benchmark.train.supervised import Trainer

UNTRAINED = ("oracle", "random_policy", "random_search", "zero_action")
REDRAWN = {each.experiment for each in published_in(PUBLISHED)} - {"atnp_fig3", "moenp_table1"}
MOE_NP = [("moe_np", {"stochastic_experts": False}), ("moe_np", {"gates_see_z": False})]
METHODS, AGENTS = (
    [(name, {}) for name in catalog.method_names(package) if name not in UNTRAINED] + MOE_NP
    for package in (catalog.METHODS, catalog.AGENTS)
)
METHODS += [
    ("anp", {"self_attention": True, "importance_samples": 2, "pooled_depth": 1}),
    ("atnp", {"sparse": True, "gate": "gumbel", "expert": "anp"}),
    ("np", {"second_encoder": True, "bounded_latent_sd": True}),
    ("np", {"loss": "squared_error"}),
    ("maml", {"inner_steps": 2}),
    ("moe_np", {"loss": "squared_error"}),
]


def every_check_of(module):
    return pytest.mark.parametrize("check", checks_in(module).values(), ids=checks_in(module))


def apply(check, name, subject):
    if name in ("blind", "told_aim") and check.__name__ == "check_it_uses_its_context":
        with pytest.raises(AssertionError, match="two contexts give the same"):
            check(subject)
        return
    try:
        check(subject)
    except NotApplicableError as reason:
        pytest.skip(str(reason))


@every_check_of(methods)
@pytest.mark.parametrize(("name", "settings"), METHODS, ids=str)
def test_a_method(name, settings, check):
    apply(check, name, SmallMethod(available(name), settings))


@every_check_of(agents)
@pytest.mark.parametrize(("name", "settings"), AGENTS, ids=str)
def test_an_agent(name, settings, check):
    apply(check, name, SmallAgent(catalog.class_in(catalog.AGENTS, name), settings))


@every_check_of(tasks)
@pytest.mark.parametrize("name", SUPERVISED_TASKS)
def test_a_task(name, check):
    check(task_of(resolve(name, "blind", "smoke")))


@every_check_of(rl_tasks)
@pytest.mark.parametrize("name", RL_TASKS)
def test_an_rl_task(name, check):
    check(task_of(resolve(name, "blind", "smoke")))


@every_check_of(tables)
@pytest.mark.parametrize("name", experiment_names())
def test_an_experiment(name, check):
    if check is tables.check_its_files_can_be_made_from_runs_of_two_steps and name in REDRAWN:
        pytest.skip("test_published.py makes its files from whole runs")
    check(experiment(name))


@pytest.mark.parametrize("task", SUPERVISED_TASKS)
@pytest.mark.parametrize("name", ["moe_np", "maml"])
def test_drawing_a_batch_can_be_captured_too(name, task):
    trainer = Trainer(*build(resolve(task, name, "smoke")), ("test", 0))
    trainer.keeps_padding = True
    trainer.advance()
    assert_capturable(trainer.update)


def test_what_methods_share_imports_only_the_contracts_from_the_referee():
    for path in SOURCE_ROOT.glob("baselines/**/*.py"):
        assert_imports_only_contracts(path)
