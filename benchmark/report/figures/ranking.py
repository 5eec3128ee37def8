"""Each method's ranks, and its score against the time of a prediction."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from benchmark.config.rankings import COSTS, TIME
from benchmark.report.figures import colours, layout
from benchmark.report.figures.lines import MARKERS
from benchmark.report.rankings import in_order, rank_of
from benchmark.report.results import Results
from benchmark.store.manifests import Manifest

NOTE = (
    "Ranks are among the methods shown, and darker is better. Scores are means over seeds. "
    "A mark is filled if no faster method scores significantly better."
)
INCHES_A_METHOD = 0.17


def points_of(results: Results) -> pd.DataFrame:
    summary = results.summary
    times = summary[summary.metric == TIME].set_index("method")["mean"]
    scores = summary[summary.variant != COSTS]
    return scores.assign(**{TIME: scores.method.map(times)})


def draw(points: pd.DataFrame, manifest: Manifest, width: float) -> Figure:
    assert manifest.spec.ranking
    variants = list(manifest.spec.ranking.of)
    labels = {row.cell.method: row.cell.label for row in manifest.rows}
    labels = {method: labels[method] for method in in_order(points, list(labels), variants[0])}
    height = max(1.9, 0.7 + INCHES_A_METHOD * len(labels))
    figure, (left, right) = layout.panels(2, width, narrowest=2.6, height=height)
    draw_ranks(left, points, labels, variants)
    draw_front(right, points[points.variant == variants[0]].dropna(subset=TIME), labels)
    right.set_title(f"(b) {variants[0]}", loc="left")
    if keys := layout.keys_of([right]):
        layout.add_legend(figure, keys)
    return figure


def draw_ranks(axes: Axes, points: pd.DataFrame, labels: dict[str, str], names: list[str]) -> None:
    ranks = points.pivot(index="method", columns="variant", values="rank")
    ranks = ranks.reindex(index=list(labels), columns=names).astype(float)
    axes.imshow(ranks, cmap="Blues_r", vmin=-0.6 * len(labels), vmax=len(labels) + 1, aspect="auto")
    for y, method in enumerate(labels):
        for x, variant in enumerate(names):
            text = rank_of(method, variant, points)
            axes.text(x, y, text, ha="center", va="center", fontsize=layout.SMALLEST_TEXT)
    axes.set_xticks(range(len(names)), names)
    axes.set_yticks(range(len(labels)), labels.values())
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_title("(a) Rank", loc="left")


def draw_front(axes: Axes, points: pd.DataFrame, labels: dict[str, str]) -> None:
    for place, (method, label) in enumerate(labels.items()):
        if not (own := points[points.method == method]).empty:
            colour, is_beaten = colours.of(method), (own.beaten_by_faster != "none").any()
            marker, face = MARKERS[place % len(MARKERS)], "white" if is_beaten else colour
            axes.plot(own[TIME], own["mean"], marker, ms=5, color=colour, mfc=face, label=label)
    if len(points):
        axes.set(xscale="log", ylabel=points.metric.iloc[0].replace("_", "-").capitalize())
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.minorticks_off()
    axes.set_xlabel("Milliseconds a curve")
