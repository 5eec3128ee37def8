"""Tying cells to the stored data that they use."""

import json

from benchmark.config.cells import Cell
from benchmark.errors import DataError
from benchmark.train.building import task_of


class StoredData:
    """Prepares and hashes each task's data once, however many cells use them."""

    def __init__(self) -> None:
        self.outcomes: dict[str, dict[str, str | None] | DataError] = {}

    def attached(self, cell: Cell, download: bool = False) -> Cell:
        """The cell with the hash of its data. Preparing them can take minutes, the first time."""
        key = json.dumps([cell.task, cell.task_settings, download])
        if key not in self.outcomes:
            try:
                task = task_of(cell)
                task.prepare_data(download)
                self.outcomes[key] = {
                    "data": task.data_digest(),
                    "training_data": task.training_digest(),
                }
            except DataError as error:
                self.outcomes[key] = error
            except OSError as error:
                problem = f"The task {cell.task} cannot read its data: {error}."
                self.outcomes[key] = DataError(problem, needs=f"the data of {cell.task}")
        if isinstance(outcome := self.outcomes[key], DataError):
            raise outcome
        return cell.but(**outcome)
