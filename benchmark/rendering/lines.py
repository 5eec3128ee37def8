"""Held-out scores over training or by context size, in the panels that an experiment lists."""

from collections.abc import Iterator
from itertools import cycle
from string import ascii_lowercase
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, StrMethodFormatter

from benchmark.analysis.frames import at_last_step
from benchmark.analysis.summary import as_in_the_paper
from benchmark.config.experiments import Panel, experiment
from benchmark.rendering import colours
from benchmark.rendering.outputs import Results
from benchmark.store.manifests import Manifest, Row
from benchmark.store.records import TRAINING_LOSS

NOTE = "Lines are means over seeds, and bands their range."
AXIS = {
    "step": "Training step",
    "seconds": "Seconds of training",
    "context": "Context points",
    "environment_step": "Environment steps",
    "episode": "Episode",
    "trial": "Steps of the search",
}
CONTROL_DASHES = {"random_search": (1, 2), "random_policy": (1, 2), "zero_action": (5, 3)}
DASHES = [(4, 1.5), (1.5, 1.5)]
MARKERS = "os^DvPX"
FAINT: dict[str, Any] = {"linestyle": ":", "marker": ".", "linewidth": 1, "alpha": 0.5}
LINEAR_UP_TO = {"step": 1, "seconds": 0.01}  # these axes are logarithmic, but include 0


def points_of(results: Results) -> pd.DataFrame:
    manifest = results.manifest
    spec = experiment(manifest.experiment)
    by_place = results.scores.groupby(["variant", "method", "metric", *spec.by], dropna=False)
    curves = by_place.value.agg(mean="mean", low="min", high="max", seeds="count").reset_index()
    curves["paper"] = [as_in_the_paper(row, spec)["paper"] for row in curves.to_dict("records")]
    return pd.concat(
        line.assign(panel=letter)
        for letter, panel in zip(ascii_lowercase, spec.panels, strict=False)
        for row in manifest.rows
        for line in lines_of(row, panel, curves.astype({"paper": float}))
    )


def lines_of(row: Row, panel: Panel, curves: pd.DataFrame) -> Iterator[pd.DataFrame]:
    if row.variant not in ("", panel.where.get("variant", row.variant)):
        return
    where = panel.where | {"variant": row.variant, "method": row.cell.method}
    variant = "" if "variant" in panel.where else row.variant
    against = "seconds" if panel.against == "seconds" else panel.condition
    matches = curves[list(where)] == pd.Series(where)
    is_loss = (curves.metric == TRAINING_LOSS) & matches.variant & matches.method
    own = curves[matches.all(axis="columns") | is_loss]  # a loss has no conditions
    if panel.condition != "step" and "step" not in where:
        own = at_last_step(own)
    if panel.against == "seconds":
        seconds = own[own.metric == "training_seconds"].set_index("step")["mean"]
        own = own.assign(seconds=own.step.map(seconds))
    for metric, part in panel.lines.items():
        line = own[own.metric == metric]
        label = ", ".join(filter(None, [row.label, variant, part]))
        yield line.assign(line=label, x=line[against])[[*curves, "line", "x"]]


def draw(points: pd.DataFrame, manifest: Manifest) -> Figure:
    panels = experiment(manifest.experiment).panels
    columns = 2 if len(panels) == 4 else len(panels)
    rows = len(panels) // columns
    size = (max(8, 4 * columns), 3.1 * rows + 1.1)
    figure = Figure(figsize=size, layout=ConstrainedLayoutEngine(wspace=0.07))
    styles = line_styles(points)
    grid = figure.subplots(rows, columns, squeeze=False).flat
    for letter, panel, axes in zip(ascii_lowercase, panels, grid, strict=False):
        if panel.against in LINEAR_UP_TO:
            axes.set_xscale("symlog", linthresh=LINEAR_UP_TO[panel.against], linscale=0.4)
        axes.set_yscale(panel.scale)
        for label, line in points[points.panel == letter].groupby("line", sort=False):
            draw_line(axes, line, label, styles[label], manifest.seeds)
        axes.set(
            xlabel=AXIS[panel.against], ylabel=panel.heading, xlim=(0, None), ylim=panel.limits
        )
        axes.set_title(f"({letter}) {panel.title}", loc="left")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        if panel.against == "environment_step":
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        if panel.scale != "linear":
            label_plainly(axes)
    legend = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if points.paper.notna().any():
        legend["the paper's values"] = Line2D([], [], color="black", **FAINT)
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=4, frameon=False)
    return figure


def line_styles(points: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """The style of each line. A method keeps its colour, and its lines differ in the rest."""
    styles: dict[str, dict[str, Any]] = {}
    for method, labels in points.groupby("method").line.unique().items():
        first, *further = labels
        styles[first] = {"color": colours.of(method), "dashes": CONTROL_DASHES.get(method, ())}
        shades = colours.shades(method)
        for n, (label, dashes, marker) in enumerate(zip(further, cycle(DASHES), cycle(MARKERS))):
            styles[label] = {
                "color": shades[(n + 1) % len(shades)],
                "dashes": dashes,
                "marker": marker,
                "markerfacecolor": "white",
                "markevery": (n % 3, 3),  # staggered, so that lines which overlap all show
            }
    return styles


def draw_line(
    axes: Axes, line: pd.DataFrame, label: str, style: dict[str, Any], seeds: int
) -> None:
    colour = style["color"]
    if line.seeds.min() < seeds:
        label += f" ({line.seeds.min()}/{seeds} seeds)"
    if line.x.tolist() == [0]:  # it has no training, as an oracle has none
        axes.axhline(line["mean"].iloc[0], linewidth=1, label=label, **style)
    else:
        axes.plot(line.x, line["mean"], linewidth=1.6, label=label, **style)
        alpha = 0.1 if "marker" in style else 0.15  # bands of one hue would add up
        axes.fill_between(line.x, line.low, line.high, color=colour, alpha=alpha, linewidth=0)
    if line.paper.notna().any():
        axes.plot(line.x, line.paper, color=colour, **FAINT)


def label_plainly(axes: Axes) -> None:
    """Ticks at 1, 2 and 5 times a power of ten, written without exponents."""
    low, high = axes.get_ylim()
    sizes = [digit * 10.0**power for power in range(-6, 7) for digit in (1, 2, 5)]
    if axes.get_yscale() == "asinh":  # it is linear near zero, where small ticks would collide
        sizes = [0, *(size for size in sizes if size >= 0.5)]
    axes.set_yticks([tick for size in sizes for tick in {size, -size} if low <= tick <= high])
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.minorticks_off()
