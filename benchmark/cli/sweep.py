"""`npsuite sweep`: from a grid of settings to an experiment's file, and then the workflow."""

from typing import Any, NamedTuple

from benchmark.cli.own_experiments import free_name, run_experiment
from benchmark.config import catalog
from benchmark.config.experiments import ROW_FIELDS, Experiment, experiment, single_targets
from benchmark.config.layers import ALL
from benchmark.config.rows import cell_in
from benchmark.config.settings import resolve
from benchmark.config.task_files import task_file
from benchmark.config.validation import validated
from benchmark.errors import UserError, choose, letters


class Protocol(NamedTuple):
    task: str
    metric: str
    best: str
    where: dict[str, Any]
    settings: dict[str, Any]


def sweep(
    task: str,
    method: str,
    grid: dict[str, list[Any]],
    name: str | None,
    budget: str,
    cores: int,
    **config: object,
) -> None:
    tables = single_targets()
    target = choose("task or experiment", task, [*catalog.task_names(), *tables])
    method = choose("method", method, catalog.method_names())
    name = free_name(f"sweep_{target}_{method}" if name is None else name, "sweep")
    if target in catalog.task_names():
        protocol = of_task(target)
    else:
        protocol = of_experiment(tables[target], method, budget)
    task, metric, best, where, settings = protocol
    given = {"task": task, "method": method, "grid": grid, "metric": metric, "best": best}
    validated(Experiment, {"sweep": given}, "sweep")  # its size, before each value is checked
    given["grid"] = checked(task, method, budget, grid, settings)
    content = {"sweep": given, "where": where} | ({"common": {ALL: settings}} if settings else {})
    run_experiment(name, "sweep", content, cores, budget=budget, **config)


def of_task(task: str) -> Protocol:
    if tuning := task_file(task).tuning:
        return Protocol(task, tuning.metric, tuning.best, tuning.where, {})
    metric, best = catalog.task_class(task).task_kind.criterion
    return Protocol(task, metric, best, {}, {})


def of_experiment(name: str, method: str, budget: str) -> Protocol:
    """The settings of the method's row, and the first column on which rows compete."""
    spec, cell = experiment(name), cell_in(name, method, budget, None, {})
    if not (column := next((each for each in spec.columns if each.best), None)):
        raise UserError(f"No column of {name} has a best value. Sweep its task, {cell.task}.")
    where = {k: v for k, v in (spec.where | column.where).items() if k not in ROW_FIELDS}
    return Protocol(cell.task, column.metric, str(column.best), where, cell.changes)


def checked(
    task: str, method: str, budget: str, grid: dict[str, list[Any]], settings: dict[str, Any]
) -> dict[str, list[Any]]:
    """The grid as the settings read it: with their own names, and 1e-4 as a number."""
    others = {k: v for k, v in settings.items() if letters(k) not in map(letters, grid)}
    firsts, found = others | {name: values[0] for name, values in grid.items()}, {}
    for typed, values in grid.items():
        cells = [resolve(task, method, budget, firsts | {typed: value}) for value in values]
        name = choose("setting", typed, cells[0].settings)
        found[name] = [cell.settings[name] for cell in cells]
        if len({cell.key for cell in cells}) < len(cells):
            raise UserError(f"--set {typed} gives one value twice.")
    return found
