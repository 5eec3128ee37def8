"""The map of ATNP's hand-over: the GP's weight against the gap between the two experts."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FixedLocator, StrMethodFormatter

from benchmark.config.cells import Row
from benchmark.errors import UserError
from benchmark.report.figures import layout
from benchmark.report.results import Results
from benchmark.store.manifests import Manifest

NOTE = "Means over seeds. A mark is the last step, and its thin line the way there."
AXES = ["expert_gap", "gp_weight"]
MARKERS = "os^DvPX"
MARK: dict[str, Any] = {"markeredgecolor": "black", "markersize": 5, "zorder": 3}
TICKS = [-100, -10, -1, 0, 1, 10, 100]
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


def draw(points: pd.DataFrame, manifest: Manifest, width: float) -> Figure:
    gps = points.gp[points.gp != OTHER].unique()
    shades = colormaps["viridis"](
        np.linspace(0, 1, len(gps))
    )  # from dark to light, so greyscale keeps them
    colours = dict(zip(gps, shades, strict=True)) | {OTHER: "white"}
    markers = {name: MARKERS[n % len(MARKERS)] for n, name in enumerate(points.expert.unique())}
    panels = points.groupby("data")
    figure, grid = layout.panels(len(panels), width, height=2.5, sharex=True, sharey=True)
    for axes, (data, of_data) in zip(grid, panels, strict=True):
        axes.set_xscale("asinh", linear_width=0.3)
        axes.axvline(0, color="black", linewidth=0.6)
        for (_, _, gp, expert), way in of_data.groupby(["variant", "method", "gp", "expert"]):
            trail = "0.6" if gp == OTHER else colours[gp]
            axes.plot(way.expert_gap, way.gp_weight, linewidth=0.5, alpha=0.5, color=trail)
            axes.plot(*way[AXES].iloc[-1], markers[expert], color=colours[gp], **MARK)
        axes.set(title=data, xlabel="Network's NLL less the GP's", ylim=(-0.04, 1.04))
        axes.set_ylabel("Gate's weight on the GP")
        axes.minorticks_off()
        axes.xaxis.set_major_locator(FixedLocator(TICKS))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.label_outer()
    keys: dict[str, Artist] = {
        gp: Patch(facecolor=colours[gp], edgecolor="black") for gp in points.gp.unique()
    }
    keys |= {k: Line2D([], [], color="black", ls="", marker=m) for k, m in markers.items()}
    layout.add_legend(figure, keys)
    return figure
