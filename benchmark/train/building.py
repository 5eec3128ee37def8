"""Making the task and the method that a cell describes."""

from typing import Any

from benchmark.config import catalog
from benchmark.config.cells import Cell
from benchmark.config.settings import settings_classes


def build(cell: Cell) -> tuple[Any, Any, Any]:
    """The task, the method's class, and its settings."""
    _, of_method = settings_classes(cell)
    method = catalog.method_class(cell.method, cell.task)
    return task_of(cell), method, of_method(**cell.method_settings)


def task_of(cell: Cell) -> Any:
    task = catalog.task_class(cell.task)
    made = task(catalog.settings_class(task)(**cell.task_settings))
    made.split = cell.split
    return made
