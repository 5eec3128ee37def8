"""The target `verify`: comparing the user's own runs with the shipped ones, cell by cell."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd
from tabulate import tabulate

from benchmark.config.cells import Cell
from benchmark.config.experiments import TIMINGS, Column, Experiment
from benchmark.config.options import Options
from benchmark.config.settings import resolve_stored
from benchmark.errors import UserError, warn
from benchmark.paths import PUBLISHED
from benchmark.report.analysis.frames import scores_of
from benchmark.report.analysis.statistics import LEVEL, chance_of_difference
from benchmark.report.analysis.summary import shown_in
from benchmark.store import records
from benchmark.store.finding import Store
from benchmark.store.manifests import published_in, still_defined
from benchmark.store.runs import Run
from benchmark.train import process


@dataclass(frozen=True)
class Comparison:
    experiment: str
    cell: str
    heading: str
    own: pd.Series
    shipped: pd.Series


def verify(options: Options) -> None:
    """Compare the user's cells with the shipped ones, and fail if any differs.

    Every cell is tested at 5% over their number, so a sound copy fails once in 20 at most.
    """
    process.configure()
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
    """A comparison for each cell, from the experiment that has the most seeds of it."""
    seen = set()
    manifests = [each for each in published_in(PUBLISHED) if each.budget == options.budget]
    for manifest in sorted(still_defined(manifests), key=lambda manifest: -manifest.seeds):
        spec = manifest.spec
        for row in [] if spec.ranking else manifest.rows:  # its parts have them
            if row.needs or row.cell.method not in options.methods_for([row.cell.method]):
                continue
            theirs = manifest.runs_of(row)
            cell = todays(theirs[0].cell)
            if not cell or cell.key in seen or not (own := own_runs(cell)):
                continue
            shipped = scores(theirs, spec)
            if column := main_column(spec, shipped):
                seen.add(cell.key)
                both = (scores(own, spec), shipped)
                values = (column.scale * shown_in(column, each).value for each in both)
                name = ", ".join(filter(None, [row.label, row.variant]))
                yield Comparison(manifest.experiment, name, column.heading, *values)


def todays(shipped: Cell) -> Cell | None:
    """Today's cell with the shipped settings and images, or None if it cannot be run here."""
    try:
        return resolve_stored(shipped)
    except UserError as error:
        warn(f"{shipped.method} on {shipped.task} is skipped. {str(error).splitlines()[0]}")
        return None


def own_runs(cell: Cell) -> list[Run]:
    """The user's finished runs of a cell, but for reused ones that `keep` has copied."""
    folders = Run(cell, 0).record_path.parents[1].glob("seed*-*")
    seeds = sorted({int(folder.name.removeprefix("seed").partition("-")[0]) for folder in folders})
    runs = filter(None, (Store().find(cell, seed) for seed in seeds))
    kept = ((run, records.header_at(run.record_path).get("kept", [])) for run in runs)
    return [run for run, words in kept if not any("reused" in word for word in words)]


def scores(runs: list[Run], spec: Experiment) -> pd.DataFrame:
    of_runs = [scores_of(records.read(run), spec) for run in runs]
    return pd.concat(of_runs).assign(variant="", method="").reset_index(drop=True)


def main_column(spec: Experiment, shipped: pd.DataFrame) -> Column | None:
    """The column to compare: that on which methods compete, or else the first of the last step."""
    columns = sorted(spec.columns, key=lambda column: (not column.best, "step" in column.where))
    usable = (c for c in columns if c.metric not in TIMINGS and len(shown_in(c, shipped)))
    return next(usable, None)


def text(values: pd.Series) -> str:
    spread = f" ± {values.std():.2g}" if len(values) > 1 else ""
    return f"{values.mean(skipna=False):.4g}{spread} (n={len(values)})"
