"""A held-out group of each fold of a user's table, as each method predicts it."""

import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from benchmark.report.analysis.frames import stacked, table_of
from benchmark.report.figures import colours, layout
from benchmark.report.results import Results
from benchmark.store import records
from benchmark.store.manifests import Manifest

NOTE = "Dots are the context, and crosses the truth. Bands are 90% intervals, from seed 0."
BAND = 1.645  # which holds 90% of a Gaussian
TEXTS = ("group", "output", "x_name", "x")
MARGIN = 0.6  # around the truth, as a share of its range
NARROWEST = 1.05  # inches of a column. A narrow figure shows only the first folds.


def points_of(results: Results) -> pd.DataFrame:
    """Each fold shows one output, and the folds take them in turn."""

    def example(record: records.Record) -> pd.DataFrame:
        rows = table_of(record, records.EXAMPLE, TEXTS)
        rows = rows[rows.step == rows.step.max()].drop(columns="step")
        reach = BAND * rows.get("sd", math.nan)  # for records that have no quantiles
        bands = {"q05": rows["mean"] - reach, "q95": rows["mean"] + reach}
        return rows.assign(
            fold=record.run.cell.settings["held_out_fold"],
            **{k: rows.get(k, v) for k, v in bands.items()},
        )

    points = stacked(results.manifest, example).query("seed == 0")
    outputs = points.output.unique()
    points = points[points.output == outputs[(points.fold - 1) % len(outputs)]].sort_values(
        "fold", kind="stable"
    )
    is_text = points.x_kind.iloc[0] == "category"
    return points.assign(x=points.x if is_text else points.x.astype(float), sd=points.get("sd"))


def draw(points: pd.DataFrame, manifest: Manifest, width: float) -> Figure:
    labels = {row.cell.method: row.label for row in manifest.rows}
    folds = list(points.groupby("variant", sort=False))[: int(width / NARROWEST)]
    room = width / len(folds) - 0.2
    figure = Figure(figsize=(width, 0.75 * len(labels) + 0.7), layout="constrained")
    grid = figure.subplots(len(labels), len(folds), sharex="col", sharey="col", squeeze=False)
    for column, (_, of_fold) in zip(grid.T, folds, strict=True):
        first = of_fold.iloc[0]
        for axes, method in zip(column, labels, strict=True):
            draw_group(axes, of_fold[of_fold.method == method].sort_values("x"), method)
        column[0].set_title("\n".join(shortened(first[name], room) for name in ("group", "output")))
        column[-1].set_xlabel(
            shortened(first.x_name, room) + "\n(hours)" * (first.x_kind == "time")
        )
        if margin := MARGIN * (of_fold.y.max() - of_fold.y.min()):
            column[0].set_ylim(of_fold.y.min() - margin, of_fold.y.max() + margin)
    for axes, label in zip(grid[:, 0], labels.values(), strict=True):
        axes.set_ylabel(layout.wrapped(label, 0.95), fontsize=layout.SMALLEST_TEXT)
    return figure


def draw_group(axes: Axes, rows: pd.DataFrame, method: str) -> None:
    x, colour, kind = rows.x, colours.of(method), rows.x_kind.iloc[0]
    if kind == "date":
        x = pd.to_datetime(x, unit="s")
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=1, maxticks=2))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    else:
        x = x / 3600 if kind == "time" else x
    axes.fill_between(x, rows.q05, rows.q95, color=colour, alpha=0.3, linewidth=0)
    axes.plot(x, rows["mean"], color=colour, linewidth=1)
    for is_context, marker in ((True, "o"), (False, "x")):
        chosen = rows.is_context == is_context
        axes.plot(x[chosen], rows.y[chosen], marker, color="black", markersize=2)
    if kind != "date":
        axes.xaxis.set_major_locator(MaxNLocator(2, integer=kind == "category"))


def shortened(text: str, inches: float) -> str:
    most = int(layout.CHARACTERS_PER_INCH * inches)
    return text if len(text) <= most else text[: most - 1] + "…"
