"""Tying cells to the stored data that they use."""

import json

from benchmark.config import catalog
from benchmark.config.cells import Cell
from benchmark.contracts import Problem
from benchmark.errors import DataError
from benchmark.running.building import task_of


def reads_data(cell: Cell) -> bool:
    task = catalog.task_class(cell.task)
    has_none = (task.prepare_data, task.data_digest) == (Problem.prepare_data, Problem.data_digest)
    return not (has_none or cell.task_settings.get("generated"))


class StoredData:
    """Prepares and hashes each task's data once, however many cells use them."""

    def __init__(self) -> None:
        self.outcomes: dict[str, str | DataError | None] = {}

    def attached(self, cell: Cell, download: bool = False) -> Cell:
        """The cell with the hash of its data. Preparing them can take minutes, the first time."""
        key = json.dumps([cell.task, cell.task_settings, download])
        if key not in self.outcomes:
            try:
                task = task_of(cell)
                task.prepare_data(download)
                self.outcomes[key] = task.data_digest()
            except DataError as error:
                self.outcomes[key] = error
            except OSError as error:
                problem = f"The task {cell.task} cannot read its data: {error}."
                self.outcomes[key] = DataError(problem, needs=f"the data of {cell.task}")
        if isinstance(outcome := self.outcomes[key], DataError):
            raise outcome
        return cell.but(data=outcome)
