"""`npsuite run`: one method on one task, without Snakemake."""

from tabulate import tabulate

from benchmark.config.cells import Cell, assignments
from benchmark.config.rows import experiments_using
from benchmark.report.analysis.learning import HELD_OUT, learning_curves
from benchmark.runner.execute import execute
from benchmark.store.data import StoredData
from benchmark.store.records import Record
from benchmark.store.runs import Run


def run_cell(cell: Cell, seeds: list[int], device: str, force: bool, threads: int = 1) -> None:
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
    for record in execute(runs, device, force=force, threads=threads):
        print(record, flush=True)
        if cell.split == "validation":
            print_learning_curves(record)


def print_learning_curves(record: Record) -> None:
    curves = learning_curves(record, where={})
    if held_out := {name: curve for name, curve in curves.items() if name in HELD_OUT}:
        steps = list(next(iter(held_out.values())))
        columns = {name: [curve.get(step) for step in steps] for name, curve in held_out.items()}
        print("On validation tasks, averaged over their conditions:")
        print(tabulate({"step": steps} | columns, "keys", floatfmt=".4g"), flush=True)
