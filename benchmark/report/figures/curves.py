"""Predictions of 1-D curves: a panel per variant and method, as in MoE-NP's Figure 3."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmark.report.analysis import frames
from benchmark.report.figures import colours, layout
from benchmark.report.figures.colours import PALETTE
from benchmark.report.results import Results
from benchmark.store.manifests import Manifest

NOTE = "Lines are the means of seed 0, and bands reach 3σ."
OF_EXPERTS = [colours.of("moe_np"), "#332288", *PALETTE[4:], *PALETTE[2:4]]
DASHES = [(), (3, 1), (5, 1, 1, 1)]


def points_of(results: Results) -> pd.DataFrame:
    """The example of seed 0, so that nobody picks the picture. The truth stands for the oracle."""
    examples = frames.examples(results.manifest)
    first = frames.at_last_step(examples[examples.seed == 0])
    methods = first[first.method != "oracle"]
    return first if methods.empty else methods


def draw(points: pd.DataFrame, manifest: Manifest, width: float) -> Figure:
    labels = {row.cell.method: row.label for row in manifest.rows}
    panels = points.groupby(["variant", "method"], sort=False)
    figure, grid = layout.panels(len(panels), width, 1.3, 1.4, sharex=True, sharey=True)
    room = layout.room_of(grid[0])
    for axes, ((variant, method), panel) in zip(grid, panels, strict=True):
        draw_panel(axes, panel.dropna(axis="columns", how="all"), method)
        title = "\n".join(layout.wrapped(each, room) for each in (labels[method], variant) if each)
        axes.set(title=title, xlabel="x", ylabel="y", ylim=(-2.6, 2.6))
        axes.label_outer()
    layout.add_legend(figure, layout.keys_of(grid))
    return figure


def draw_panel(axes: Axes, panel: pd.DataFrame, method: str) -> None:
    context, grid = panel[panel.is_context], panel[~panel.is_context]
    for _, curve in grid.groupby("group"):
        axes.plot(curve.x_0, curve.y_0, ":", color="black", linewidth=0.8, label="truth", zorder=3)
    axes.scatter(context.x_0, context.y_0, s=5, color="0.35", label="context", zorder=4)

    grid = grid.drop_duplicates("x_0").sort_values("x_0")
    experts = len(grid.filter(like="prior_gate_").columns)
    for k in range(experts):
        # An expert is drawn where the prior gate gives it at least half of an equal share.
        chosen = grid.where(grid[f"prior_gate_{k}"] >= 0.5 / experts)
        style = {"color": OF_EXPERTS[k % len(OF_EXPERTS)], "dashes": DASHES[k % len(DASHES)]}
        draw_band(axes, chosen, f"expert_mean_{k}_0", f"expert_sd_{k}_0", style, f"expert {k + 1}")
    if not experts and "mean_0" in grid:
        draw_band(axes, grid, "mean_0", "sd_0", {"color": colours.of(method)}, "")
    elif not experts:
        axes.text(0.5, 0.9, "diverged", transform=axes.transAxes, ha="center")


def draw_band(
    axes: Axes, grid: pd.DataFrame, mean: str, sd: str, style: dict[str, Any], name: str
) -> None:
    axes.plot(grid.x_0, grid[mean], linewidth=1.3, label=name, **style)
    if sd in grid:
        low, high = grid[mean] - 3 * grid[sd], grid[mean] + 3 * grid[sd]
        axes.fill_between(grid.x_0, low, high, color=style["color"], alpha=0.25, linewidth=0)
