"""Held-out scores over training or by context size, in the panels that an experiment lists."""

from collections.abc import Iterator
from itertools import cycle
from string import ascii_lowercase
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FuncFormatter, MaxNLocator, StrMethodFormatter

from benchmark.config.cells import Row
from benchmark.config.experiments import Panel
from benchmark.report.analysis.frames import at_last_step
from benchmark.report.analysis.summary import as_in_the_paper
from benchmark.report.figures import colours, layout
from benchmark.report.results import Results
from benchmark.store.manifests import Manifest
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
CONTROL_DASHES = {
    "oracle": (),
    "told_aim": (8, 2, 1, 2),
    "random_search": (1, 2),
    "random_policy": (1, 2),
    "zero_action": (5, 3),
}
DASHES = [(4, 1.5), (1.5, 1.5)]
MARKERS = "os^DvPX*<>hpdH8"
FEWEST_TICKS, MOST_TICKS = 3, 8
FEW_POINTS = 7  # each of which is then marked
FAINT: dict[str, Any] = {"linestyle": ":", "markersize": 2.5, "linewidth": 0.8, "alpha": 0.5}
LINEAR_UP_TO = {"step": 1, "seconds": 0.01}  # these axes are logarithmic, but include 0


def points_of(results: Results) -> pd.DataFrame:
    manifest = results.manifest
    spec = manifest.spec
    curves = mean_and_range(results.scores, ["variant", "method", "metric", *spec.by], sort=True)
    curves["paper"] = [as_in_the_paper(row, spec)["paper"] for row in curves.to_dict("records")]
    return pd.concat(
        line.assign(panel=letter)
        for letter, panel in zip(ascii_lowercase, spec.panels, strict=False)
        for row in manifest.rows
        for line in lines_of(row, panel, curves.astype({"paper": float}))
    )


def mean_and_range(scores: pd.DataFrame, by: list[str], sort: bool = False) -> pd.DataFrame:
    """Over seeds, in the columns that `draw_line` reads."""
    values = scores.groupby(by, sort=sort, dropna=False).value
    return values.agg(mean="mean", low="min", high="max", seeds="count").reset_index()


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


def draw(points: pd.DataFrame, manifest: Manifest, width: float) -> Figure:
    panels = manifest.spec.panels
    figure, grid = layout.panels(len(panels), width)
    styles = line_styles(points)
    for letter, panel, axes in zip(ascii_lowercase, panels, grid, strict=False):
        if panel.against in LINEAR_UP_TO and panel.log_x is not False:
            axes.set_xscale("symlog", linthresh=LINEAR_UP_TO[panel.against], linscale=0.4)
        elif panel.log_x:
            axes.set_xscale("log")
        axes.set_yscale(panel.scale)
        for label, line in points[points.panel == letter].groupby("line", sort=False):
            draw_line(axes, line, label, styles[label], manifest)
        axes.set(xlabel=AXIS[panel.against], ylabel=panel.heading, ylim=panel.limits)
        axes.set_xlim(None if axes.get_xscale() == "log" else 0, None)
        title = f"({letter}) {panel.title}" if len(panels) > 1 else panel.title
        axes.set_title(layout.wrapped(title, layout.room_of(axes) - 0.5), loc="left")
        axes.xaxis.set_major_formatter(FuncFormatter(briefly))
        if panel.scale != "linear":
            label_plainly(axes)
        if not axes.lines:
            axes.set(xticks=[], yticks=[])
            axes.text(0.5, 0.5, "Not measured", transform=axes.transAxes, ha="center")
    keys = layout.keys_of(grid)
    if points.paper.notna().any():
        keys["the paper's values"] = Line2D([], [], color="black", **FAINT)
    layout.add_legend(figure, keys)
    return figure


def briefly(tick: float, _: int) -> str:
    return EngFormatter(sep="")(tick) if tick >= 1000 else f"{tick:g}"


def line_styles(points: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """The style of each line. Markers and dashes tell all of them apart without colour.

    A method's first line has the method's colour, and is solid unless it is a control.
    """
    styles: dict[str, dict[str, Any]] = {}
    lines = points.groupby("method", sort=False).line.unique()
    spare, markers = cycle(colours.spare(list(lines.index))), cycle(MARKERS)
    for method, (first, *further) in lines.items():
        styles[first] = {"color": colours.of(method), "dashes": CONTROL_DASHES.get(method, ())}
        for label, dashes in zip(further, cycle(DASHES)):
            styles[label] = {"color": next(spare), "dashes": dashes, "markerfacecolor": "white"}
        for label in (first, *further) if method not in CONTROL_DASHES else further:
            styles[label]["marker"] = next(markers)
    for place, style in enumerate(styles.values()):
        style["markevery"] = (0.2 * place / len(styles), 0.2)  # staggered, where lines overlap
    return styles


def draw_line(
    axes: Axes, line: pd.DataFrame, label: str, style: dict[str, Any], manifest: Manifest
) -> None:
    colour, seeds = style["color"], manifest.seeds_of(line.variant.iloc[0], line.method.iloc[0])
    if line.seeds.min() < seeds:
        label += f" ({line.seeds.min()}/{seeds} seeds)"
    if line.x.tolist() == [0]:  # it has no training, as an oracle has none
        axes.axhline(line["mean"].iloc[0], linewidth=0.8, label=label, **style).set_marker("")
    else:
        marked = style | {"markevery": None} if len(line) <= FEW_POINTS else style
        axes.plot(line.x, line["mean"], linewidth=1.1, label=label, **marked)
        axes.fill_between(line.x, line.low, line.high, color=colour, alpha=0.13, linewidth=0)
    if line.paper.notna().any():
        # One value for a whole training is a level to reach, and has a marker only at the end.
        marks = [-1] if line.paper.nunique(dropna=False) == 1 else None
        marker = style.get("marker")
        axes.plot(line.x, line.paper, color=colour, marker=marker, markevery=marks, **FAINT)


def label_plainly(axes: Axes) -> None:
    """Ticks without exponents: at 1, 2 and 5 times a power of ten, or as near that as suits."""
    low, high = axes.get_ylim()
    sizes = [digit * 10.0**power for power in range(-6, 7) for digit in (1, 2, 5)]
    if axes.get_yscale() == "asinh":  # it is linear near zero, where small ticks would collide
        sizes = [0, *(size for size in sizes if size >= 0.5)]
    ticks = [tick for size in sizes for tick in {size, -size} if low <= tick <= high]
    if len(ticks) > MOST_TICKS:
        ticks = [tick for tick in ticks if f"{abs(tick):e}"[0] in "01"]
    elif len(ticks) < FEWEST_TICKS:
        even = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)
        ticks = [tick for tick in even if low <= tick <= high]
    axes.set_yticks(ticks)
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.minorticks_off()
