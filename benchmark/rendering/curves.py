"""Predictions of 1-D curves: a panel per variant and method, as in MoE-NP's Figure 3."""

import textwrap

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmark.analysis import frames
from benchmark.rendering import colours
from benchmark.rendering.colours import PALETTE, Colour
from benchmark.rendering.outputs import Results
from benchmark.store.manifests import Manifest

NOTE = "Seed 0."
EXPERT_COLOURS = [colours.of("moe_np"), *PALETTE[4:], *PALETTE[2:4]]


def points_of(results: Results) -> pd.DataFrame:
    """The example of seed 0, so that nobody picks the picture. The truth stands for the oracle."""
    examples = frames.examples(results.manifest)
    first = frames.at_last_step(examples[examples.seed == 0])
    methods = first[first.method != "oracle"]
    return first if methods.empty else methods


def draw(points: pd.DataFrame, manifest: Manifest) -> Figure:
    labels = {row.cell.method: row.label for row in manifest.rows}
    variants, methods = list(points.variant.unique()), list(points.method.unique())
    size = (max(7, 3.1 * len(methods)), 2.4 * len(variants) + 0.8)
    figure = Figure(figsize=size, layout="constrained")
    grid = figure.subplots(len(variants), len(methods), sharex=True, sharey=True, squeeze=False)
    for (variant, method), panel in points.groupby(["variant", "method"]):
        axes = grid[variants.index(variant), methods.index(method)]
        draw_panel(axes, panel.dropna(axis="columns", how="all"), labels[method])
        axes.set(
            title=textwrap.fill(f"{labels[method]}, {variant}", 40),
            xlabel="x",
            ylabel="y",
            ylim=(-2.6, 2.6),
        )
        axes.label_outer()
    legend = {
        label: handle
        for axes in grid.flat
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=4, frameon=False)
    return figure


def draw_panel(axes: Axes, panel: pd.DataFrame, label: str) -> None:
    context, grid = panel[panel.is_context], panel[~panel.is_context]
    for _, curve in grid.groupby("group"):
        axes.plot(curve.x_0, curve.y_0, "--", color="black", linewidth=0.9, label="truth", zorder=3)
    axes.scatter(context.x_0, context.y_0, s=16, color="0.35", label="context", zorder=4)

    grid = grid.drop_duplicates("x_0").sort_values("x_0")
    experts = len(grid.filter(like="prior_gate_").columns)
    for k in range(experts):
        # An expert is drawn where the prior gate gives it at least half of an equal share.
        chosen = grid.where(grid[f"prior_gate_{k}"] >= 0.5 / experts)
        colour = EXPERT_COLOURS[k % len(EXPERT_COLOURS)]
        draw_band(axes, chosen, f"expert_mean_{k}_0", f"expert_sd_{k}_0", colour, f"expert {k + 1}")
    if not experts and "mean_0" in grid:
        draw_band(axes, grid, "mean_0", "sd_0", colours.of(panel.method.iloc[0]), label)
    elif not experts:
        axes.text(0.5, 0.9, "diverged", transform=axes.transAxes, ha="center")


def draw_band(
    axes: Axes, grid: pd.DataFrame, mean: str, sd: str, colour: Colour, name: str
) -> None:
    label = f"{name}: mean ± 3σ" if sd in grid else f"{name}: mean"
    axes.plot(grid.x_0, grid[mean], color=colour, linewidth=2, label=label)
    if sd in grid:
        low, high = grid[mean] - 3 * grid[sd], grid[mean] + 3 * grid[sd]
        axes.fill_between(grid.x_0, low, high, color=colour, alpha=0.25, linewidth=0)
