"""`npsuite sweep`: from a grid of settings to an experiment's file, and then the workflow."""

from typing import Any

from benchmark.cli.own_experiments import free_name, run_experiment
from benchmark.config import catalog
from benchmark.config.experiments import Experiment
from benchmark.config.settings import resolve
from benchmark.config.task_files import task_file
from benchmark.config.validation import validated
from benchmark.errors import UserError, choose


def sweep(
    task: str,
    method: str,
    grid: dict[str, list[Any]],
    name: str | None,
    budget: str,
    cores: int,
    **config: object,
) -> None:
    task = choose("task", task, catalog.task_names())
    method = choose("method", method, catalog.method_names())
    name = free_name(f"sweep_{task}_{method}" if name is None else name, "sweep")
    tuning = task_file(task).tuning
    usual = catalog.task_class(task).task_kind.criterion
    metric, best = (tuning.metric, tuning.best) if tuning else usual
    given = {"task": task, "method": method, "grid": grid, "metric": metric, "best": best}
    validated(Experiment, {"sweep": given}, "sweep")  # its size, before each value is checked
    given["grid"] = checked(task, method, budget, grid)
    content = {"sweep": given, "where": tuning.where if tuning else {}}
    run_experiment(name, "sweep", content, cores, budget=budget, **config)


def checked(
    task: str, method: str, budget: str, grid: dict[str, list[Any]]
) -> dict[str, list[Any]]:
    """The grid as the settings read it: with their own names, and 1e-4 as a number."""
    firsts, found = {name: values[0] for name, values in grid.items()}, {}
    for typed, values in grid.items():
        cells = [resolve(task, method, budget, firsts | {typed: value}) for value in values]
        name = choose("setting", typed, cells[0].settings)
        found[name] = [cell.settings[name] for cell in cells]
        if len({cell.key for cell in cells}) < len(cells):
            raise UserError(f"--set {typed} gives one value twice.")
    return found
