"""Every seed of every row, in a panel for each column of the metric that rows compete on."""

import pandas as pd
from matplotlib.figure import Figure

from benchmark.config.experiments import Column
from benchmark.report.analysis.summary import shown_in
from benchmark.report.figures import colours, layout
from benchmark.report.figures.lines import label_plainly
from benchmark.report.results import Results
from benchmark.store.manifests import Manifest

NOTE = "A dot is a seed, and a bar the mean of the seeds."
SPREAD = 0.5  # of a row's dots, in the distance between rows


def points_of(results: Results) -> pd.DataFrame:
    spec, rows = results.manifest.spec, results.manifest.rows
    metric = min(spec.columns, key=lambda column: not column.best).metric
    is_one_method = len({row.label for row in rows}) == 1
    names = {
        row.place: ", ".join(filter(None, [row.label * (not is_one_method), row.variant]))
        or row.label
        for row in rows
    }
    points = pd.concat(
        shown_in(column, results.scores).assign(panel=title_of(column))
        for column in spec.columns
        if column.metric == metric and column.is_plain
    )
    return points.assign(
        row=[names[place] for place in zip(points.variant, points.method, strict=True)]
    )


def title_of(column: Column) -> str:
    return ", ".join(f"{name}: {value}" for name, value in column.where.items()) or column.heading


def draw(points: pd.DataFrame, manifest: Manifest, width: float) -> Figure:
    panels, names = points.groupby("panel", sort=False), list(points.row.unique())
    figure, grid = layout.panels(len(panels), width, narrowest=2.4, height=1.6, sharey=True)
    for axes, (title, of_panel) in zip(grid, panels, strict=True):
        for name, seeds in of_panel.groupby("row", sort=False):
            place, colour = names.index(name), colours.of(seeds.method.iloc[0])
            offsets = SPREAD * ((seeds.seed.rank() - 0.5) / len(seeds) - 0.5)
            axes.plot(place + offsets, seeds.value, "o", color=colour, markersize=2.5)
            axes.hlines(seeds.value.mean(), place - 0.35, place + 0.35, color="black", linewidth=1)
        axes.set_xticks(range(len(names)), [layout.wrapped(name, 0.6) for name in names])
        axes.set(
            title=title, ylabel=of_panel.metric.iloc[0].replace("_", " ").replace("mse", "MSE")
        )
        if (points.value > 0).all():
            axes.set_yscale("log")
            label_plainly(axes)
    return figure
