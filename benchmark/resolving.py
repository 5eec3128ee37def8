"""From names and overrides to a cell, with every setting checked before anything trains."""

from collections.abc import Mapping
from typing import Any

from benchmark import catalog
from benchmark.contracts import Method, MethodSettings, Task
from benchmark.errors import UserError, choose
from benchmark.paths import BUDGETS
from benchmark.protocols import ALL, Layer, protocol, tuned_settings
from benchmark.running.identity import source_digest
from benchmark.running.runs import SPLITS, Cell
from benchmark.validation import validated, with_valid_keys

REFEREE = ("benchmark.running.process", "benchmark.running.training", "benchmark.running.scoring")


def resolve(
    task: str,
    method: str,
    budget: str = "standard",
    overrides: Mapping[str, Any] | None = None,
    split: str = "test",
) -> Cell:
    """Later wins: class defaults, the task's YAML file, tuned values, then `overrides`."""
    task = choose("task", task, catalog.task_names())
    method = choose("method", method, catalog.method_names())
    budget = choose("budget", budget, BUDGETS)
    task_class, method_class = catalog.task_class(task), catalog.method_class(method)
    if missing := catalog.missing_packages(method_class):
        raise UserError(f"{method} needs {', '.join(missing)}, which environment.yml installs.")

    names = setting_names(task, method)
    owner = protocol(task).settings_owner(method)
    usual = for_method(protocol(task).common, owner, names)
    usual |= for_method(protocol(task).budgets.get(budget, {}), owner, names)
    usual |= tuned_settings(task, owner, budget)
    wanted = usual | with_valid_keys(f"setting of {method} on {task}", overrides, names)

    task_settings = _settings_of(task_class, wanted, task)
    method_settings = _settings_of(method_class, wanted, method)
    unchanged = _settings_of(task_class, usual, task) | _settings_of(method_class, usual, method)
    cell = Cell(
        task=task,
        method=method,
        label=method_class.label or method,
        budget=budget,
        split=choose("split", split, SPLITS),
        task_settings=task_settings,
        method_settings=method_settings,
        changes=differences(task_settings | method_settings, unchanged),
        source=cell_source(task, method),
    )
    if objection := method_class.objection(build(cell)[0]):
        raise UserError(f"{method} cannot do {task}: {objection}.")
    return cell


def build(cell: Cell) -> tuple[Task, type[Method], MethodSettings]:
    task, method = catalog.task_class(cell.task), catalog.method_class(cell.method)
    method_settings = catalog.settings_class(method)(**cell.method_settings)
    assert isinstance(method_settings, MethodSettings)
    return task(catalog.settings_class(task)(**cell.task_settings)), method, method_settings


def cell_source(task: str, method: str) -> str:
    return source_digest([f"{catalog.TASKS}.{task}", f"{catalog.METHODS}.{method}", *REFEREE])


def setting_names(task: str, method: str) -> list[str]:
    of_method = catalog.settings_class(catalog.method_class(method)).model_fields
    of_task = catalog.settings_class(catalog.task_class(task)).model_fields
    if shared := sorted(of_method.keys() & of_task.keys()):
        raise UserError(f"{method} and {task} both have a setting {shared[0]!r}; rename one.")
    return [*of_method, *of_task]


def for_method(layer: Layer, method: str, names: list[str]) -> dict[str, Any]:
    shared = {name: value for name, value in layer.get(ALL, {}).items() if name in names}
    return shared | with_valid_keys(f"setting of {method}", layer.get(method), names)


def differences(settings: Mapping[str, Any], usual: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value != usual.get(name)}


def _settings_of(owner: type, values: Mapping[str, Any], name: str) -> dict[str, Any]:
    model = catalog.settings_class(owner)
    own = {key: value for key, value in values.items() if key in model.model_fields}
    return validated(model, own, f"{name} setting").model_dump(mode="json")
