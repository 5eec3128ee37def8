"""Shipped records that stand in for runs: those of equal settings, made by equivalent code."""

from collections import defaultdict
from functools import cache

from benchmark.errors import warn
from benchmark.experiments import experiment
from benchmark.files import write_atomically
from benchmark.paths import SHIPPED
from benchmark.running import process, replay
from benchmark.running.runs import Cell
from benchmark.selections import Entry, Selection, stored_selections
from benchmark.workflow.plans import CACHE


@cache
def shipped_cells() -> list[tuple[Cell, list[int]]]:
    """Each with the seeds that it has records of, those with the most first."""
    # A row's own cell may have no records, if it was itself made by reuse.
    runs = [run for selection in stored_selections(SHIPPED) for run in selection.runs]
    seeds: dict[str, set[int]] = defaultdict(set)
    for run in runs:
        seeds[run.cell.key].add(run.seed)
    cells = {run.cell.key: run.cell for run in runs}
    found = [(cell, sorted(seeds[key])) for key, cell in cells.items()]
    return sorted(found, key=lambda pair: -len(pair[1]))


def offer_shipped(selection: Selection) -> None:
    """Before data sets are prepared, so that none is fetched for runs that are shipped."""
    for entry in selection.entries:
        for shipped, seeds in shipped_cells():
            if same_settings(shipped, entry.cell) and same_behaviour(shipped, entry.cell):
                entry.shipped = shipped
                entry.reused_seeds = [seed for seed in seeds if seed < selection.seeds]
                break


def prefer_own(selection: Selection) -> None:
    """After that: the user's own records win, and other images make other runs."""
    for entry in selection.entries:
        if entry.shipped and entry.cell.data not in (None, entry.shipped.data):
            withdraw(entry)
        seeds = entry.reused_seeds
        entry.reused_seeds = [s for s in seeds if not entry.cell.run(s).record_path().exists()]
    # Times from two machines cannot be compared.
    is_mixed = not all(map(selection.is_all_reused, selection.entries))
    for entry in selection.entries:
        if not entry.reused_seeds or (is_mixed and experiment(selection.experiment).timed):
            withdraw(entry)


def withdraw(entry: Entry) -> None:
    entry.shipped, entry.reused_seeds = None, []


def same_settings(shipped: Cell, cell: Cell) -> bool:
    """A setting that was added since must be at its usual value."""
    names = {"task", "method", "budget", "split"}
    return (
        shipped.model_dump(include=names) == cell.model_dump(include=names)
        and shipped.settings.items() <= cell.settings.items()
        and cell.changes.keys() <= shipped.settings.keys()
    )


def same_behaviour(shipped: Cell, cell: Cell) -> bool:
    passed = CACHE / "replayed" / f"{shipped.key}-{cell.key}"
    if shipped.source == cell.source or passed.exists():
        return True
    process.configure()
    if not replay.passes(shipped):
        warn(f"{cell.method} on {cell.task} has changed since it was shipped, so it is not reused.")
        return False
    write_atomically({passed: ""})
    return True
