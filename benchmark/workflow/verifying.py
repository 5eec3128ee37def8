"""Comparing the user's own runs with the shipped ones, cell by cell."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd
from tabulate import tabulate

from benchmark.analysis.frames import scores_of
from benchmark.analysis.statistics import LEVEL, chance_of_difference
from benchmark.analysis.summary import shown_in
from benchmark.errors import UserError
from benchmark.experiments import Column, Experiment, experiment
from benchmark.paths import SHIPPED
from benchmark.resolving import resolve
from benchmark.running import records
from benchmark.running.runs import MAX_SEEDS, Cell, Run
from benchmark.selections import stored_selections
from benchmark.workflow.options import Options

TIMINGS = ("training_seconds", "seconds_per_step", "time_ratio")


@dataclass(frozen=True)
class Comparison:
    experiment: str
    cell: str
    heading: str
    own: pd.Series
    shipped: pd.Series


def verify(options: Options) -> None:
    """Every cell is tested at 5% over their number, so a sound copy fails once in 20 at most."""
    found = list(comparisons(options))
    if not found:
        raise UserError(
            f"None of your runs at the {options.budget} budget is of a shipped cell, so there is "
            "nothing to verify. Make some, as in: npsuite run acrobot cnp --seed 0-4"
        )
    agree = [chance_of_difference(each.own, each.shipped) >= LEVEL / len(found) for each in found]
    rows = [
        (
            c.experiment,
            c.cell,
            c.heading,
            text(c.own),
            text(c.shipped),
            "agrees" if ok else "DIFFERS",
        )
        for c, ok in zip(found, agree, strict=True)
    ]
    print(tabulate(rows, ["Experiment", "Cell", "Column", "Yours", "Shipped", ""]))
    if not all(agree):
        raise UserError(f"{agree.count(False)} of {len(found)} cells differ beyond seed variation.")
    print(f"All {len(found)} cells agree within seed variation.")


def comparisons(options: Options) -> Iterator[Comparison]:
    """A cell that several experiments share is compared once, where it has the most seeds."""
    seen = set()
    for selection in sorted(stored_selections(SHIPPED), key=lambda selection: -selection.seeds):
        spec = experiment(selection.experiment)
        for entry in selection.entries if selection.budget == options.budget else []:
            if entry.needs or entry.cell.method not in (options.methods or [entry.cell.method]):
                continue
            own = own_runs(entry.cell)
            if not own or own[0].cell.key in seen:
                continue
            shipped = scores(selection.runs_of(entry), spec, SHIPPED)
            if column := main_column(spec, shipped):
                seen.add(own[0].cell.key)
                both = (scores(own, spec), shipped)
                values = (column.scale * shown_in(column, each).value for each in both)
                name = ", ".join(filter(None, [entry.label, entry.variant]))
                yield Comparison(selection.experiment, name, column.heading, *values)


def own_runs(shipped: Cell) -> list[Run]:
    """Those made by today's code, at the shipped settings and on the same images."""
    today = resolve(shipped.task, shipped.method, shipped.budget, shipped.settings)
    cell = today.model_copy(update={"data": shipped.data})
    folder = cell.run(0).record_path().parents[1]
    made = {path.parent.name for path in folder.glob(f"*-{cell.key}/record.json")}
    key = cell.key
    return [cell.run(seed) for seed in range(MAX_SEEDS) if f"seed{seed}-{key}" in made]


def scores(runs: list[Run], spec: Experiment, shelf: str | None = None) -> pd.DataFrame:
    of_runs = [scores_of(records.read(run, shelf), spec) for run in runs]
    return pd.concat(of_runs).assign(variant="", method="").reset_index(drop=True)


def main_column(spec: Experiment, shipped: pd.DataFrame) -> Column | None:
    """That on which methods compete, or else the first that is of the trained method."""
    columns = sorted(spec.columns, key=lambda column: (not column.best, "step" in column.where))
    usable = (c for c in columns if c.metric not in TIMINGS and len(shown_in(c, shipped)))
    return next(usable, None)


def text(values: pd.Series) -> str:
    spread = f" ± {values.std():.2g}" if len(values) > 1 else ""
    return f"{values.mean(skipna=False):.4g}{spread} (n={len(values)})"
