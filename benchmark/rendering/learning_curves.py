"""Held-out scores over training, in the panels that an experiment lists."""

from collections.abc import Iterator
from string import ascii_lowercase

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from benchmark.analysis import frames
from benchmark.experiments import Panel, experiment
from benchmark.rendering import colours
from benchmark.selections import Entry, Selection

NOTE = "Lines are means over seeds, and bands their range."
AXIS = {"step": ("Training step", 1), "seconds": ("Seconds of training", 0.01)}  # and linear part


def points_of(selection: Selection, shelf: str | None) -> pd.DataFrame:
    spec = experiment(selection.experiment)
    by_step = frames.scores(selection, spec, shelf).groupby(["variant", "method", "metric", "step"])
    curves = by_step.value.agg(mean="mean", low="min", high="max", seeds="count").reset_index()
    return pd.concat(
        line.assign(panel=letter)
        for letter, panel in zip(ascii_lowercase, spec.panels, strict=False)
        for entry in selection.entries
        for line in lines_of(entry, panel, curves)
    )


def lines_of(entry: Entry, panel: Panel, curves: pd.DataFrame) -> Iterator[pd.DataFrame]:
    own = curves[(curves.variant == entry.variant) & (curves.method == entry.cell.method)]
    seconds = own[own.metric == "training_seconds"].set_index("step")["mean"]
    for metric, part in panel.lines.items():
        line = own[own.metric == metric]
        label = ", ".join(filter(None, [entry.label, entry.variant, part]))
        x = line.step.map(seconds) if panel.against == "seconds" else line.step
        yield line.assign(line=label, x=x)


def draw(points: pd.DataFrame, selection: Selection) -> Figure:
    panels = experiment(selection.experiment).panels
    columns = 2 if len(panels) == 4 else len(panels)
    rows = len(panels) // columns
    figure = Figure(figsize=(max(8, 4 * columns), 3.1 * rows + 1.1), layout="constrained")
    palette = line_colours(points)
    grid = figure.subplots(rows, columns, squeeze=False).flat
    for letter, panel, axes in zip(ascii_lowercase, panels, grid, strict=False):
        for label, line in points[points.panel == letter].groupby("line", sort=False):
            draw_line(axes, line, label, palette[label], selection.seeds)
        name, linear_part = AXIS[panel.against]
        axes.set_xscale("symlog", linthresh=linear_part, linscale=0.4)
        axes.set(xlabel=name, ylabel=panel.heading, yscale=panel.scale, xlim=(0, None))
        axes.set_title(f"({letter})", loc="left")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        if panel.scale != "linear":
            label_plainly(axes, panel.scale)
    legend = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=4, frameon=False)
    return figure


def line_colours(points: pd.DataFrame) -> dict[str, colours.Colour]:
    """A method's first line has the method's colour."""
    first = points.drop_duplicates("method")
    own = dict(zip(first.line, first.method.map(colours.OF_METHOD), strict=True))
    own = {line: colour for line, colour in own.items() if pd.notna(colour)}
    spare = colours.others(list(own.values()))
    return {line: own.get(line) or next(spare) for line in points.line.unique()}


def draw_line(
    axes: Axes, line: pd.DataFrame, label: str, colour: colours.Colour, seeds: int
) -> None:
    if line.seeds.min() < seeds:
        label += f" ({line.seeds.min()}/{seeds} seeds)"
    if len(line) == 1:  # scored only once, as an oracle is
        axes.axhline(line["mean"].iloc[0], color=colour, linestyle="--", linewidth=1, label=label)
    else:
        axes.plot(line.x, line["mean"], color=colour, linewidth=1.6, label=label)
        axes.fill_between(line.x, line.low, line.high, color=colour, alpha=0.2, linewidth=0)


def label_plainly(axes: Axes, scale: str) -> None:
    """Ticks at 1, 2 and 5 times a power of ten, written without exponents."""
    low, high = axes.get_ylim()
    powers = range(-4 if scale == "log" else 0, 7)
    ticks = [digit * 10.0**power for power in powers for digit in (1, 2, 5)]
    if scale == "asinh":
        ticks += [0, 0.5, -0.5, *(-tick for tick in ticks)]
    axes.set_yticks([tick for tick in ticks if low <= tick <= high])
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.minorticks_off()
