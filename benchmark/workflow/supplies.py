"""Tying cells to the stored data that they use, or saying what is missing."""

import json
from collections.abc import Iterable

from benchmark.errors import DataError
from benchmark.resolving import task_of
from benchmark.running.runs import Cell, Run
from benchmark.selections import Selection


class Supplies:
    """Each data set is looked for once, however many cells use it."""

    def __init__(self, download: bool = False) -> None:
        self.download = download
        self.digests: dict[str, str | None] = {}
        self.failed: dict[str, DataError] = {}

    def prepare(self, cells: Iterable[Cell]) -> None:
        """Fetch and decode what the cells need. This can take minutes, the first time."""
        for cell in cells:
            if cell.task not in self.failed:
                try:
                    task_of(cell).prepare_data(self.download)
                except DataError as error:
                    self.failed[cell.task] = error

    def supplied(self, cell: Cell) -> Cell:
        if cell.task in self.failed:
            raise self.failed[cell.task]
        key = json.dumps([cell.task, cell.task_settings])
        if key not in self.digests:
            self.digests[key] = task_of(cell).data_digest()
        return cell.model_copy(update={"data": self.digests[key]})

    def supply(self, selection: Selection) -> list[str]:
        """Give each entry its data's hash, or mark it as not run. Returns the reasons."""
        problems = []
        for entry in selection.entries:
            try:
                entry.cell = self.supplied(entry.cell)
            except DataError as error:
                if not selection.is_all_reused(entry):
                    entry.needs = error.needs
                    problems.append(str(error))
        return list(dict.fromkeys(problems))

    def runnable(self, runs: list[Run]) -> tuple[list[Run], list[str]]:
        """The runs that have their data, and the reasons why the others do not."""
        kept, problems = [], []
        for run in runs:
            try:
                kept.append(self.supplied(run.cell).run(run.seed))
            except DataError as error:
                problems.append(str(error))
        return kept, list(dict.fromkeys(problems))
