"""From names and overrides to a cell, with every setting checked before anything trains."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from benchmark import catalog
from benchmark.contracts import Settings
from benchmark.errors import UserError, choose
from benchmark.paths import BUDGETS
from benchmark.protocols import ALL, Layer, protocol, tuned_settings
from benchmark.running.identity import source_digest
from benchmark.running.runs import SPLITS, Cell
from benchmark.validation import validated, with_valid_keys

REFEREE = {catalog.METHODS: "benchmark.running", catalog.AGENTS: "benchmark.running.rl"}


def resolve(
    task: str,
    method: str,
    budget: str = "standard",
    overrides: Mapping[str, Any] | None = None,
    split: str = "test",
) -> Cell:
    """Later wins: class defaults, the task's YAML file, tuned values, then `overrides`.

    No stored data are read, so the cell has no `data` yet.
    """
    task = choose("task", task, catalog.task_names())
    method = choose("method", method, catalog.method_names())
    budget = choose("budget", budget, BUDGETS)
    expert = expert_of(task, method, budget, overrides)
    parts = {name: catalog.method_class(name, task) for name in (method, expert) if name}
    for name, part in parts.items():
        if missing := catalog.missing_packages(part):
            raise UserError(f"{name} needs {', '.join(missing)}, which environment.yml installs.")

    names = setting_names(task, method, expert)
    owner = protocol(task).settings_owner(method)
    usual: dict[str, Any] = {}
    for layer in protocol(task).layers(budget):
        usual |= for_method(layer, owner, names, expert)
    for name in filter(None, (expert, owner)):
        usual |= tuned_settings(task, name, budget)
    wanted = usual | with_valid_keys(f"setting of {method} on {task}", overrides, names)
    if expert:
        wanted["expert"] = expert

    of_task = catalog.settings_class(catalog.task_class(task))
    of_method = catalog.settings_class(parts[method], expert)
    task_settings = _checked(of_task, wanted, task)
    method_settings = _checked(of_method, wanted, method)
    if task_settings.get("generated") and budget != "smoke":
        raise UserError("Only the smoke budget may use generated data in place of a data set.")
    unchanged = _checked(of_task, usual, task) | _checked(of_method, usual, method)
    cell = Cell(
        task=task,
        method=method,
        label=parts[method].label or method,
        budget=budget,
        split=choose("split", split, SPLITS),
        task_settings=task_settings,
        method_settings=method_settings,
        changes=differences(task_settings | method_settings, unchanged),
        source=source_of(task, *parts),
    )
    for name, part in parts.items():
        if objection := part.objection(task_of(cell)):
            raise UserError(f"{name} cannot do {task}: {objection}.")
    return cell


def build(cell: Cell) -> tuple[Any, Any, Any]:
    """The task, the method's class, and its settings."""
    method = catalog.method_class(cell.method, cell.task)
    method_settings = catalog.settings_class(method, _expert_in(cell))(**cell.method_settings)
    return task_of(cell), method, method_settings


def task_of(cell: Cell) -> Any:
    task = catalog.task_class(cell.task)
    made = task(catalog.settings_class(task)(**cell.task_settings))
    made.split = cell.split
    return made


@cache
def source_of(task: str, *methods: str) -> str:
    package = catalog.package_for(task)
    referee = [f"{REFEREE[package]}.{part}" for part in ("training", "scoring")]
    modules = [f"{catalog.TASKS}.{task}", *(f"{package}.{method}" for method in methods)]
    return source_digest([*modules, *referee, "benchmark.running.process"])


def is_current(cell: Cell) -> bool:
    """Whether the code is still that from which the cell was resolved."""
    return cell.source == source_of(cell.task, *filter(None, (cell.method, _expert_in(cell))))


def expert_of(task: str, method: str, budget: str, *given: Mapping[str, Any] | None) -> str | None:
    """The method inside this one, if it is a host. It decides what other settings there are."""
    method_class = catalog.method_class(method, task)
    if not catalog.is_host(method_class):
        return None
    expert = catalog.settings_class(method_class).model_fields["expert"].default
    for settings in [*(layer.get(method) for layer in protocol(task).layers(budget)), *given]:
        expert = {name.lower(): v for name, v in (settings or {}).items()}.get("expert", expert)
    return choose("expert", expert, catalog.method_names(catalog.METHODS))


def setting_names(task: str, method: str, expert: str | None = None) -> list[str]:
    of_method = catalog.settings_class(catalog.method_class(method, task), expert).model_fields
    of_task = catalog.settings_class(catalog.task_class(task)).model_fields
    if shared := sorted(of_method.keys() & of_task.keys()):
        raise UserError(f"{method} and {task} both have a setting {shared[0]!r}; rename one.")
    return [*of_method, *of_task]


def for_method(
    layer: Layer, method: str, names: list[str], expert: str | None = None
) -> dict[str, Any]:
    found = {name: value for name, value in layer.get(ALL, {}).items() if name in names}
    for owner in filter(None, (expert, method)):
        found |= with_valid_keys(f"setting of {owner}", layer.get(owner), names)
    return found


def differences(settings: Mapping[str, Any], usual: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value != usual.get(name)}


def _expert_in(cell: Cell) -> str | None:
    is_host = catalog.is_host(catalog.method_class(cell.method, cell.task))
    return cell.method_settings["expert"] if is_host else None


def _checked(model: type[Settings], values: Mapping[str, Any], name: str) -> dict[str, Any]:
    own = {key: value for key, value in values.items() if key in model.model_fields}
    return validated(model, own, f"{name} setting").model_dump(mode="json")
