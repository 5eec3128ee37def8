"""The map of ATNP's hand-over: the GP's last weight, for each GP and each neural expert."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from benchmark.config.cells import Row
from benchmark.errors import UserError
from benchmark.report.analysis.frames import at_last_step
from benchmark.report.figures import layout
from benchmark.report.results import Results
from benchmark.store.manifests import Manifest

NOTE = (
    "Means over seeds, after training. A cell has the gate's weight on the GP, and in brackets the "
    "network's NLL less the GP's: below 0, the network is the better expert. The table has the "
    "variants with another gate or loss."
)
AXES = ["expert_gap", "gp_weight"]
OTHER = "other gate or loss"
USUAL = {"gate": "biased", "bias_gap": 5, "expert_loss": 0}


def points_of(results: Results) -> pd.DataFrame:
    scores, keys = results.scores, ["variant", "method"]
    if "step" not in scores or not set(AXES) <= set(scores.metric):
        raise UserError(f"The figure `handover` needs {' and '.join(AXES)} by step.")
    means = scores.pivot_table("value", [*keys, "step"], "metric")[AXES].dropna().reset_index()
    kinds = pd.DataFrame(kind_of(row) for row in results.manifest.rows)
    return at_last_step(kinds.merge(means, on=keys))


def kind_of(row: Row) -> dict[str, str]:
    settings = row.cell.settings
    values = f"ℓ = {settings.get('length_scale')}, σ = {settings.get('noise_sd')}"
    gp = "trained GP" if settings.get("train_gp") else f"fixed GP, {values}"
    return {
        "variant": row.variant,
        "method": row.cell.method,
        "data": "Step functions" if settings.get("stepped") else "RBF curves",
        "gp": gp if USUAL.items() <= settings.items() else OTHER,
        "expert": settings.get("expert", "").upper(),
    }


def draw(points: pd.DataFrame, manifest: Manifest, width: float) -> Figure:
    usual = points[points.gp != OTHER]
    shown = points if usual.empty else usual
    panels, places = (
        shown.groupby("data"),
        {"index": shown.gp.unique(), "columns": shown.expert.unique()},
    )
    height = 0.6 + 0.38 * shown.gp.nunique()
    figure, grid = layout.panels(len(panels), width, narrowest=2.4, height=height, sharey=True)
    for axes, (data, of_data) in zip(grid, panels, strict=True):
        gap, weight = (of_data.pivot_table(each, "gp", "expert").reindex(**places) for each in AXES)
        gap = gap.map(
            lambda value: f"\n({value:+.{0 if abs(value) >= 10 else 1}f})".replace("-", "−")
        )
        notes = weight.map("{:.2f}".format) + gap
        shading = {"vmin": 0, "vmax": 1, "cmap": "Blues", "cbar": False, "linewidths": 1}
        sns.heatmap(weight, annot=notes, fmt="", annot_kws={"size": 7}, ax=axes, **shading)
        axes.set(title=data, xlabel="Neural expert", ylabel="")
        axes.set_yticks(axes.get_yticks(), [each.replace(", ", "\n", 1) for each in weight.index])
        axes.tick_params(length=0, labelrotation=0)
    return figure
