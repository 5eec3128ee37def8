"""The map of ATNP's hand-over: the GP's weight against the gap between the two experts."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import StrMethodFormatter

from benchmark.errors import UserError
from benchmark.rendering.colours import PALETTE
from benchmark.rendering.outputs import Results
from benchmark.store.manifests import Manifest, Row

NOTE = "Means over seeds. A mark is the last step, and its thin line the way there."
AXES = ["expert_gap", "gp_weight"]
MARKERS = "os^DvPX"
COLOURS = [PALETTE[i] for i in (0, 2, 1, 4, 5, 9, 8)]
OTHER = "other gate or loss"
USUAL = {"gate": "biased", "bias_gap": 5, "expert_loss": 0}


def points_of(results: Results) -> pd.DataFrame:
    scores, keys = results.scores, ["variant", "method"]
    if "step" not in scores or not set(AXES) <= set(scores.metric):
        raise UserError(f"The figure `handover` needs {' and '.join(AXES)} by step.")
    means = scores.pivot_table("value", [*keys, "step"], "metric")[AXES].dropna().reset_index()
    kinds = pd.DataFrame(kind_of(row) for row in results.manifest.rows)
    return kinds.merge(means, on=keys)


def kind_of(row: Row) -> dict[str, str]:
    settings = row.cell.settings
    values = f"length scale {settings.get('length_scale')}, noise {settings.get('noise_sd')}"
    gp = "trained GP" if settings.get("train_gp") else f"fixed GP: {values}"
    return {
        "variant": row.variant,
        "method": row.cell.method,
        "data": "Step functions" if settings.get("stepped") else "RBF curves",
        "gp": gp if USUAL.items() <= settings.items() else OTHER,
        "expert": f"{settings.get('expert', '').upper()} expert",
    }


def draw(points: pd.DataFrame, manifest: Manifest) -> Figure:
    gps = points.gp[points.gp != OTHER].unique()
    colours = {gp: COLOURS[n % len(COLOURS)] for n, gp in enumerate(gps)} | {OTHER: "0.6"}
    markers = {name: MARKERS[n % len(MARKERS)] for n, name in enumerate(points.expert.unique())}
    figure = Figure(figsize=(9, 4.9), layout="constrained")
    panels = points.groupby("data")
    grid = figure.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (data, of_data) in zip(grid, panels, strict=True):
        axes.set_xscale("asinh", linear_width=0.3)
        axes.axvline(0, color="black", linewidth=0.6)
        for (_, _, gp, expert), way in of_data.groupby(["variant", "method", "gp", "expert"]):
            style: dict[str, Any] = {"color": colours[gp], "markeredgecolor": "black"}
            axes.plot(way.expert_gap, way.gp_weight, linewidth=0.7, alpha=0.5, **style)
            axes.plot(*way[AXES].iloc[-1], markers[expert], markersize=7, zorder=3, **style)
        axes.set(title=data, xlabel="Network's NLL less the GP's", ylim=(-0.04, 1.04))
        axes.minorticks_off()
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    grid[0].set_ylabel("Gate's weight on the GP")
    keys = [Line2D([], [], color=colours[gp], linewidth=4, label=gp) for gp in points.gp.unique()]
    keys += [Line2D([], [], color="black", ls="", marker=m, label=k) for k, m in markers.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=3, frameon=False)
    return figure
