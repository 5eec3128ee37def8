"""`npsuite run`: one method on one task, without Snakemake."""

import time

from benchmark.config.cells import Cell, assignments
from benchmark.execution.runner import execute
from benchmark.planning.data import StoredData
from benchmark.planning.rows import experiments_using
from benchmark.store.runs import Run


def run_cell(cell: Cell, seeds: list[int], device: str, force: bool) -> None:
    if cell.changes:
        changes, users = " ".join(assignments(cell.changes)), ", ".join(experiments_using(cell))
        print(f"With {changes}, this is a different run from the usual.")
        print(
            f"It is a part of {users}."
            if users
            else "The config key `settings` puts it in a table."
        )
    cell = StoredData().attached(cell, download=True)
    runs = [Run(cell=cell, seed=seed) for seed in seeds]
    for record in execute(runs, device, redo_before=time.time() if force else 0):
        print(record, flush=True)
