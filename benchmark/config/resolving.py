"""From names and overrides to a cell, with every setting checked before anything trains."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from benchmark.config import catalog, limits
from benchmark.config.cells import SPLITS, Cell
from benchmark.config.layers import Layer, among, for_method
from benchmark.config.protocols import checked_protocol, protocol, tuned_settings
from benchmark.config.reader import with_valid_keys
from benchmark.config.sources import source_digest
from benchmark.config.validation import naming, validated
from benchmark.contracts import Settings
from benchmark.errors import UserError, choose
from benchmark.paths import BUDGETS

REFEREE = ("benchmark.running.referee", "benchmark.running.process")  # they import the rest


def resolve(
    task: str,
    method: str,
    budget: str = "standard",
    overrides: Mapping[str, Any] | None = None,
    split: str = "test",
    *,
    reading: str = "",
    tuned: bool = True,
) -> Cell:
    """The cell that these names and overrides describe.

    Later wins: class defaults, the task's YAML file, tuned values, the reading, then `overrides`.

    No stored data are read, so the cell has no `data` yet.
    """
    task = choose("task", task, catalog.task_names())
    method = choose("method", method, catalog.method_names())
    budget = choose("budget", budget, BUDGETS)
    reading = reading and reading_of(task, reading)
    expert = expert_of(task, method, budget, overrides, reading=reading)
    parts = {name: catalog.method_class(name, task) for name in (method, expert) if name}
    for name, part in parts.items():
        if missing := catalog.missing_packages(part):
            raise UserError(f"{name} needs {', '.join(missing)}, which environment.yml installs.")

    names = catalog.setting_names(task, method, expert)
    usual = usual_settings(task, method, budget, expert)
    wanted = usual
    if reading or not tuned:
        wanted = usual_settings(task, method, budget, expert, reading, tuned)
    wanted = wanted | with_valid_keys(f"setting of {method} on {task}", overrides, names)
    if expert:
        wanted["expert"] = expert

    of_task = catalog.settings_class(catalog.task_class(task))
    of_method = catalog.settings_class(parts[method], expert)

    def of_the_method(values: Mapping[str, Any]) -> Settings:
        own = {name: value for name, value in values.items() if name not in of_task.model_fields}
        return _checked(of_method, own, method)

    # A host is checked first, as an unfit expert is no fault of the task's file.
    host_settings = of_the_method(wanted) if expert else None
    with naming(f"{task}.yaml, or a tuned value"):
        unchanged = _dumped(_checked(of_task, usual, task), of_the_method(usual))
    task_settings = _checked(of_task, wanted, task)
    method_settings = host_settings or of_the_method(wanted)
    if _dumped(task_settings).get("generated") and budget != "smoke":
        raise UserError("Only the smoke budget may use generated data in place of a data set.")
    problem = catalog.task_class(task)(task_settings)
    for name, part in parts.items():
        if objection := part.objection(problem):
            raise UserError(f"{name} cannot do {task}: {objection}.")
    shapes = problem.spaces if catalog.is_rl(task) else problem.shapes
    limits.refuse_huge_model(method, parts[method], method_settings, shapes)
    return Cell(
        task=task,
        method=method,
        label=parts[method].label or method,
        budget=budget,
        split=choose("split", split, SPLITS),
        task_settings=_dumped(task_settings),
        method_settings=_dumped(method_settings),
        changes=differences(_dumped(task_settings, method_settings), unchanged),
        source=source_of(task, *parts),
    )


def usual_settings(
    task: str, method: str, budget: str, expert: str | None, reading: str = "", tuned: bool = True
) -> dict[str, Any]:
    """What the task's YAML file and `tune` give to a method."""
    usual: dict[str, Any] = {}
    for layer in checked_protocol(task).layers(budget):
        usual |= given_by(layer, task, method, expert)
    if tuned:
        names = catalog.setting_names(task, method, expert)
        for name in filter(None, (expert, protocol(task).settings_owner(method))):
            usual |= tuned_settings(task, name, budget, names, reading)
    return usual | given_by(protocol(task).layer_of(reading), task, method, expert)


def given_by(layer: Layer, task: str, method: str, expert: str | None) -> dict[str, Any]:
    """What one layer of a task's file gives to a method."""
    names = catalog.setting_names(task, method, expert)
    shared = for_method(layer, protocol(task).settings_owner(method), names, expert)
    return shared | with_valid_keys(f"setting of {method}", layer.get(method), names)


def reading_of(task: str, given: str) -> str:
    """The proper spelling of the name of one of a task's readings."""
    if not protocol(task).readings:
        raise UserError(f"{task} has no readings, so it cannot be run under {given!r}.")
    return choose(f"reading of {task}", given, protocol(task).readings)


def expert_of(
    task: str, method: str, budget: str, *given: Mapping[str, Any] | None, reading: str = ""
) -> str | None:
    """The method inside this one, if it is a host. It decides what other settings there are."""
    method_class = catalog.method_class(method, task)
    if not catalog.is_host(method_class):
        return None
    expert = catalog.settings_class(method_class).model_fields["expert"].default
    layers = [*protocol(task).layers(budget), protocol(task).layer_of(reading)]
    for settings in [*(layer.get(method) for layer in layers), *given]:
        expert = among(settings or {}, ["expert"]).get("expert", expert)
    return choose("expert", expert, catalog.method_names(catalog.METHODS))


def expert_in(cell: Cell) -> str | None:
    is_host = catalog.is_host(catalog.method_class(cell.method, cell.task))
    return cell.method_settings.get("expert") if is_host else None


def methods_in(cell: Cell) -> list[str]:
    """A cell's method, and the expert inside it if there is one."""
    return list(filter(None, [cell.method, expert_in(cell)]))


def settings_classes(cell: Cell) -> tuple[type[Settings], type[Settings]]:
    """The classes of a cell's task settings and method settings."""
    task, method = catalog.task_class(cell.task), catalog.method_class(cell.method, cell.task)
    return catalog.settings_class(task), catalog.settings_class(method, expert_in(cell))


def modules_of(task: str, *methods: str) -> list[str]:
    package = catalog.package_for(task)
    return [f"{catalog.TASKS}.{task}", *(f"{package}.{method}" for method in methods)]


@cache
def source_of(task: str, *methods: str) -> str:
    """The hash of the code that trains and scores these methods on a task."""
    return source_digest([*modules_of(task, *methods), *REFEREE])


def is_current(cell: Cell) -> bool:
    """Whether the code is still that from which the cell was resolved."""
    return cell.source == source_of(cell.task, *methods_in(cell))


def differences(settings: Mapping[str, Any], usual: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value != usual.get(name)}


def _checked(model: type[Settings], values: Mapping[str, Any], name: str) -> Settings:
    own = {key: value for key, value in values.items() if key in model.model_fields}
    with limits.bounded(name):  # a host makes its expert, to check it
        settings = validated(model, own, f"{name} setting")
    limits.refuse_huge_numbers(_dumped(settings), f"{name} setting")
    return settings


def _dumped(*settings: Settings) -> dict[str, Any]:
    """The values of all, in order. The first to have a name keeps it."""
    first, *others = (each.model_dump(mode="json") for each in settings)
    return first | {k: v for each in others for k, v in each.items() if k not in first}
