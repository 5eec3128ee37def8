"""Running the checks that suit a file, wherever it lies."""

import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from benchmark.checks import NotApplicableError, agents, checks_in, methods, rl_tasks, tables, tasks
from benchmark.checks.miniatures import SmallAgent, SmallMethod
from benchmark.config import catalog
from benchmark.config.experiments import experiment_in
from benchmark.config.layers import ALL, among
from benchmark.config.task_files import TaskFile, checked_task_file, task_file_at
from benchmark.config.validation import validated
from benchmark.contracts import Learner, Method, Problem
from benchmark.errors import UserError
from benchmark.paths import PLUGIN_FOLDERS, folders_of
from benchmark.rl_contracts import Agent, RLTask
from benchmark.train import process


def check_file(path: Path) -> None:
    process.configure()
    module, small = checks_for(path.absolute())
    checks, failures = checks_in(module), 0
    for name, check in checks.items():
        try:
            check(small)
        except NotApplicableError as reason:
            print(f"skipped  {name}: {reason}")
        except Exception as error:
            failures += 1
            print(f"FAILED   {name}\n{' ' * 9}{explained(error, path)}")
        else:
            print(f"ok       {name}")
    if failures:
        raise UserError(f"{path} fails {failures} of {len(checks)} checks.")


def checks_for(path: Path) -> tuple[ModuleType, Any]:
    """The module of checks, and what to give each of them."""
    if not path.is_file() or path.suffix not in (".py", ".yaml"):
        raise UserError(f"{path} must be a method's or a task's .py file, or a table's .yaml file.")
    if path.suffix == ".yaml":
        return tables, experiment_in(path)
    with catalog.blaming(path):
        found = catalog.only_class_in(imported(path), (Learner, Problem))
    if issubclass(found, Method):
        return methods, SmallMethod(found)
    if issubclass(found, Agent):
        return agents, SmallAgent(found)
    budgets = path.with_suffix(".yaml")
    if path.parent in folders_of(catalog.TASKS) and path.stem in catalog.task_names():
        checked_task_file(path.stem)  # which refuses a setting that no method has
    task = at_smoke_budget(found, task_file_at(budgets) if budgets.exists() else TaskFile())
    return rl_tasks if isinstance(task, RLTask) else tasks, task


def imported(path: Path) -> ModuleType:
    """The file as a module of the package that its folder belongs to, if it belongs to one."""
    homes = [f"{each}." for each in PLUGIN_FOLDERS if path.parent in folders_of(each)]
    return catalog.imported("".join([*homes, f"checked_{path.stem}"]), path)


def at_smoke_budget(task_class: Any, budgets: TaskFile) -> Any:
    model = catalog.settings_class(task_class)
    given = {k: v for layer in budgets.layers("smoke") for k, v in layer.get(ALL, {}).items()}
    return task_class(validated(model, among(given, model.model_fields), "task setting"))


def explained(error: Exception, path: Path) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f"line {f.lineno}: " for f in frames if Path(f.filename) == path.absolute()]
    kind = "" if isinstance(error, AssertionError | UserError) else f"{type(error).__name__}: "
    return "".join([*lines[-1:], kind, " ".join(str(error).split())])
