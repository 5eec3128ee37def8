"""From names and overrides to a cell, with every setting checked before anything trains."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from pydantic_core import to_jsonable_python

from benchmark.config import catalog, limits
from benchmark.config.cells import SPLITS, Cell
from benchmark.config.layers import ALL, Layer, among, merged
from benchmark.config.reader import with_valid_keys
from benchmark.config.task_files import checked_task_file, task_file, tuned_settings
from benchmark.config.validation import naming, validated
from benchmark.contracts import Settings
from benchmark.errors import UserError, choose
from benchmark.keys.modules import code_of
from benchmark.paths import BUDGETS

REFEREE = ["benchmark.train.referee", "benchmark.train.process"]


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
    """The cell that these names and overrides describe. It has no `data` yet.

    Later wins: class defaults, the task's YAML file, tuned values, the reading, then `overrides`.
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
    owners = task_file(task).owners(method, expert)
    wanted = merged(task_layers(task, owners, budget, names, reading, tuned), owners, names)
    wanted |= with_valid_keys(f"setting of {method} on {task}", overrides, names)
    wanted |= {"expert": expert} if expert else {}
    task_class = catalog.task_class(task)
    models = catalog.settings_class(task_class), catalog.settings_class(parts[method], expert)
    if expert:  # first, as an unfit expert is no fault of the task's file
        _checked(models, wanted, task, method)
    with naming(f"{task}.yaml, or a tuned value"):
        usual = merged(task_layers(task, owners, budget, names), owners, names)
        usual = _dumped(*_checked(models, usual, task, method))
    of_task, of_method = _checked(models, wanted, task, method)
    if getattr(of_task, "generated", False) and budget != "smoke":
        raise UserError("Only the smoke budget may use generated data in place of a data set.")

    problem, kind, settings = task_class(of_task), task_class.task_kind, _dumped(of_task, of_method)
    for name, part in parts.items():
        if objection := part.objection(problem):
            raise UserError(f"{name} cannot do {task}: {objection}.")
    limits.refuse_huge_model(method, parts[method], of_method, getattr(problem, kind.sizes))

    modules = [catalog.module_of(kind.methods, name) for name in parts]
    modules = [catalog.module_of(catalog.TASKS, task), *modules]
    modules += [each.partition(":")[0] for each in (kind.trainer, kind.scorer)]
    uses_scores = resolve_name(kind.trainer).uses_scores(problem)
    code = code_of(REFEREE + (modules if uses_scores else modules[:-1]))
    return Cell(
        task=task,
        method=method,
        label=parts[method].label or method,
        budget=budget,
        split=choose("split", split, SPLITS),
        task_settings=_dumped(of_task),
        method_settings=_dumped(of_method),
        changes=differences(settings, usual),
        code=code,
        scoring_code=differences(code_of(modules), code),
        modules=modules,
        at_default=settings.keys() - differences(settings, _defaults(*models)).keys(),
        scoring_settings=set() if uses_scores else set(task_class.scoring_settings),
    )


def resolve_stored(stored: Cell, **changes: Any) -> Cell:
    """The cell that a stored one's settings and data make with today's code."""
    settings = stored.settings | changes
    cell = resolve(stored.task, stored.method, stored.budget, settings, stored.split, tuned=False)
    return cell.but(data=stored.data, training_data=stored.training_data)


def task_layers(
    task: str,
    owners: list[str],
    budget: str,
    names: list[str],
    reading: str = "",
    tuned: bool = True,
) -> list[Layer]:
    """What the task's YAML file and `tune` give, in order of precedence."""
    file = checked_task_file(task)
    tunable = owners[:-1] if tuned else []  # a method that shares another's settings is not tuned
    chosen = {owner: tuned_settings(task, owner, budget, names, reading, "") for owner in tunable}
    methods = [catalog.method_class(owner, task) for owner in owners]
    kept = {name for name in file.unless_own for each in methods if catalog.declares(each, name)}
    layers = [
        layer | {ALL: {k: v for k, v in layer.get(ALL, {}).items() if k not in kept}}
        for layer in file.layers(budget)
    ]
    return [*layers, chosen, file.layer_of(reading)]


def reading_of(task: str, given: str) -> str:
    """The proper spelling of the name of one of a task's readings."""
    if not task_file(task).readings:
        raise UserError(f"{task} has no readings, so it cannot be run under {given!r}.")
    return choose(f"reading of {task}", given, task_file(task).readings)


def expert_of(
    task: str, method: str, budget: str, *given: Mapping[str, Any] | None, reading: str = ""
) -> str | None:
    """The method inside this one, if it is a host. It decides what other settings there are."""
    method_class = catalog.method_class(method, task)
    if not catalog.is_host(method_class):
        return None
    expert = catalog.settings_class(method_class).model_fields["expert"].default
    file = task_file(task)
    layers = [*file.layers(budget), file.layer_of(reading)]
    owners = file.owners(method)
    for settings in [*(layer.get(owner) for layer in layers for owner in owners), *given]:
        expert = among(settings or {}, ["expert"]).get("expert", expert)
    return choose("expert", expert, catalog.method_names(catalog.METHODS))


def settings_classes(cell: Cell) -> tuple[type[Settings], type[Settings]]:
    """The classes of a cell's task settings and method settings."""
    task, method = catalog.task_class(cell.task), catalog.method_class(cell.method, cell.task)
    expert = cell.method_settings.get("expert")
    return catalog.settings_class(task), catalog.settings_class(method, expert)


def differences(settings: Mapping[str, Any], usual: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value != usual.get(name)}


def _checked(models: tuple[Any, Any], values: Mapping[str, Any], *owners: str) -> list[Settings]:
    """The settings of the task and of the method. The first to have a name takes its value."""
    found, left = [], dict(values)
    for model, owner in zip(models, owners, strict=True):
        own = {name: left.pop(name) for name in model.model_fields if name in left}
        with limits.bounded(owner):  # a host makes its expert, to check it
            found.append(validated(model, own, f"{owner} setting"))
        limits.refuse_huge_numbers(_dumped(found[-1]), f"{owner} setting")
    return found


def _dumped(first: Settings, *others: Settings) -> dict[str, Any]:
    values = first.model_dump(mode="json")
    return values | {k: v for each in others for k, v in _dumped(each).items() if k not in values}


def _defaults(*models: type[Settings]) -> dict[str, Any]:
    fields = {k: v for model in reversed(models) for k, v in model.model_fields.items()}
    values = {name: field.get_default(call_default_factory=True) for name, field in fields.items()}
    return to_jsonable_python(values, fallback=str)
